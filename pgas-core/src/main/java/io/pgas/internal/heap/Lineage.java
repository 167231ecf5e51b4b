package io.pgas.internal.heap;

import io.pgas.internal.memory.Memory;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.LongUnaryOperator;

/**
 * The latest starts of a rank on its heap. Each start draws a nonce. A restored copy counts the same incarnations over again, but
 * draws other nonces, so whoever remembers one start of the original can tell. One start is named by a word:
 *
 * <pre>
 * the heap's {@linkplain HeapId#tag tag}:16 | incarnation:24 | nonce:24
 * </pre>
 *
 * @param nonces newest first, and at most {@link #REMEMBERED}; none for a client or a rank of a job
 */
public record Lineage(UUID heap, long incarnation, List<Integer> nonces) {
    public static final int REMEMBERED = 13;

    /** The header's ring of ints has a slot to spare, in which the next nonce is written before its start counts. */
    private static final int SLOTS = REMEMBERED + 1;

    static final int STORED_BYTES = SLOTS * Integer.BYTES;

    private static final int FIELD_BITS = 24;
    private static final long FIELD = (1L << FIELD_BITS) - 1;

    /** Reads a heap's header, whose longs {@code words} gives by offset. */
    static Lineage read(UUID heap, LongUnaryOperator words) {
        long incarnation = words.applyAsLong(HeapHeader.INCARNATION);
        List<Integer> nonces = new ArrayList<>();
        for (int back = 0; back < Math.min(incarnation, REMEMBERED); back++) {
            nonces.add(nonce(words, incarnation - back));
        }
        return new Lineage(heap, incarnation, List.copyOf(nonces));
    }

    /** Does what {@link #read} and {@link #latest} do, without making the list. */
    static long latest(UUID heap, LongUnaryOperator words) {
        long incarnation = words.applyAsLong(HeapHeader.INCARNATION);
        return start(heap, incarnation, nonce(words, incarnation));
    }

    /** Draws the nonce of the start that the owner is about to count. */
    public static void prepareStart(Memory memory) {
        long next = memory.getLongVolatile(HeapHeader.INCARNATION) + 1;
        memory.getAndSetInt(slot(next), ThreadLocalRandom.current().nextInt());
    }

    /** Returns by how many incarnations one start follows another of the same heap; negative if it precedes it. */
    public static int distance(long start, long other) {
        int shift = Integer.SIZE - FIELD_BITS;
        return (int) ((start >>> FIELD_BITS) - (other >>> FIELD_BITS)) << shift >> shift;
    }

    /** Returns the latest start, or 0 if none is known. */
    public long latest() {
        return nonces.isEmpty() ? 0 : start(heap, incarnation, nonces.getFirst());
    }

    /** Tells whether the heap is known to have gone through that start. */
    public boolean contains(long start) {
        int back = distance(latest(), start);
        return back >= 0 && back < nonces.size() && start == start(heap, incarnation - back, nonces.get(back));
    }

    /** Tells whether that is a start of this heap which this copy is known not to have gone through. */
    public boolean lacks(long start) {
        return !nonces.isEmpty()
                && HeapId.isTagged(start, heap)
                && distance(latest(), start) < nonces.size()
                && !contains(start);
    }

    private static long start(UUID heap, long incarnation, int nonce) {
        return HeapId.tag(heap) | (incarnation & FIELD) << FIELD_BITS | (nonce & FIELD);
    }

    private static int nonce(LongUnaryOperator words, long incarnation) {
        long slot = slot(incarnation);
        return (int) (words.applyAsLong(slot & -Long.BYTES) >>> (slot % Long.BYTES * Byte.SIZE));
    }

    private static long slot(long incarnation) {
        return HeapHeader.STARTS + (long) Math.floorMod(incarnation, SLOTS) * Integer.BYTES;
    }
}
