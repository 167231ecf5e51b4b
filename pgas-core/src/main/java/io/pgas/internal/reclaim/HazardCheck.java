package io.pgas.internal.reclaim;

import io.pgas.internal.heap.FormattedHeap;
import io.pgas.internal.heap.MetadataCheck;

/** Checks where a stored heap's {@link HazardTable} lies. No contents of a record can do more than delay a detach. */
public final class HazardCheck {
    private HazardCheck() {}

    public static void run(FormattedHeap heap, MetadataCheck metadata) {
        new HazardTable(heap)
                .linkedChunks()
                .forEach(chunk -> metadata.requireOwnRange(chunk.start(), chunk.bytes(), "a table of pointer guards"));
    }
}
