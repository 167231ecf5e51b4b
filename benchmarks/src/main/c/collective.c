/* Collectives, which every rank makes and rank 0 times. Each call stamps the ends of its data, and checks them. */
#include "worker.h"

#include <stdlib.h>
#include <string.h>

enum { DOUBLES = 1000000, BLOCK_DOUBLES = BLOCK_BYTES / sizeof(double), MOST_TIMED_CALLS = 50000 };

typedef struct {
    int rank;
    int ranks;
    double calls;
    double *data;
    double *incoming;
} Round;

typedef void Call(Round *round);

static void barrier(Round *round) {
    (void) round;
    MPI_Barrier(MPI_COMM_WORLD);
}

static void all_reduce_one(Round *round) {
    double own = ++round->calls;
    double sum;
    MPI_Allreduce(&own, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    check(sum == own * round->ranks, "the sum of one double");
}

static void all_reduce(Round *round) {
    double *data = round->data;
    data[0] = data[DOUBLES - 1] = ++round->calls;
    MPI_Allreduce(MPI_IN_PLACE, data, DOUBLES, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    check(data[0] == round->calls * round->ranks && data[DOUBLES - 1] == data[0], "the sums");
}

static void broadcast(Round *round) {
    double *data = round->data;
    round->calls++;
    data[0] = data[DOUBLES - 1] = round->rank == 0 ? round->calls : 0;
    MPI_Bcast(data, DOUBLES, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    check(data[0] == round->calls && data[DOUBLES - 1] == round->calls, "the broadcast");
}

static void all_to_all(Round *round) {
    round->calls++;
    for (int peer = 0; peer < round->ranks; peer++) {
        round->data[peer * BLOCK_DOUBLES] = round->data[(peer + 1) * BLOCK_DOUBLES - 1] = round->calls + round->rank;
    }
    MPI_Alltoall(round->data, BLOCK_DOUBLES, MPI_DOUBLE, round->incoming, BLOCK_DOUBLES, MPI_DOUBLE, MPI_COMM_WORLD);
    for (int peer = 0; peer < round->ranks; peer++) {
        double *block = &round->incoming[peer * BLOCK_DOUBLES];
        check(block[0] == round->calls + peer && block[BLOCK_DOUBLES - 1] == block[0], "the all-to-all");
    }
}

/* Returns the mean time of a call. Rank 0 announces batches, which double until they take a millisecond. */
static double loop(Call *call, Round *round, double nanos) {
    double total = 0;
    long calls = 0;
    for (long batch = 1; MPI_Bcast(&batch, 1, MPI_LONG, 0, MPI_COMM_WORLD), batch > 0;) {
        double start = now_nanos();
        for (long count = 0; count < batch; count++) {
            call(round);
        }
        double took = now_nanos() - start;
        total += took;
        calls += batch;
        batch = total >= nanos ? 0 : took < 1e6 ? 2 * batch : batch;
    }
    return total / calls;
}

static Figures measure(Call *call, Round *round, double nanos) {
    loop(call, round, nanos / 8);
    Figures figures = {.typical = loop(call, round, nanos)};
    long timed = 1 + nanos / 3 / figures.typical;
    MPI_Bcast(&timed, 1, MPI_LONG, 0, MPI_COMM_WORLD);
    Times times = {0};
    for (long count = 0; count < timed && count < MOST_TIMED_CALLS; count++) {
        double start = now_nanos();
        call(round);
        add_time(&times, now_nanos() - start);
    }
    figures.p99 = percentile(&times, 0.99);
    free(times.nanos);
    return figures;
}

/* Touches every page, or a read-only source would be one shared page of zeros. */
static double *allocate(size_t count) {
    double *data = aligned_alloc(4096, (count * sizeof(double) / 4096 + 1) * 4096);
    check(data != NULL, "out of memory");
    for (size_t index = 0; index < count; index++) {
        data[index] = index % 512 == 1 ? -0.0 : 0.0;
    }
    return data;
}

Figures play_collective(const char *work, double nanos) {
    Call *call = strcmp(work, "barrier") == 0          ? barrier
                 : strcmp(work, "all-reduce-one") == 0 ? all_reduce_one
                 : strcmp(work, "all-reduce") == 0     ? all_reduce
                 : strcmp(work, "broadcast") == 0      ? broadcast
                 : strcmp(work, "all-to-all") == 0     ? all_to_all
                                                       : NULL;
    check(call != NULL, "an unknown collective");
    size_t exchanged = (size_t) rank_count() * BLOCK_DOUBLES;
    Round round = {.rank = own_rank(),
                   .ranks = rank_count(),
                   .data = allocate(exchanged > DOUBLES ? exchanged : DOUBLES),
                   .incoming = allocate(exchanged)};
    Figures figures = measure(call, &round, nanos);
    free(round.data);
    free(round.incoming);
    return figures;
}
