/*
 * The job of the sample jacobi: the same grid, start and arithmetic. Each rank has a band of whole rows, and exchanges
 * its first and last with its neighbours before each step. The grids ask for huge pages, as pgas's segments do.
 */
#include "worker.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20 };

/* The second grid starts this much later in its page, so that its stores do not alias the first one's loads. */
enum { SKEW = 2048 };

static double *new_grid(size_t points, size_t skew) {
    size_t bytes = (points * sizeof(double) + skew + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
    char *memory = aligned_alloc(HUGE_PAGE, bytes);
    check(memory != NULL, "out of memory");
    madvise(memory, bytes, MADV_HUGEPAGE);
    memset(memory, 0, bytes);
    return (double *) (memory + skew);
}

static void sweep(const double *restrict from, double *restrict to, long rows, long size) {
    long stride = size + 2;
    for (long row = 1; row <= rows; row++) {
        for (long at = row * stride + 1; at <= row * stride + size; at++) {
            to[at] = (from[at - stride] + from[at + stride] + from[at - 1] + from[at + 1]) * 0.25;
        }
    }
}

static void exchange(double *grid, long rows, int stride) {
    int up = own_rank() > 0 ? own_rank() - 1 : MPI_PROC_NULL;
    int down = own_rank() + 1 < rank_count() ? own_rank() + 1 : MPI_PROC_NULL;
    MPI_Request requests[4];
    MPI_Status statuses[4];
    MPI_Irecv(grid, stride, MPI_DOUBLE, up, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(grid + (rows + 1) * stride, stride, MPI_DOUBLE, down, 0, MPI_COMM_WORLD, &requests[1]);
    MPI_Isend(grid + stride, stride, MPI_DOUBLE, up, 0, MPI_COMM_WORLD, &requests[2]);
    MPI_Isend(grid + rows * stride, stride, MPI_DOUBLE, down, 0, MPI_COMM_WORLD, &requests[3]);
    MPI_Waitall(4, requests, statuses);
}

/* Returns the band after the last step, and leaves the time of the later half in nanos. Without that, it runs alone. */
static double *solve(long first, long rows, int size, int steps, double *nanos) {
    int stride = size + 2;
    double *grids[] = {new_grid((rows + 2) * stride, 0), new_grid((rows + 2) * stride, SKEW)};
    for (long row = 0; row < rows; row++) {
        for (long column = 0; column < size; column++) {
            grids[0][(row + 1) * stride + column + 1] = ((first + row) * 31 + column * 17) % 101;
        }
    }
    double start = 0;
    for (int step = 0; step < steps; step++) {
        if (nanos != NULL && step == steps / 2) {
            MPI_Barrier(MPI_COMM_WORLD);
            start = now_nanos();
        }
        if (nanos != NULL) {
            exchange(grids[step % 2], rows, stride);
        }
        sweep(grids[step % 2], grids[1 - step % 2], rows, size);
    }
    if (nanos != NULL) {
        MPI_Barrier(MPI_COMM_WORLD);
        *nanos = now_nanos() - start;
    }
    return grids[steps % 2];
}

double play_jacobi(int size, int steps) {
    check(size >= rank_count(), "a rank has no row");
    long first = (long) size * own_rank() / rank_count();
    long rows = (long) size * (own_rank() + 1) / rank_count() - first;
    long stride = size + 2;
    double nanos;
    double *band = solve(first, rows, size, steps, &nanos);
    double *whole = solve(0, size, size, steps, NULL);
    check(memcmp(band + stride, whole + (first + 1) * stride, rows * stride * sizeof(double)) == 0,
          "the band differs from a serial run's");
    MPI_Barrier(MPI_COMM_WORLD);
    return nanos;
}
