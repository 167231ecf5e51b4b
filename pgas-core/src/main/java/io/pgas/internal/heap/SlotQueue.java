package io.pgas.internal.heap;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the segment table's slots of one width. Generations wrap, so a stale pointer is refused only until its slot has been
 * reused 4,096 times; to put that far off, freed slots queue up and are reused oldest first. Not thread-safe.
 */
final class SlotQueue {
    private static final int SHORTEST_QUEUE = 1024;
    private static final int SLOT_WORDS = 2;
    private static final int PAGE_SLOTS = 1024;

    private final long slotCount;
    private long nextUnused;

    /** For each queued slot its last pointer and its entry's address, so that attaching need not read the table. */
    private long[] ring = new long[16 * SLOT_WORDS];

    // Where the queue starts and ends, in words of the ring. Both run on past its length, and may overflow.
    private int head;
    private int tail;

    /** For each slot, the number of its latest wrap, in pages that are made when first needed. */
    private long[] @Nullable [] latestWraps = new long[0][];

    private long wraps;

    SlotQueue(long slotCount) {
        this.slotCount = slotCount;
    }

    boolean isEmpty() {
        return head == tail;
    }

    /** Tells whether the first slot has waited long enough. */
    boolean isLong() {
        return tail - head >= SHORTEST_QUEUE * SLOT_WORDS;
    }

    boolean hasUnused() {
        return nextUnused < slotCount;
    }

    long peekUnused() {
        return nextUnused;
    }

    void dropUnused() {
        nextUnused++;
    }

    /** Returns the pointer to the last segment of the first slot. */
    long firstPointer() {
        return ring[head & (ring.length - 1)];
    }

    long firstEntry() {
        return ring[(head + 1) & (ring.length - 1)];
    }

    void dropFirst() {
        assert !isEmpty();
        head += SLOT_WORDS;
    }

    void addFirst(long pointer, long entry) {
        makeRoom(1);
        head -= SLOT_WORDS;
        put(ring, head, pointer, entry);
    }

    /** Adds the slots of a range of segments. Taking them together spares each a chain of loads. */
    void addLast(AttachedSegment[] segments, int from, int to) {
        makeRoom(to - from);
        long[] words = ring;
        int place = tail;
        for (int index = from; index < to; index++) {
            put(words, place, segments[index].bits, segments[index].entry);
            place += SLOT_WORDS;
        }
        tail = place;
    }

    /** Returns how often any slot's generation has come round. */
    long wraps() {
        return wraps;
    }

    /** Tells whether a slot's generation has come round since {@link #wraps} gave that number. */
    boolean hasWrappedSince(long slot, long earlierWraps) {
        if (wraps == earlierWraps) {
            return false;
        }
        int page = (int) (slot / PAGE_SLOTS);
        long[] numbers = page < latestWraps.length ? latestWraps[page] : null;
        return numbers != null && numbers[(int) (slot % PAGE_SLOTS)] > earlierWraps;
    }

    void countWrap(long slot) {
        int page = (int) (slot / PAGE_SLOTS);
        if (page >= latestWraps.length) {
            latestWraps = Arrays.copyOf(latestWraps, 2 * page + 1);
        }
        long[] numbers = latestWraps[page];
        if (numbers == null) {
            numbers = new long[PAGE_SLOTS];
            latestWraps[page] = numbers;
        }
        numbers[(int) (slot % PAGE_SLOTS)] = ++wraps;
    }

    private static void put(long[] ring, int place, long pointer, long entry) {
        int index = place & (ring.length - 1);
        ring[index] = pointer;
        ring[index + 1] = entry;
    }

    private void makeRoom(int slots) {
        while (slots * SLOT_WORDS > ring.length - (tail - head)) {
            // Two copies end to end keep every word where head and tail expect it.
            long[] larger = Arrays.copyOf(ring, 2 * ring.length);
            System.arraycopy(ring, 0, larger, ring.length, ring.length);
            ring = larger;
        }
    }
}
