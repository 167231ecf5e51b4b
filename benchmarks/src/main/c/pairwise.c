/*
 * Work that rank 0 does alone. Rank 1 waits in a barrier meanwhile, which is what gives MPI its progress there.
 *
 * A fetched value proves that its operation was applied, so the atomics wait only for local completion, which saves
 * some implementations a round trip. A put waits until it is complete at the target.
 */
#include "worker.h"

#include <stdlib.h>
#include <string.h>

enum { TARGET = 1, BLOCK_WORDS = BLOCK_BYTES / sizeof(int64_t), ATTACHED_AT_ONCE = 16, MOST_TIMED_CALLS = 50000 };

typedef struct {
    Window window;
    int64_t calls;  /* also what the target's word holds, or the stamp of the last put */
    int64_t *block;
} Round;

static const int64_t ONE = 1;

static inline void fetch_add(Round *round) {
    int64_t fetched;
    MPI_Fetch_and_op(&ONE, &fetched, MPI_INT64_T, TARGET, round->window.second, MPI_SUM, round->window.handle);
    MPI_Win_flush_local(TARGET, round->window.handle);
    check(fetched == round->calls++, "fetch-add");
}

static inline void compare_and_swap(Round *round) {
    int64_t expected = round->calls++;
    int64_t fetched;
    MPI_Compare_and_swap(
        &round->calls, &expected, &fetched, MPI_INT64_T, TARGET, round->window.second, round->window.handle);
    MPI_Win_flush_local(TARGET, round->window.handle);
    check(fetched == expected, "compare-and-swap");
}

static inline void pipelined_fetch_add(Round *round) {
    int64_t fetched[IN_FLIGHT];
    for (int index = 0; index < IN_FLIGHT; index++) {
        MPI_Fetch_and_op(
            &ONE, &fetched[index], MPI_INT64_T, TARGET, round->window.second, MPI_SUM, round->window.handle);
    }
    MPI_Win_flush_local(TARGET, round->window.handle);
    for (int index = 0; index < IN_FLIGHT; index++) {
        check(fetched[index] == round->calls++, "pipelined fetch-add");
    }
}

static inline void put_block(Round *round) {
    round->block[0] = round->block[BLOCK_WORDS - 1] = ++round->calls;
    MPI_Put(round->block, BLOCK_BYTES, MPI_BYTE, TARGET, round->window.second, BLOCK_BYTES, MPI_BYTE,
            round->window.handle);
    MPI_Win_flush(TARGET, round->window.handle);
}

/* Returns the mean time of a call. The clock is read after batches that double until they take a millisecond. */
static inline double loop(void (*call)(Round *), Round *round, double nanos) {
    double start = now_nanos();
    double now = start;
    long calls = 0;
    for (long batch = 1; now - start < nanos;) {
        double batch_start = now;
        for (long count = 0; count < batch; count++) {
            call(round);
        }
        calls += batch;
        now = now_nanos();
        batch *= now - batch_start < 1e6 ? 2 : 1;
    }
    return (now - start) / calls;
}

/* The same steps as a Java worker's: a short warm-up, the loop, and single calls for the p99. */
static inline __attribute__((always_inline)) Figures measure(void (*call)(Round *), Round *round, double nanos) {
    loop(call, round, nanos / 8);
    Figures figures = {.typical = loop(call, round, nanos)};
    Times times = {0};
    double end = now_nanos() + nanos / 3;
    while (times.count == 0 || (times.count < MOST_TIMED_CALLS && now_nanos() < end)) {
        double start = now_nanos();
        call(round);
        add_time(&times, now_nanos() - start);
    }
    figures.p99 = percentile(&times, 0.99);
    free(times.nanos);
    return figures;
}

/*
 * Times only the attaching, of a few pieces at a time: Open MPI searches those that are live. The p99 is a batch's
 * mean.
 */
static Figures measure_attach(Round *round, double nanos) {
    Times times = {0};
    double total = 0;
    double end = now_nanos() + nanos;
    do {
        double start = now_nanos();
        for (int piece = 0; piece < ATTACHED_AT_ONCE; piece++) {
            MPI_Win_attach(round->window.handle, &round->block[2 * piece], 2 * sizeof(int64_t));
        }
        double each = (now_nanos() - start) / ATTACHED_AT_ONCE;
        total += each;
        add_time(&times, each);
        for (int piece = 0; piece < ATTACHED_AT_ONCE; piece++) {
            MPI_Win_detach(round->window.handle, &round->block[2 * piece]);
        }
    } while (times.count < MOST_TIMED_CALLS && now_nanos() < end);
    Figures figures = {.typical = total / times.count, .p99 = percentile(&times, 0.99)};
    free(times.nanos);
    return figures;
}

static Figures measure_work(const char *work, Round *round, double nanos) {
    if (strcmp(work, "fetch-add") == 0) {
        return measure(fetch_add, round, nanos);
    }
    if (strcmp(work, "cas") == 0) {
        return measure(compare_and_swap, round, nanos);
    }
    if (strcmp(work, "pipelined") == 0) {
        return measure(pipelined_fetch_add, round, nanos);
    }
    if (strcmp(work, "put") == 0) {
        return measure(put_block, round, nanos);
    }
    check(strcmp(work, "attach") == 0, "unknown work");
    return measure_attach(round, nanos);
}

/* Where the target need do nothing it sleeps, as a pgas rank does: its spinning could slow a sibling hyperthread. */
static bool needs_progress(const char *kind) {
#ifdef OPEN_MPI
    return strcmp(kind, "shared") != 0;
#else
    (void) kind;
    return true;
#endif
}

Figures play_pairwise(const char *work, const char *kind, double nanos) {
    bool is_put = strcmp(work, "put") == 0;
    MPI_Aint bytes = is_put ? BLOCK_BYTES : strcmp(work, "attach") == 0 ? 0 : 64;
    Round round = {.window = open_window(kind, bytes), .block = aligned_alloc(4096, BLOCK_BYTES)};
    check(round.block != NULL, "out of memory");
    for (size_t index = 0; index < BLOCK_WORDS; index++) {
        round.block[index] = (int64_t) (index * UINT64_C(0x9E3779B97F4A7C15));
    }
    Figures figures = {0};
    if (own_rank() == 0) {
        figures = measure_work(work, &round, nanos);
        MPI_Win_flush(TARGET, round.window.handle);
    }
    MPI_Request finished;
    MPI_Ibarrier(MPI_COMM_WORLD, &finished);
    if (own_rank() == TARGET && !needs_progress(kind)) {
        nap_until(&finished);
    }
    MPI_Wait(&finished, MPI_STATUS_IGNORE);
    MPI_Bcast(&round.calls, 1, MPI_INT64_T, 0, MPI_COMM_WORLD);
    if (own_rank() == TARGET && bytes > 0) {
        MPI_Win_sync(round.window.handle);
        round.block[0] = round.block[BLOCK_WORDS - 1] = round.calls;
        check(memcmp(round.window.own, round.block, is_put ? BLOCK_BYTES : sizeof(int64_t)) == 0,
              "the target holds something else");
    }
    close_window(&round.window);
    free(round.block);
    return figures;
}
