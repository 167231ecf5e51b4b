package io.pgas.internal.pool;

/**
 * The word that says what a cell holds.
 *
 * <pre>
 * tag:3
 * FREE        zero                                                   no page is reserved
 * HELD        mapper:40 | pages:15                                  one mapper is reserving or releasing it
 * TAIL                                                               continues the cell before it
 * SLAB        zero:1 | watched:1 | sealed:1 |                        blocks of one size; a {@link Sweep} sets the flags
 *             pool's cell:18 | size class:8 | pages:15 | free:17
 * LIVE        token                                                  a pool's header page
 * DOOMED      token                                                  the same, destroyed but perhaps still pinned
 * RECLAIMING  mapper:40 | zero:15                                   the same, while one mapper gives its slabs back
 *
 * token       serial:28 | kind:8 | cell:18
 * </pre>
 */
final class CellState {
    static final int CELL_BITS = 18;
    static final int SERIAL_BITS = 28;
    static final int MAPPER_BITS = 40;

    private static final int TAG_SHIFT = 61;
    private static final long TAG = 7L << TAG_SHIFT;
    private static final long HELD = 1L << TAG_SHIFT;
    private static final long SLAB = 3L << TAG_SHIFT;
    private static final long LIVE = 4L << TAG_SHIFT;
    private static final long DOOMED = 5L << TAG_SHIFT;
    private static final long RECLAIMING = 6L << TAG_SHIFT;

    static final long FREE = 0;
    static final long TAIL = 2L << TAG_SHIFT;

    private static final int FREE_BITS = 17;
    private static final int PAGES_BITS = 15;
    private static final int CLASS_BITS = 8;
    private static final int KIND_BITS = 8;
    private static final int CLASS_SHIFT = FREE_BITS + PAGES_BITS;
    private static final int POOL_SHIFT = CLASS_SHIFT + CLASS_BITS;

    /** No block of the slab is handed out, or kept in a guard for reuse. */
    static final long SEALED = 1L << (POOL_SHIFT + CELL_BITS);

    /** No block of the slab has been handed over to a hazard since this was set. */
    static final long WATCHED = SEALED << 1;

    private CellState() {}

    static long held(long mapper, int pages) {
        return HELD | mapper << PAGES_BITS | pages;
    }

    static boolean isHeld(long state) {
        return (state & TAG) == HELD;
    }

    static int heldPages(long held) {
        return field(held, 0, PAGES_BITS);
    }

    static long slab(int poolCell, int sizeClass, int pages, int freeBlocks) {
        return SLAB
                | (long) poolCell << POOL_SHIFT
                | (long) sizeClass << CLASS_SHIFT
                | (long) pages << FREE_BITS
                | freeBlocks;
    }

    static boolean isSlab(long state) {
        return (state & TAG) == SLAB;
    }

    static boolean isSlabOf(long state, int poolCell) {
        return isSlab(state) && poolCell(state) == poolCell;
    }

    /** Is false for a sealed slab. */
    static boolean isSlabOf(long state, int poolCell, int sizeClass) {
        return state >>> CLASS_SHIFT == slab(poolCell, sizeClass, 0, 0) >>> CLASS_SHIFT;
    }

    static boolean isSlabWith(long state, long flag) {
        return isSlab(state) && (state & flag) != 0;
    }

    static long unsealed(long slab) {
        return slab & ~(SEALED | WATCHED);
    }

    /** Returns a slab's state without all that changes during its life. */
    static long shape(long slab) {
        return unsealed(slab) - freeBlocks(slab);
    }

    static int poolCell(long slab) {
        return field(slab, POOL_SHIFT, CELL_BITS);
    }

    static int sizeClass(long slab) {
        return field(slab, CLASS_SHIFT, CLASS_BITS);
    }

    static int pages(long slab) {
        return field(slab, FREE_BITS, PAGES_BITS);
    }

    static int freeBlocks(long slab) {
        return field(slab, 0, FREE_BITS);
    }

    static long token(long serial, int kind, int cell) {
        return (long) field(serial, 0, SERIAL_BITS) << (KIND_BITS + CELL_BITS) | (long) kind << CELL_BITS | cell;
    }

    static boolean isToken(long candidate) {
        return candidate >>> (SERIAL_BITS + KIND_BITS + CELL_BITS) == 0;
    }

    /** Takes a token, or a state that holds one. */
    static int serial(long token) {
        return field(token, KIND_BITS + CELL_BITS, SERIAL_BITS);
    }

    static int kind(long token) {
        return field(token, CELL_BITS, KIND_BITS);
    }

    static int cell(long token) {
        return field(token, 0, CELL_BITS);
    }

    static long live(long token) {
        return LIVE | token;
    }

    static long tokenOf(long state) {
        return state & ~TAG;
    }

    static boolean isLive(long state) {
        return (state & TAG) == LIVE;
    }

    static long doomed(long token) {
        return DOOMED | token;
    }

    static boolean isDoomed(long state) {
        return (state & TAG) == DOOMED;
    }

    static long reclaiming(long mapper) {
        return RECLAIMING | mapper << PAGES_BITS;
    }

    static boolean isReclaiming(long state) {
        return (state & TAG) == RECLAIMING;
    }

    static long mapper(long state) {
        return (state & ~TAG) >>> PAGES_BITS;
    }

    private static int field(long word, int shift, int bits) {
        return (int) (word >>> shift) & ((1 << bits) - 1);
    }
}
