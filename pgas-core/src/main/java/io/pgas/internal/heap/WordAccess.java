package io.pgas.internal.heap;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;

/**
 * {@link SegmentAccess#word} for a mapped heap, in as few instructions as the checks allow. It handles a good pointer and a free
 * guard, and leaves the rest, and every refusal, to the general way.
 *
 * <p>Only the claim of the guard goes through the mapping; the accesses under it use {@link RawWords}. They stay inside the heap
 * because the table says so, and the heap stays mapped because closing first turns new claims away and then waits for the guards
 * that this class holds.
 */
public final class WordAccess {
    private static final VarHandle LONG = ValueLayout.JAVA_LONG.varHandle().withInvokeExactBehavior();

    private final MappedMemory memory;
    private final MemorySegment mapping;
    private final long origin;
    private final long guardBlock;
    private final SegmentTable table;
    private final SegmentAccess general;

    /**
     * For each chunk of the table that has been used, where its entries would begin if it held all earlier slots too; else 0.
     * A chunk never moves, so races are harmless. The entries themselves are always read in place.
     */
    private final long[] chunkOrigins = new long[SegmentTable.DIRECTORY_WORDS];

    private volatile boolean isShut;

    WordAccess(MappedMemory memory, SegmentTable table, AccessGuards guards, SegmentAccess general) {
        this.memory = memory;
        this.mapping = memory.mapping();
        this.origin = mapping.address();
        this.guardBlock = guards.firstBlock();
        this.table = table;
        this.general = general;
        memory.addGate(this::shut);
    }

    /** Applies a {@link WordOp} and returns the word's previous value. */
    public long word(int operation, long pointer, long value, long expected) {
        long heap = origin;
        long slot = PointerLayout.slot(pointer);
        long chunkOrigin = chunkOrigins[SegmentTable.chunkIndex(PointerLayout.width(pointer), slot)];
        long entry = chunkOrigin + slot * SegmentTable.ENTRY_BYTES;
        long guard = AccessGuards.usualSlot(guardBlock);
        if (chunkOrigin != 0 && (boolean) LONG.compareAndSet(mapping, guard, 0L, entry | AccessGuards.UNCHECKED)) {
            if (isShut) {
                memory.putLongRelease(guard, 0);
                return general.word(operation, pointer, value, expected);
            }
            try {
                long state = RawWords.getVolatile(heap + entry);
                long segmentBytes = SegmentTable.lengthIn(state, PointerLayout.generation(pointer));
                long offset = PointerLayout.offset(pointer);
                int length = WordOp.bytes(operation);
                if (SegmentAccess.fits(segmentBytes, offset, length, length)) {
                    long address = RawWords.getPlain(heap + entry + SegmentTable.BASE) + offset;
                    return apply(operation, heap, address, value, expected);
                }
            } finally {
                RawWords.putRelease(heap + guard, 0L);
            }
        }
        return lookUpAndApply(operation, pointer, value, expected);
    }

    private long lookUpAndApply(int operation, long pointer, long value, long expected) {
        int width = PointerLayout.width(pointer);
        long slot = PointerLayout.slot(pointer);
        long entry = table.find(width, slot);
        int chunk = SegmentTable.chunkIndex(width, slot);
        if (entry != 0 && chunkOrigins[chunk] == 0) {
            chunkOrigins[chunk] = entry - slot * SegmentTable.ENTRY_BYTES;
        }
        return general.word(operation, pointer, value, expected);
    }

    private long apply(int operation, long heap, long address, long value, long expected) {
        return switch (operation) {
            case WordOp.GET -> RawWords.getVolatile(heap + address);
            case WordOp.SET -> RawWords.getAndSet(heap + address, value);
            case WordOp.ADD -> RawWords.getAndAdd(heap + address, value);
            case WordOp.COMPARE_AND_EXCHANGE -> RawWords.compareAndExchange(heap + address, expected, value);
            default -> WordOp.apply(memory, operation, address, value, expected);
        };
    }

    /** This must precede the closing of the mapping, which can throw into a thread whose claim has already succeeded. */
    private boolean shut() {
        isShut = true;
        for (int index = 0; index < AccessGuards.SLOTS; index++) {
            if ((memory.getLongVolatile(AccessGuards.slot(guardBlock, index)) & AccessGuards.UNCHECKED) != 0) {
                return false;
            }
        }
        return true;
    }
}
