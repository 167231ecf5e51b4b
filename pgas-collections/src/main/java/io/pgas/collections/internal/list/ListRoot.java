package io.pgas.collections.internal.list;

import io.pgas.internal.pool.Pool;

/**
 * The stored form of a list's root on one rank, and of its slots. All zero is empty.
 *
 * <pre>
 *    0  the sentinel: a node's link and order                           on the home rank only
 *  128  tail: the last node or the one before it; 0 for the sentinel    on the home rank only
 *  136  the last order given out                                        on the home rank only
 *  256  the next pointer to give out from a freed slot, or 0
 *  264  how many slots have been used
 *  272  the address of a block of the first 32 slots, which the pages leave unused, or 0
 *  280  a node here that was the last when it was removed, or 0
 *  288  the number of the first page of slots that may have been dropped, or 0
 * 1024  128 addresses of pages of 1,024 addresses of pages of 1,024 slots: see {@link SlotPages}
 *
 * slot  in use:  generation:26 | the node's address:38
 *       freed:   its next generation, or 0 after the last:26 | the freed slot below it plus one, or 0:37 | 1
 *       new:     0
 *
 * a forwarded link, which has no generation:  1 | the address of the copy / 16, or 0:36 | zero:27
 * </pre>
 */
final class ListRoot {
    static final int SENTINEL = 0;
    static final int TAIL = 128;
    static final int LAST_ORDER = 136;
    static final int FREED = 256;
    static final int SLOTS_USED = 264;
    static final int FIRST_SLOTS = 272;
    static final int REMOVED_LAST = 280;
    static final int FIRST_DROPPED = 288;
    static final int DIRECTORY = 1024;

    static final int PAGE_BITS = 10;
    static final int PAGE_BYTES = Long.BYTES << PAGE_BITS;

    /** So few fit beside a small list's nodes in one page, where a removed last node's stub then finds room too. */
    static final int FIRST_SLOTS_COUNT = 32;

    static final int FIRST_SLOTS_BYTES = FIRST_SLOTS_COUNT * Long.BYTES;

    static final int NO_SLOT = -1;

    /** A freed slot that has no next generation and none below it. */
    static final long ABSENT = 1;

    private static final long LOW_BITS = (1L << Pool.ADDRESS_BITS) - 1;

    private static final int COPY_SHIFT = NodePointer.GENERATION_BITS + 1;

    private ListRoot() {}

    static long forwarded(long copy) {
        return Long.MIN_VALUE | (copy / Pool.BLOCK_ALIGNMENT) << COPY_SHIFT;
    }

    static boolean isForwarded(long link) {
        return link < 0 && Long.numberOfTrailingZeros(link) >= COPY_SHIFT;
    }

    static long copyOf(long forwarded) {
        return ((forwarded & Long.MAX_VALUE) >>> COPY_SHIFT) * Pool.BLOCK_ALIGNMENT;
    }

    static long inUse(long pointer, long address) {
        return (long) NodePointer.generation(pointer) << Pool.ADDRESS_BITS | address;
    }

    /** Returns the address of the pointer's node, or 0 if the slot does not hold it. */
    static long addressOf(long pointer, long slot) {
        return isInUse(slot) && generation(slot) == NodePointer.generation(pointer) ? address(slot) : 0;
    }

    static boolean isInUse(long slot) {
        return slot != 0 && (slot & 1) == 0;
    }

    static long address(long inUse) {
        return inUse & LOW_BITS;
    }

    static int generation(long slot) {
        return (int) (slot >>> Pool.ADDRESS_BITS);
    }

    static long freed(int nextGeneration, int below) {
        long generation = nextGeneration > NodePointer.LAST_GENERATION ? 0 : nextGeneration;
        return generation << Pool.ADDRESS_BITS | (below + 1L) << 1 | 1;
    }

    /** Returns the generation that a slot is to have next, or 0 if it is in use or has had its last. */
    static int nextGeneration(long slot) {
        if (slot == 0) {
            return 1;
        }
        return isInUse(slot) ? 0 : generation(slot);
    }

    /** Returns the slot below a freed one, or {@link #NO_SLOT}. */
    static int below(long freed) {
        return (int) ((freed & LOW_BITS) >>> 1) - 1;
    }
}
