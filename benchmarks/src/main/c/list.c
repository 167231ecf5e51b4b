/*
 * The job of the sample linked-list: all ranks append to one list at once, each node in memory of its rank's own.
 *
 * To give MPI its best, it gets the same algorithm as pgas: a link packs a rank and a displacement into one word, so
 * that one compare-and-swap appends, in one epoch, with no lock and no probing. Nodes come from one array, so that none
 * is allocated in the timed part. In a dynamic window each is attached as it is appended; any other kind holds them all
 * from the start.
 */
#include "worker.h"

#include <stdlib.h>
#include <string.h>

enum { RANK_SHIFT = 48, NODES = NODES_PER_RANK + 1 };

typedef struct {
    int64_t next; /* a link, or 0 */
    int64_t rank;
} Node;

typedef struct {
    Window window;
    int rank;
    Node *nodes;
    int used;
} Builder;

static int rank_of(int64_t link) {
    return (int) (link >> RANK_SHIFT) - 1;
}

static MPI_Aint displacement_of(int64_t link) {
    return link & ((INT64_C(1) << RANK_SHIFT) - 1);
}

static int64_t new_node(Builder *builder) {
    MPI_Aint displacement = builder->used * sizeof(Node);
    Node *node = &builder->nodes[builder->used++];
    *node = (Node) {.rank = builder->rank};
    if (builder->window.is_dynamic) {
        MPI_Win_attach(builder->window.handle, node, sizeof(Node));
        MPI_Get_address(node, &displacement);
    }
    return (int64_t) (builder->rank + 1) << RANK_SHIFT | displacement;
}

/* Returns what the link's node points to if that is taken, or else 0. */
static int64_t try_to_link(Builder *builder, int64_t link, int64_t node) {
    const int64_t none = 0;
    int64_t found;
    MPI_Compare_and_swap(
        &node, &none, &found, MPI_INT64_T, rank_of(link), displacement_of(link), builder->window.handle);
    MPI_Win_flush_local(rank_of(link), builder->window.handle);
    return found;
}

/* Rank 0 gathers every node, which is far quicker than a remote walk, and follows the links in its copy. */
static void check_list(Builder *builder, int64_t head) {
    int ranks = rank_count();
    MPI_Aint base = 0;
    if (builder->window.is_dynamic) {
        MPI_Get_address(builder->nodes, &base);
    }
    MPI_Aint *bases = calloc(ranks, sizeof(MPI_Aint));
    Node *copies = calloc((size_t) ranks * NODES, sizeof(Node));
    int *counts = calloc(ranks, sizeof(int));
    check(bases != NULL && copies != NULL && counts != NULL, "out of memory");
    MPI_Win_sync(builder->window.handle);
    MPI_Gather(&base, 1, MPI_AINT, bases, 1, MPI_AINT, 0, MPI_COMM_WORLD);
    MPI_Gather(builder->nodes, 2 * NODES, MPI_INT64_T, copies, 2 * NODES, MPI_INT64_T, 0, MPI_COMM_WORLD);
    if (builder->rank == 0) {
        counts[rank_of(head)] = -1;
        for (int64_t link = head; link != 0;) {
            int rank = rank_of(link);
            check(rank >= 0 && rank < ranks, "a link names no rank");
            size_t index = (displacement_of(link) - bases[rank]) / sizeof(Node);
            check(index < NODES && copies[rank * NODES + index].rank == rank, "a link names no node of its rank");
            check(++counts[rank] <= NODES_PER_RANK, "the list has too many nodes");
            link = copies[rank * NODES + index].next;
        }
        for (int rank = 0; rank < ranks; rank++) {
            check(counts[rank] == NODES_PER_RANK, "the list lacks nodes");
        }
    }
    free(bases);
    free(copies);
    free(counts);
}

/* Builds, checks and takes apart one list, and returns the time of building it. */
static double build_list(Builder *builder) {
    builder->used = 0;
    int64_t head = builder->rank == 0 ? new_node(builder) : 0;
    MPI_Bcast(&head, 1, MPI_INT64_T, 0, MPI_COMM_WORLD);
    MPI_Barrier(MPI_COMM_WORLD);

    double start = now_nanos();
    MPI_Barrier(MPI_COMM_WORLD);
    int64_t last = head;
    for (int count = 0; count < NODES_PER_RANK; count++) {
        int64_t node = new_node(builder);
        for (int64_t link = last; link != 0;) {
            link = try_to_link(builder, link, node);
        }
        last = node;
    }
    MPI_Barrier(MPI_COMM_WORLD);
    double elapsed = now_nanos() - start;

    check_list(builder, head);
    for (int index = 0; builder->window.is_dynamic && index < builder->used; index++) {
        MPI_Win_detach(builder->window.handle, &builder->nodes[index]);
    }
    return elapsed;
}

Figures play_list(const char *kind, double nanos) {
    Node *attachable = calloc(NODES, sizeof(Node));
    check(attachable != NULL, "out of memory");
    bool is_dynamic = strcmp(kind, "dynamic") == 0;
    Builder builder = {.window = open_window(kind, is_dynamic ? 0 : NODES * sizeof(Node)), .rank = own_rank()};
    builder.nodes = is_dynamic ? attachable : builder.window.own;
    Times times = {0};
    double end = now_nanos() + nanos;
    for (int again = 1; again;) {
        add_time(&times, build_list(&builder));
        again = now_nanos() < end;
        MPI_Bcast(&again, 1, MPI_INT, 0, MPI_COMM_WORLD);
    }
    Figures figures = {.typical = percentile(&times, 0.5), .p99 = percentile(&times, 0.99)};
    close_window(&builder.window);
    free(times.nanos);
    free(attachable);
    return figures;
}
