package io.pgas.internal.route;

import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What structures need of a running rank. Every {@link io.pgas.Pgas} is one, by a cast. */
public interface Cluster {
    /** Returns this process's rank, or -1 in a client, which has no heap. */
    int rank();

    int size();

    /**
     * Returns the cluster in whose heaps the structures lie. In a replicated service its ranks are the shards, and otherwise it is
     * this one. A client may have to wait for a rank to find out which.
     */
    default Cluster structures() {
        return this;
    }

    /** Returns the cluster whose ranks are processes, of which this may be the {@link #structures}. */
    default Cluster ranks() {
        return this;
    }

    /** Returns the rank that users are told holds what lies on this cluster's rank. For a replicated shard that is only nominal. */
    default int nominalRank(int rank) {
        return rank % ranks().size();
    }

    /**
     * Returns the route to a rank. First contact waits for that rank, up to the cluster's timeout or the {@linkplain
     * Deadline#current current deadline}; after it, this is an array read. Ask on every operation, because this is where a lost rank and a closed runtime are noticed.
     *
     * @throws io.pgas.RankUnavailableException if the rank is lost or does not appear
     * @throws IllegalStateException if this rank has closed
     */
    Route route(int rank);

    /** Returns the route to a rank, or null where {@link #route} might wait or throw. */
    default @Nullable Route existingRoute(int rank) {
        return route(rank);
    }

    /** As {@link Deadline#apply}. A simulator, whose routes keep no deadlines, replaces this. */
    default <T> T within(Deadline deadline, Supplier<T> steps) {
        return deadline.apply(steps);
    }

    /**
     * Returns how many heaps a rank had lost when its route was last chosen. What was learned of its heap in an earlier epoch is
     * void.
     */
    default int epoch(int rank) {
        return 0;
    }

    /** Returns how long an untimed call waits for a silent rank. Zero suits a simulator, whose routes never report one. */
    default Duration timeout() {
        return Duration.ZERO;
    }

    /** Tells whether a rank that is unavailable may come back, as it never does in a job. */
    default boolean isService() {
        return false;
    }

    /** Returns where to complete users' futures, so that their code never runs on the thread that drives the network. */
    Executor callbacks();
}
