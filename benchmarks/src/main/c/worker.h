/*
 * The MPI side of the benchmarks. Rank 0 does the timed work on rank 1's memory, but for the list and the
 * collectives, in which all ranks take part.
 */
#ifndef WORKER_H
#define WORKER_H

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The same as on the Java side. */
enum { IN_FLIGHT = 256, BLOCK_BYTES = 1 << 20, NODES_PER_RANK = 1000 };

/* A window in a passive-target epoch on all ranks. */
typedef struct {
    MPI_Win handle;
    bool is_dynamic;
    void *own;           /* this rank's part, zeroed */
    void *allocation;    /* what we must free ourselves, or NULL */
    MPI_Aint second;     /* the displacement of rank 1's part */
} Window;

/* Collective. The kind is shared, allocated, created or dynamic. A dynamic window of 0 bytes has nothing attached. */
Window open_window(const char *kind, MPI_Aint bytes);
void close_window(Window *window);

/* The times of single calls, in nanoseconds. */
typedef struct {
    double *nanos;
    size_t count;
    size_t capacity;
} Times;

void add_time(Times *times, double nanos);
double percentile(Times *times, double share);
double now_nanos(void);

/* Aborts the job unless a result is correct. */
void fail(const char *mistake);
static inline void check(bool correct, const char *mistake) {
    if (!correct) {
        fail(mistake);
    }
}

/* Waits without taking a core, unlike MPI's own waits. */
void nap_until(MPI_Request *request);

int own_rank(void);
int rank_count(void);

/* Nanoseconds for one call. Only rank 0's are meaningful. */
typedef struct {
    double typical;
    double p99;
} Figures;

/* Collective rounds of about the given length. */
Figures play_pairwise(const char *work, const char *kind, double nanos);
Figures play_list(const char *kind, double nanos);
Figures play_collective(const char *work, double nanos);

/* Collective. Solves once, and returns the nanoseconds of the later half of the steps. */
double play_jacobi(int size, int steps);

#endif
