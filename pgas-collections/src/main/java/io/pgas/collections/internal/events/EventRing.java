package io.pgas.collections.internal.events;

import io.pgas.internal.memory.Damage;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.pool.Guard;
import io.pgas.internal.pool.Pool;

/**
 * The stored form of an {@link EventLog}. Its words lie in a pool's root, and all zero is an empty log. Event number n has slot n modulo
 * the number of slots. The slots are in 32 pages, which are allocated at their first use and then stay.
 *
 * <pre>
 * root     0  the bytes to retain, which fix the number of slots; 0 before the first event
 *          8  how many events had no room
 *         16  the processes that wait
 *         24  1 once an event may have been left pending between operations
 *         64  the tail: the number of the next event, or of the last
 *         72  the head: no earlier event is retained
 *        128  the pages
 * slot     the lap of its event, from 1:28 | state:2 | the block's address over 16, or 0 once it is dropped:34
 * block    the cost of all earlier events:8 | the writer's mapper:8 | length:8 | bytes
 * </pre>
 */
record EventRing(Memory memory, long root) {
    static final int PAGES = 32;
    static final int ROOT_BYTES = 128 + PAGES * Long.BYTES;

    /** What an event costs beyond its bytes. It covers the block's header and the slot, and so bounds the number of events too. */
    static final int OVERHEAD = 128;

    /** The only hazard that the log uses, so that it can share a guard with another algorithm. */
    static final int HAZARD = Guard.HAZARDS - 1;

    static final long COMMITTED = 0;
    static final long PENDING = 1;
    static final long ABORTED = 2;

    /** Its writer died or failed while it was pending. */
    static final long IN_DOUBT = 3;

    static final int START = 0;
    static final int WRITER = 8;
    static final int LENGTH = 16;
    static final int BYTES = 24;

    private static final int ALIGNMENT_BITS = Integer.numberOfTrailingZeros(Pool.BLOCK_ALIGNMENT);
    private static final int STATE_SHIFT = Pool.ADDRESS_BITS - ALIGNMENT_BITS;
    private static final int LAP_SHIFT = STATE_SHIFT + 2;

    long retention() {
        return root;
    }

    long unrecorded() {
        return root + 8;
    }

    long waiting() {
        return root + 16;
    }

    long mayHavePending() {
        return root + 24;
    }

    long tail() {
        return root + 64;
    }

    long head() {
        return root + 72;
    }

    long pagePointer(long page) {
        return root + 128 + page * Long.BYTES;
    }

    long read(long address) {
        return memory.getLongVolatile(address);
    }

    /** Returns the number of slots, a power of two. */
    long slots() {
        long bytes = read(retention());
        Damage.require(bytes >= 0 && bytes <= EventLog.MOST_RETAINED_BYTES, "a log's retention is out of range");
        return Math.max(2 * PAGES, Long.highestOneBit(Math.max(1, 2 * (bytes / OVERHEAD) - 1)));
    }

    int pageBytes() {
        return (int) (slots() / PAGES * Long.BYTES);
    }

    /** Returns the address of an event's slot, or 0 if that has no page yet. */
    long slot(long number) {
        long slots = slots();
        long index = number & (slots - 1);
        long perPage = slots / PAGES;
        long page = read(pagePointer(index >>> Long.numberOfTrailingZeros(perPage)));
        return page == 0 ? 0 : page + (index & (perPage - 1)) * Long.BYTES;
    }

    /** Returns what an event's slot holds. */
    long word(long number) {
        long slot = slot(number);
        return slot == 0 ? 0 : read(slot);
    }

    /** Replaces what an event's slot holds. */
    boolean swap(long number, long expected, long word) {
        return memory.compareAndSetLong(slot(number), expected, word);
    }

    /** Returns the number of the next event. */
    long next() {
        long tail = read(tail());
        Damage.require(tail >= 0, "a log's tail is out of range");
        if (!isOf(word(tail), tail)) {
            return tail;
        }
        memory.compareAndSetLong(tail(), tail, tail + 1);
        return tail + 1;
    }

    /** Protects an event's block, and returns its slot's word; or returns 0 if the event has been dropped. */
    long protect(Guard guard, long number) {
        for (long word = word(number); isOf(word, number) && block(word) != 0; ) {
            guard.protect(HAZARD, block(word));
            long again = word(number);
            if (again == word) {
                return word;
            }
            word = again;
        }
        return 0;
    }

    void ensurePage(Guard guard, long number) {
        if (slot(number) == 0) {
            long page = guard.allocateImmovable(pageBytes());
            memory.zero(page, pageBytes());
            if (!memory.compareAndSetLong(pagePointer((number & (slots() - 1)) / (slots() / PAGES)), 0, page)) {
                guard.free(page);
            }
        }
    }

    /** Tells whether a slot's word was made for that event, and not for one of another lap. */
    boolean isOf(long word, long number) {
        return (word ^ wordOf(number, 0, 0)) >>> LAP_SHIFT == 0 && word != 0;
    }

    long wordOf(long number, long state, long block) {
        long lap = (number >>> Long.numberOfTrailingZeros(slots())) % ((1L << (Long.SIZE - LAP_SHIFT)) - 1) + 1;
        return lap << LAP_SHIFT | state << STATE_SHIFT | block >>> ALIGNMENT_BITS;
    }

    static long block(long word) {
        return (word & ((1L << STATE_SHIFT) - 1)) << ALIGNMENT_BITS;
    }

    static long state(long word) {
        return word >>> STATE_SHIFT & 3;
    }

    int length(long block) {
        return Pool.storedLength(memory.getLongPlain(block + LENGTH));
    }

    /** Returns the cost of all events before this one. */
    long start(long block) {
        return memory.getLongPlain(block + START);
    }

    /** Returns the cost of all events up to this one. */
    long end(long block) {
        return start(block) + OVERHEAD + length(block);
    }
}
