package io.pgas;

import io.pgas.internal.runtime.RunningRank;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;

/**
 * All the ranks of a cluster in this JVM, for tests. The heaps and routes are the real ones: ranks map each other's files, or
 * talk over Aeron on loopback. Thread-safe.
 */
public final class LocalCluster implements AutoCloseable {
    private final List<Pgas> ranks;

    private LocalCluster(List<Pgas> ranks) {
        this.ranks = ranks;
    }

    /**
     * Starts ranks that reach each other by {@code route}.
     *
     * @throws IllegalArgumentException if {@code route} is {@link RouteKind#OWN} and there is more than one rank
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

    /** Starts ranks whose settings {@code configure} has adjusted. It finds the name, the size and the rank already set. */
    public static LocalCluster start(int size, Consumer<PgasConfig.Builder> configure) {
        if (size < 1) {
            throw new IllegalArgumentException("a cluster has at least one rank, not " + size);
        }
        String name = "local-" + UUID.randomUUID();
        List<PgasConfig> configs = new ArrayList<>();
        for (int rank = 0; rank < size; rank++) {
            PgasConfig.Builder builder =
                    PgasConfig.builder().cluster(name).size(size).rank(rank);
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

    /** Returns one of the ranks. */
    public Pgas rank(int rank) {
        return ranks.get(rank);
    }

    /**
     * Runs {@code program} on every rank at once, each on its own thread, and waits for all of them. If one throws, the whole
     * cluster is stopped so that the others do not wait for it, and that first failure is thrown here.
     */
    public void run(Consumer<Pgas> program) {
        Queue<Throwable> failures = new ConcurrentLinkedQueue<>();
        List<CompletableFuture<?>> runs = new ArrayList<>();
        for (Pgas rank : ranks) {
            Runnable run = () -> {
                try {
                    program.accept(rank);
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

    /** Closes every rank and removes the cluster's files. */
    @Override
    public void close() {
        run(Pgas::close);
    }
}
