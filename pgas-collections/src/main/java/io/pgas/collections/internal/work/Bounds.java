package io.pgas.collections.internal.work;

import io.pgas.internal.memory.Memory;

/**
 * Words that each promise that no lease in some set ends before a time. Zero promises nothing.
 *
 * <pre>
 * settled    0 | zero:21 | time:42
 * revising   1 | start:42 | ticket:15 | span:6      promises nothing; its reviser may settle it at up to start + 2^span
 * </pre>
 *
 * <p>Whoever brings a deadline forward does that first and then {@linkplain #lower lowers} the bound. Whoever raises it first
 * {@linkplain #revise marks} it, then reads the set, then {@linkplain #settle settles}. So the reviser sees the new deadline, or
 * the other sees the mark or its result. Narrowing the span lets a revision succeed under a stream of new claims. A reviser that
 * stops or dies leaves a word that promises nothing, which another takes over a millisecond later.
 */
final class Bounds {
    /** What {@link #revise} returns if another caller is at it. */
    static final long NOT_REVISING = 0;

    private static final int SPAN_BITS = 6;
    private static final int TICKET_BITS = 15;
    private static final long SPAN_MASK = (1L << SPAN_BITS) - 1;

    private final Memory memory;
    private final long tickets;

    Bounds(Memory memory, long root) {
        this.memory = memory;
        this.tickets = root + WorkRoot.TICKETS;
    }

    void lower(long address, long deadline) {
        while (true) {
            long word = memory.getLongVolatile(address);
            if (deadline >= (word < 0 ? ceiling(word) : word)) {
                return;
            }
            if (memory.compareAndSetLong(address, word, word < 0 ? narrowed(word, deadline) : deadline)) {
                return;
            }
        }
    }

    /** Marks a bound that was read as {@code word}, and returns the mark. */
    long revise(long address, long word, long now) {
        if (word < 0 && start(word) >= now) {
            return NOT_REVISING;
        }
        long ticket = memory.getAndAddLong(tickets, 1) & ((1L << TICKET_BITS) - 1);
        long mark = Long.MIN_VALUE | (now << TICKET_BITS | ticket) << SPAN_BITS | PartitionTime.BITS;
        return memory.compareAndSetLong(address, word, mark) ? mark : NOT_REVISING;
    }

    /** Ends a revision with the earliest deadline that was read after it began, unless the mark has been replaced. */
    void settle(long address, long mark, long earliest) {
        while (mark != NOT_REVISING) {
            long word = memory.getLongVolatile(address);
            if ((word & ~SPAN_MASK) != (mark & ~SPAN_MASK)
                    || memory.compareAndSetLong(address, word, Math.min(earliest, ceiling(word)))) {
                return;
            }
        }
    }

    private static long narrowed(long mark, long deadline) {
        long room = deadline - start(mark);
        return room <= 0 ? 0 : (mark & ~SPAN_MASK) | (Long.SIZE - 1 - Long.numberOfLeadingZeros(room));
    }

    private static long start(long mark) {
        return (mark >>> (TICKET_BITS + SPAN_BITS)) & PartitionTime.NEVER;
    }

    private static long ceiling(long mark) {
        return start(mark) + (1L << (mark & SPAN_MASK));
    }
}
