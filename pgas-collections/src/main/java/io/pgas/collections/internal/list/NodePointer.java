package io.pgas.collections.internal.list;

/**
 * The word that names a list's node from any rank. No value ever names two nodes of one list.
 *
 * <pre>
 * rank:10 | slot:27 | generation:26 | 0, where a link keeps its mark
 * </pre>
 *
 * Generations begin at 1, so no pointer is zero.
 */
final class NodePointer {
    static final int SLOT_BITS = 27;
    static final int GENERATION_BITS = 26;
    static final int LAST_GENERATION = (1 << GENERATION_BITS) - 1;

    private static final int SLOT_SHIFT = GENERATION_BITS + 1;
    private static final int RANK_SHIFT = SLOT_SHIFT + SLOT_BITS;

    private NodePointer() {}

    static long of(int rank, int slot, int generation) {
        return (long) rank << RANK_SHIFT | (long) slot << SLOT_SHIFT | (long) generation << 1;
    }

    static int rank(long pointer) {
        return (int) (pointer >>> RANK_SHIFT);
    }

    static int slot(long pointer) {
        return (int) (pointer >>> SLOT_SHIFT) & ((1 << SLOT_BITS) - 1);
    }

    static int generation(long pointer) {
        return (int) (pointer >>> 1) & LAST_GENERATION;
    }

    static boolean isWellFormed(long pointer) {
        return (pointer & 1) == 0 && generation(pointer) != 0;
    }
}
