package io.pgas.internal.reclaim;

import io.pgas.internal.heap.FormattedHeap;
import io.pgas.internal.heap.RetiredSegments;
import io.pgas.internal.route.Route;
import java.lang.System.Logger.Level;

/** Works on a heap in this address space, as its mapper, so the kernel can prove the holder's death. A token is a record. */
final class MappedHazards implements Hazards {
    private final Route route;
    private final HazardTable table;
    private final RetiredSegments retired;
    private final long mapper;

    MappedHazards(Route route, FormattedHeap heap) {
        this.route = route;
        this.table = new HazardTable(heap);
        this.retired = new RetiredSegments(heap);
        this.mapper = heap.memory().mapperId();
    }

    @Override
    public Route route() {
        return route;
    }

    @Override
    public long publish(long segment) {
        // Each thread keeps to one cache line, and the threads of different processes mostly to different ones.
        return table.claim(mapper, HazardTable.scattered(Thread.currentThread().threadId() + 7 * mapper), segment);
    }

    @Override
    public void withdraw(long token) {
        try {
            table.free(token);
        } catch (IllegalStateException unmapped) {
            System.getLogger("io.pgas").log(Level.TRACE, "closing has ended this guard's protection already", unmapped);
        }
    }

    @Override
    public void retire(long segment) {
        retired.add(segment);
    }
}
