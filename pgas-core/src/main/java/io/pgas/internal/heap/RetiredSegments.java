package io.pgas.internal.heap;

import io.pgas.InvalidPointerException;
import io.pgas.internal.memory.Memory;
import java.util.function.LongConsumer;

/**
 * How any mapper tells a heap's owner which segments to detach, without allocating or waiting. One CAS marks the segment's table
 * entry, so only one retirement succeeds. Then a hint says where to look: of 4,096 bits in the header, bit b stands for every group
 * of 16 slots, of any width, whose number is b modulo 4,096.
 *
 * <p>The owner clears a hint before it reads the entries, so it misses no mark. A mapper that dies between the two steps leaves a
 * segment that is found when a neighbour is retired.
 */
public final class RetiredSegments {
    private static final int HINT_WORDS = 64;
    private static final int GROUP_SLOTS = 16;
    private static final long SLOTS_PER_ROUND = (long) HINT_WORDS * Long.SIZE * GROUP_SLOTS;
    private static final byte[] NO_HINTS = new byte[HINT_WORDS * Long.BYTES];

    private final int rank;
    private final Memory memory;
    private final SegmentTable table;

    public RetiredSegments(FormattedHeap heap) {
        this.rank = heap.rank();
        this.memory = heap.memory();
        this.table = heap.table();
    }

    /** Retires the segment that starts at {@code pointer}. */
    public void add(long pointer) {
        if (!PointerLayout.namesSegment(pointer)) {
            throw SegmentAccess.namesNothing(pointer);
        }
        if (PointerLayout.offset(pointer) != 0) {
            throw refuse(pointer, "it is not the start of a segment; pass the pointer that attach gave");
        }
        long entry = table.find(PointerLayout.width(pointer), PointerLayout.slot(pointer));
        int generation = PointerLayout.generation(pointer);
        if (entry == 0 || !table.retire(entry, generation)) {
            String cause = entry != 0 && table.retiredGeneration(entry) == generation
                    ? "it has been retired already"
                    : "it is made up, or has been retired already, or rank " + rank + " has detached it or restarted";
            throw refuse(pointer, cause + "; only the caller that unlinked a segment may retire it, once");
        }
        hint(pointer);
    }

    /** Has the next {@link #take} name a retired segment. */
    public void hint(long pointer) {
        long group = (PointerLayout.slot(pointer) % SLOTS_PER_ROUND) / GROUP_SLOTS;
        long word = HeapHeader.RETIRED_HINTS + (group / Long.SIZE) * Long.BYTES;
        long bit = 1L << (group % Long.SIZE);
        if ((memory.getLongVolatile(word) & bit) == 0) {
            memory.getAndBitwiseOrLong(word, bit);
        }
    }

    /** Tells cheaply whether {@link #take} has anything to look at. It may miss a hint that is being given. */
    public boolean hasHints() {
        return !memory.matches(HeapHeader.RETIRED_HINTS, NO_HINTS, 0, NO_HINTS.length);
    }

    /**
     * Names the retired segments that have been hinted at, once each, and returns how many entries that took reading. Only the owner
     * calls this, on one thread at a time.
     */
    public long take(LongConsumer retired) {
        long read = 0;
        for (long index = 0; index < HINT_WORDS; index++) {
            long word = HeapHeader.RETIRED_HINTS + index * Long.BYTES;
            long hints = memory.getLongVolatile(word) == 0 ? 0 : memory.getAndSetLong(word, 0);
            for (; hints != 0; hints &= hints - 1) {
                long firstSlot = (index * Long.SIZE + Long.numberOfTrailingZeros(hints)) * GROUP_SLOTS;
                for (int width = PointerLayout.MIN_WIDTH; width <= PointerLayout.MAX_WIDTH; width++) {
                    read += search(width, firstSlot, retired);
                }
            }
        }
        return read;
    }

    private long search(int width, long firstSlot, LongConsumer retired) {
        long read = 0;
        for (long group = firstSlot;
                group < PointerLayout.slotCount(width) && table.find(width, group) != 0;
                group += SLOTS_PER_ROUND) {
            for (long slot = group; slot < group + GROUP_SLOTS; slot++) {
                int generation = table.retiredGeneration(table.find(width, slot));
                if (generation >= 0) {
                    retired.accept(PointerLayout.encode(rank, width, generation, slot));
                }
            }
            read += GROUP_SLOTS;
        }
        return read;
    }

    private static InvalidPointerException refuse(long pointer, String reason) {
        return new InvalidPointerException("cannot retire " + PointerLayout.describe(pointer) + ": " + reason);
    }
}
