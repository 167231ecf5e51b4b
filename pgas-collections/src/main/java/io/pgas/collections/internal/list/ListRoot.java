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
 * 1024  128 addresses of pages of 1,024 addresses of pages of 1,024 slots; 0 where there is no page yet
 *
 * slot  in use:  generation:26 | the node's address:38
 *       freed:   the next pointer to give out after this slot's, or 0, with the low bit set
 * </pre>
 */
final class ListRoot {
    static final int SENTINEL = 0;
    static final int TAIL = 128;
    static final int LAST_ORDER = 136;
    static final int FREED = 256;
    static final int SLOTS_USED = 264;
    static final int DIRECTORY = 1024;

    static final int PAGE_BITS = 10;
    static final int PAGE_BYTES = Long.BYTES << PAGE_BITS;

    private ListRoot() {}

    static long inUse(long pointer, long address) {
        return (long) NodePointer.generation(pointer) << Pool.ADDRESS_BITS | address;
    }

    /** Returns the address of the pointer's node, or 0 if the slot does not hold it. */
    static long addressOf(long pointer, long slot) {
        boolean holds = (slot & 1) == 0 && slot >>> Pool.ADDRESS_BITS == NodePointer.generation(pointer);
        return holds ? slot & ((1L << Pool.ADDRESS_BITS) - 1) : 0;
    }

    static long freed(long nextPointer) {
        return nextPointer | 1;
    }

    static long nextFreed(long slot) {
        return slot & ~1;
    }
}
