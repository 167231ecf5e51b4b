package io.pgas.internal.runtime;

import io.pgas.internal.heap.HeapId;
import io.pgas.internal.heap.Lineage;
import io.pgas.internal.heap.TrustMark;
import io.pgas.internal.host.Neighbourhood;
import java.util.UUID;

/** What was pinned for one rank at one moment. Pins follow the heap, so read them before the heap that they are to judge. */
record HeapPins(int rank, long heap, long start, long age) {
    static HeapPins read(Neighbourhood neighbourhood, int rank) {
        return new HeapPins(rank, neighbourhood.pin(rank), neighbourhood.startPin(rank), neighbourhood.agePin(rank));
    }

    /** Tells whether a heap is a copy of the pinned one that lacks some of its past. */
    boolean isOlderCopy(TrustMark mark) {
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
    long idOf(TrustMark mark) {
        return HeapId.isFamily(heap, mark.uuid()) && mark.epoch() <= HeapId.epoch(heap)
                ? heap
                : HeapId.of(mark.uuid(), Math.max(mark.epoch(), HeapId.epoch(heap)));
    }
}
