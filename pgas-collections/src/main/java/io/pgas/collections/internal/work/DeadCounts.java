package io.pgas.collections.internal.work;

import io.pgas.internal.memory.Memory;
import io.pgas.internal.pool.Guard;

/**
 * Counts the dead letters in a {@link ClaimTable}, with one word in each page.
 *
 * <pre>
 * version:26 | those in this page's slots:6 | those in this page and all below it:32
 * </pre>
 *
 * <p><b>Correctness.</b> Nothing is ever added or subtracted. After a job's state has changed, its page is counted afresh, and then
 * each page above it, as in Jayanti's f-arrays (2002). A word is read before what it sums, and replaced by a CAS that raises its
 * version, so an older sum never replaces a newer one. Anybody may therefore recount, any number of times. A CAS fails only because
 * another has succeeded.
 */
final class DeadCounts {
    private static final int PAGE_SHIFT = Integer.SIZE;
    private static final int VERSION_SHIFT = PAGE_SHIFT + 6;

    private final Memory memory;
    private final ClaimTable table;

    DeadCounts(Memory memory, ClaimTable table) {
        this.memory = memory;
        this.table = table;
    }

    static long inTree(Memory memory, long page) {
        return Integer.toUnsignedLong((int) memory.getLongVolatile(page + ClaimTable.DEAD_COUNTS));
    }

    long total() {
        return inTree(memory, table.page(0));
    }

    boolean isNoneInPageOf(long slot) {
        long page = table.page(slot / ClaimTable.PAGE_SLOTS);
        return inPage(memory.getLongVolatile(page + ClaimTable.DEAD_COUNTS)) == 0;
    }

    /** Brings the counts up to date with the state that the job in a slot had before the call. */
    void recount(Guard guard, int hazard, long slot) {
        long own = slot / ClaimTable.PAGE_SLOTS;
        for (long number = own; number >= 0; number = Math.floorDiv(number - 1, ClaimTable.FAN_OUT)) {
            long page = table.page(number);
            long word;
            long next;
            do {
                word = memory.getLongVolatile(page + ClaimTable.DEAD_COUNTS);
                long here = number == own ? countSlots(guard, hazard, page) : inPage(word);
                long version = (word >>> VERSION_SHIFT) + 1;
                next = version << VERSION_SHIFT | here << PAGE_SHIFT | (here + countChildren(page, number));
            } while (!memory.compareAndSetLong(page + ClaimTable.DEAD_COUNTS, word, next));
        }
    }

    private static long inPage(long word) {
        return (word & ((1L << VERSION_SHIFT) - 1)) >>> PAGE_SHIFT;
    }

    private long countSlots(Guard guard, int hazard, long page) {
        long count = 0;
        for (int place = 0; place < ClaimTable.PAGE_SLOTS; place++) {
            long state;
            do {
                state = JobNode.stateOrUnclaimed(memory, table.protectIn(guard, hazard, page, place));
            } while (JobState.isMoved(state));
            count += JobState.isDeadLetter(state) ? 1 : 0;
        }
        return count;
    }

    private long countChildren(long page, long number) {
        long count = 0;
        for (int child = table.childrenOf(number) - 1; child >= 0; child--) {
            count += inTree(memory, table.child(page, child));
        }
        return count;
    }
}
