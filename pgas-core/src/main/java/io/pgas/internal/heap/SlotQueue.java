package io.pgas.internal.heap;

/**
 * Chooses the segment table's slots of one width. Generations wrap, so a stale pointer is refused only until its slot has been
 * reused 4,096 times; to put that far off, freed slots queue up and are reused oldest first. Not thread-safe.
 */
final class SlotQueue {
    private static final int SHORTEST_QUEUE = 1024;

    private final long slotCount;
    private long nextUnused;
    private int[] ring = new int[16];
    private int head;
    private int size;

    SlotQueue(long slotCount) {
        this.slotCount = slotCount;
    }

    boolean hasFreed() {
        return size > 0;
    }

    /** Tells whether the next slot should be one that has never been used. */
    boolean prefersUnused() {
        return size < SHORTEST_QUEUE && nextUnused < slotCount;
    }

    long peekUnused() {
        return nextUnused;
    }

    long takeUnused() {
        return nextUnused++;
    }

    long takeFreed() {
        long slot = Integer.toUnsignedLong(ring[head]);
        head = (head + 1) & (ring.length - 1);
        size--;
        return slot;
    }

    void free(long slot) {
        if (size == ring.length) {
            int[] larger = new int[size * 2];
            System.arraycopy(ring, head, larger, 0, size - head);
            System.arraycopy(ring, 0, larger, size - head, head);
            ring = larger;
            head = 0;
        }
        ring[(head + size++) & (ring.length - 1)] = (int) slot;
    }
}
