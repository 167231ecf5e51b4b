package io.pgas.internal.rma;

import io.pgas.internal.heap.PointerLayout;
import io.pgas.internal.heap.WordAccess;
import io.pgas.internal.route.Route;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** All that a rank has in flight without blocking: a {@link Lane} for each rank that it has addressed, and the unreported failures. */
public final class Lanes {
    final @Nullable WordAccess[] mapped;
    final LongFunction<Route> routing;
    final Executor callbacks;
    final KeptFailures failures = new KeptFailures();

    private final AtomicReferenceArray<@Nullable Lane> byRank = new AtomicReferenceArray<>(PointerLayout.MAX_RANKS);
    private final List<Lane> inUse = new CopyOnWriteArrayList<>();

    /** Takes the heaps that are mapped, by rank; the way from a pointer to its route; and where to run users' code. */
    public Lanes(@Nullable WordAccess[] mapped, LongFunction<Route> routing, Executor callbacks) {
        this.mapped = mapped;
        this.routing = routing;
        this.callbacks = callbacks;
    }

    /** Waits until the operations so far have ended and their futures are done. */
    public void await() {
        // The list only grows, and an iterator would be allocated in every barrier.
        for (int index = 0, count = inUse.size(); index < count; index++) {
            inUse.get(index).await();
        }
    }

    /** Does the same for those on one rank. */
    public void await(int rank) {
        Lane lane = byRank.get(rank);
        if (lane != null) {
            lane.await();
        }
    }

    /** Throws, once, what operations without a future have failed with. */
    public void throwFailures() {
        failures.throwAny();
    }

    /** Does the same for those on one rank. */
    public void throwFailures(int rank) {
        failures.throwAny(rank);
    }

    Lane to(long pointer) {
        int rank = PointerLayout.rank(pointer);
        Lane lane = byRank.get(rank);
        return lane != null ? lane : open(rank);
    }

    private synchronized Lane open(int rank) {
        Lane lane = byRank.get(rank);
        if (lane == null) {
            lane = new Lane(rank, failures, callbacks);
            inUse.add(lane);
            byRank.set(rank, lane);
        }
        return lane;
    }
}
