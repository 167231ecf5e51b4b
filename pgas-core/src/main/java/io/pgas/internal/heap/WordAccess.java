package io.pgas.internal.heap;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import java.util.concurrent.locks.LockSupport;

/**
 * {@link SegmentAccess#word} for a mapped heap, in as few instructions as the checks allow. It handles a good pointer and a free
 * guard, and leaves the rest, and every refusal, to the general way.
 *
 * <p>After each fence the compiler must check a mapping's bounds and liveness anew, which costs more than the operation. So only
 * the accesses up to the claim of the guard go through the mapping; those under the guard use absolute addresses. They stay inside
 * the heap because the table says so, and the heap stays mapped because closing first makes new claims fail and then waits for the
 * guards that this class holds.
 */
public final class WordAccess {
    private static final VarHandle LONG = ValueLayout.JAVA_LONG.varHandle();
    private static final long RETRY_NANOS = 20_000;

    @SuppressWarnings("restricted")
    private static final MemorySegment ANYWHERE = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

    private final MappedMemory memory;
    private final MemorySegment mapping;
    private final long origin;
    private final long guardBlock;
    private final SegmentAccess general;

    WordAccess(MappedMemory memory, AccessGuards guards, SegmentAccess general) {
        this.memory = memory;
        this.mapping = memory.mapping();
        this.origin = mapping.address();
        this.guardBlock = guards.firstBlock();
        this.general = general;
        memory.file().beforeUnmapping(this::awaitAccesses);
    }

    /** Applies a {@link WordOp} and returns the word's previous value. */
    public long word(int operation, long pointer, long value, long expected) {
        long heap = origin;
        long slot = PointerLayout.slot(pointer);
        // A plain read will do: a chunk's address never changes, and the claim orders it before the entry.
        long chunk = (long) LONG.get(mapping, SegmentTable.chunkLink(PointerLayout.width(pointer), slot));
        long entry = SegmentTable.entryIn(chunk, slot);
        long guard = AccessGuards.usualSlot(guardBlock);
        if (chunk != 0 && LONG.compareAndSet(mapping, guard, 0L, entry | AccessGuards.UNCHECKED)) {
            try {
                long state = (long) LONG.getVolatile(ANYWHERE, heap + entry);
                long segmentBytes = SegmentTable.lengthIn(state, PointerLayout.generation(pointer));
                long offset = PointerLayout.offset(pointer);
                int length = WordOp.bytes(operation);
                if (SegmentAccess.fits(segmentBytes, offset, length, length)) {
                    long address = (long) LONG.get(ANYWHERE, heap + entry + SegmentTable.BASE) + offset;
                    return apply(operation, heap, address, value, expected);
                }
            } finally {
                LONG.setRelease(ANYWHERE, heap + guard, 0L);
            }
        }
        return general.word(operation, pointer, value, expected);
    }

    private long apply(int operation, long heap, long address, long value, long expected) {
        return switch (operation) {
            case WordOp.GET -> (long) LONG.getVolatile(ANYWHERE, heap + address);
            case WordOp.SET -> (long) LONG.getAndSet(ANYWHERE, heap + address, value);
            case WordOp.ADD -> (long) LONG.getAndAdd(ANYWHERE, heap + address, value);
            case WordOp.COMPARE_AND_EXCHANGE ->
                (long) LONG.compareAndExchange(ANYWHERE, heap + address, expected, value);
            default -> WordOp.apply(memory, operation, address, value, expected);
        };
    }

    private void awaitAccesses() {
        for (int index = 0; index < AccessGuards.SLOTS; index++) {
            long guard = origin + AccessGuards.slot(guardBlock, index);
            while (((long) LONG.getVolatile(ANYWHERE, guard) & AccessGuards.UNCHECKED) != 0) {
                LockSupport.parkNanos(RETRY_NANOS);
            }
        }
    }
}
