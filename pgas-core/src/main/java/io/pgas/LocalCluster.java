package io.pgas;

import io.pgas.internal.heap.ZoneSizes;
import io.pgas.internal.runtime.RunningRank;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;

/**
 * All the ranks of a cluster in this JVM, for tests. The heaps and routes are the real ones: ranks map each other's
 * files, or talk over Aeron on loopback. Thread-safe.
 */
public final class LocalCluster implements AutoCloseable {
    /** What each rank does in {@link #run}. */
    @FunctionalInterface
    public interface Program {
        /** Does one rank's work, at the same time as the other ranks do theirs. */
        void run(Pgas pgas) throws Exception;
    }

    private final List<Pgas> ranks;

    private LocalCluster(List<Pgas> ranks) {
        this.ranks = ranks;
    }

    /**
     * Starts the ranks of a job that reach each other by {@code route}. The environment's settings play no part.
     *
     * @throws IllegalArgumentException if {@code size} is below 1, or above 1 with {@link RouteKind#OWN}
     * @throws PgasException with no rank left running, if one cannot join
     */
    public static LocalCluster start(int size, RouteKind route) {
        if (route == RouteKind.OWN && size > 1) {
            throw new IllegalArgumentException("only a cluster of one has no route but OWN; choose MAPPED or AERON");
        }
        return start(
                size,
                config -> config.transport(
                        route == RouteKind.AERON ? PgasConfig.Transport.AERON : PgasConfig.Transport.SHM));
    }

    /**
     * Starts ranks whose settings {@code configure} has adjusted. It is called for each rank in order, on this thread,
     * and finds the name, the size and the rank already set. So is a heap limit, if that many heaps of the default size
     * would not fit this process's addresses.
     *
     * @throws IllegalArgumentException if {@code size} is below 1
     * @throws PgasException with no rank left running, if a setting is bad or a rank cannot join
     */
    public static LocalCluster start(int size, Consumer<PgasConfig.Builder> configure) {
        if (size < 1) {
            throw new IllegalArgumentException("a cluster has at least one rank, not " + size);
        }
        String name = "local-" + UUID.randomUUID();
        // Each rank maps every heap, and all of them share this process's addresses.
        long heapLimit = ZoneSizes.limitForMappings(size * size);
        List<PgasConfig> configs = new ArrayList<>();
        for (int rank = 0; rank < size; rank++) {
            PgasConfig.Builder builder =
                    PgasConfig.builder().cluster(name).size(size).rank(rank);
            if (heapLimit < ZoneSizes.DEFAULT_LIMIT / 4) {
                builder.heapLimit(heapLimit);
            }
            configure.accept(builder);
            configs.add(builder.build());
        }
        List<Pgas> ranks = new ArrayList<>();
        try {
            configs.forEach(config -> ranks.add(Pgas.join(config)));
        } catch (RuntimeException failure) {
            // Closing would wait for the ranks that will never start.
            ranks.forEach(rank -> ((RunningRank) rank).halt());
            throw failure;
        }
        return new LocalCluster(List.copyOf(ranks));
    }

    /** Returns the number of ranks. */
    public int size() {
        return ranks.size();
    }

    /**
     * Returns one of the ranks. Leave closing it to {@link #close}.
     *
     * @throws IllegalArgumentException if there is no such rank
     */
    public Pgas rank(int rank) {
        if (rank < 0 || rank >= size()) {
            throw new IllegalArgumentException("there is no rank " + rank + "; the ranks are 0 to " + (size() - 1));
        }
        return ranks.get(rank);
    }

    /**
     * Runs {@code program} on every rank at once, each on its own thread, and waits for all of them. If one throws, the
     * whole cluster is stopped so that the others do not wait for it, and that first failure is thrown here; a checked
     * one is the cause of a {@link PgasException}. The wait has no timeout, and does not heed interrupts.
     */
    public void run(Program program) {
        Queue<Throwable> failures = new ConcurrentLinkedQueue<>();
        List<CompletableFuture<?>> runs = new ArrayList<>();
        for (Pgas rank : ranks) {
            Runnable run = () -> {
                try {
                    program.run(rank);
                } catch (Throwable failure) {
                    failures.add(failure);
                    ranks.forEach(each -> ((RunningRank) each).halt());
                }
            };
            runs.add(CompletableFuture.runAsync(run, Thread.ofPlatform().name("rank-" + rank.rank())::start));
        }
        runs.forEach(CompletableFuture::join);
        switch (failures.peek()) {
            case null -> {}
            case RuntimeException exception -> throw exception;
            case Error error -> throw error;
            case Throwable checked -> throw new PgasException("a rank failed", checked);
        }
    }

    /**
     * Closes every rank and waits for that. A job's files go, and a service's stay. Throws what {@link Pgas#close}
     * does; closing again does nothing.
     */
    @Override
    public void close() {
        run(rank -> ((RunningRank) rank).closeAndWait());
    }
}
