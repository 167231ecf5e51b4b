package io.pgas.internal.reclaim;

import io.pgas.GlobalMemory;
import io.pgas.GlobalPtr;
import io.pgas.PointerGuard;
import io.pgas.internal.heap.FormattedHeap;
import io.pgas.internal.heap.PointerLayout;
import io.pgas.internal.route.Route;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Hazard pointers (Michael, 2004) for users' segments, as one process uses them.
 *
 * <p>A guard reads a word, publishes a hazard, and reads the word again. A remover unlinks a segment and then marks it retired. The
 * owner's {@link Collector} reads the marks and then the hazards. All of these are sequentially consistent, so a second read that
 * still finds the link comes before the mark, and the collector sees the hazard.
 *
 * <p>Two things depart from the paper. A hazard lies in the heap of the segment that it protects, and the retired segments wait
 * there too, so a collection reads one heap and a remover that dies takes no list with it. And a hazard is never taken from a holder
 * that is merely silent: its CAS may go to any rank, which could not know of that.
 */
public final class Reclamation {
    private final GlobalMemory memory;
    private final LongFunction<Route> routeTo;
    private final long holder;
    private final String address;
    private final AtomicLong lastTicket = new AtomicLong();
    private final AtomicReferenceArray<@Nullable Hazards> byRank = new AtomicReferenceArray<>(PointerLayout.MAX_RANKS);

    /**
     * Serves the process that other ranks know as {@code holder}, and that listens at {@code address}.
     *
     * @param routeTo gives the route to a pointer's rank, or refuses the pointer
     */
    public Reclamation(GlobalMemory memory, LongFunction<Route> routeTo, long holder, String address) {
        this.memory = memory;
        this.routeTo = routeTo;
        this.holder = holder;
        this.address = address;
    }

    public PointerGuard guard() {
        return new OpenGuard(this, memory);
    }

    public void retire(GlobalPtr segment) {
        long start = segment.unmarked().bits();
        hazardsFor(start).retire(start);
    }

    /** Starts to end the protections that unmapping will not. New calls must be refused by now. */
    public void leave() {
        for (int rank = 0; rank < byRank.length(); rank++) {
            if (byRank.get(rank) instanceof ShippedHazards shipped) {
                shipped.leave();
            }
        }
    }

    /** Asks for the route each time, because that is where a lost rank, a replaced heap and a closed runtime are noticed. */
    Hazards hazardsFor(long pointer) {
        Route route = routeTo.apply(pointer);
        int rank = PointerLayout.rank(pointer);
        while (true) {
            Hazards known = byRank.get(rank);
            if (known != null && known.route().equals(route)) {
                return known;
            }
            byRank.compareAndSet(
                    rank,
                    known,
                    route.heap() instanceof FormattedHeap heap
                            ? new MappedHazards(route, heap)
                            : new ShippedHazards(route, holder, address, lastTicket));
        }
    }
}
