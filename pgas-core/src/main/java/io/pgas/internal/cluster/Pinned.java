package io.pgas.internal.cluster;

import io.pgas.internal.heap.HeapId;
import io.pgas.internal.heap.Lineage;
import io.pgas.internal.heap.TrustMark;
import java.util.UUID;

/** The {@link HeapPins} of one rank at one moment. */
public record Pinned(int rank, long heap, long start, long age) {
    /** Tells whether a heap is a copy of the pinned one that lacks some of its past. */
    public boolean isOlderCopy(TrustMark mark) {
        return isOlderCopy(mark.lineage(), mark.epoch(), mark.age());
    }

    boolean isOlderCopy(Lineage lineage, int epoch, long foundAge) {
        UUID uuid = lineage.heap();
        if (!HeapId.names(heap, uuid)) {
            return HeapId.isFamily(heap, uuid) && epoch <= HeapId.epoch(heap);
        }
        return lineage.lacks(start) || (HeapId.isTagged(age, uuid) && foundAge < age);
    }

    /** Returns the id by which an operator accepts the loss of a heap, or of its latest writes. */
    public long idOf(TrustMark mark) {
        return HeapId.isFamily(heap, mark.uuid()) && mark.epoch() <= HeapId.epoch(heap)
                ? heap
                : HeapId.of(mark.uuid(), Math.max(mark.epoch(), HeapId.epoch(heap)));
    }
}
