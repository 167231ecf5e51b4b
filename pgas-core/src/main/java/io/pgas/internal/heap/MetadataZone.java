package io.pgas.internal.heap;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.memory.Zone;

/** Hands any mapper zeroed pages that are never freed, so a reader needs no guard to follow a link to them. */
record MetadataZone(Memory memory, Zone zone) {
    /** Returns the address of {@code bytes} reserved bytes, a multiple of the page size. */
    long allocate(long bytes) {
        return allocate(bytes, false);
    }

    /** Does the same, and if it is {@code forJoining}, as {@link Memory#reserveForJoining} does. */
    long allocate(long bytes, boolean forJoining) {
        long start;
        do {
            start = memory.getLongVolatile(HeapHeader.METADATA_TOP);
            if (bytes > zone.end() - start) {
                throw new OutOfGlobalMemoryException(
                        "the heap has no room to keep track of more segments; detach some, or raise PGAS_HEAP_LIMIT");
            }
        } while (!memory.compareAndSetLong(HeapHeader.METADATA_TOP, start, start + bytes));
        try {
            if (forJoining) {
                memory.reserveForJoining(start, bytes);
            } else {
                memory.reserve(start, bytes);
            }
        } catch (OutOfGlobalMemoryException full) {
            // If somebody has allocated since, only addresses are lost.
            memory.compareAndSetLong(HeapHeader.METADATA_TOP, start + bytes, start);
            throw full;
        }
        return start;
    }
}
