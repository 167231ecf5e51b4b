package io.pgas.internal.pool;

import io.pgas.internal.memory.Memory;

/**
 * The word that says what a cell holds.
 *
 * <pre>
 * FREE        0000 | zero                                        no page is reserved
 * TAIL        0000 | 1 | how many cells back its run begins      continues a run
 * SPLIT       0001 | releases:32 | room:16                       an extent whose pages are cells: see {@link CellTable}
 * HELD        0010 | mapper:38 | pages:15                        one mapper is reserving or releasing it
 * RECLAIMING  0011 | mapper:38 | zero:15                         a doomed pool, whose slabs one mapper is giving back
 * LIVE        010  | token                                       a pool's header page
 * DOOMED      011  | token                                       the same, destroyed but perhaps still pinned
 * SLAB        1    | evacuating:1 | watched:1 | sealed:1 |       blocks of one size. Pages is 0 for a single block
 *             pool's cell:26 | size class:8 | pages:10 | free:16     that needs more than 1,023
 *
 * token       serial:28 | kind:7 | cell:26
 * </pre>
 */
final class CellState {
    static final int CELL_BITS = 26;
    static final int SERIAL_BITS = 28;
    static final int MAPPER_BITS = 38;
    static final int KIND_BITS = 7;

    static final long FREE = 0;

    private static final long SHORT_TAG = 7L << 61;
    private static final long LIVE = 2L << 61;
    private static final long DOOMED = 3L << 61;
    private static final long LONG_TAG = 15L << 60;
    private static final long SPLIT = 1L << 60;
    private static final long HELD = 2L << 60;
    private static final long RECLAIMING = 3L << 60;
    private static final int TAIL_SHIFT = 59;
    private static final long SLAB = Long.MIN_VALUE;

    private static final int FREE_BITS = 16;
    private static final int PAGES_BITS = 10;
    private static final int CLASS_BITS = 8;
    private static final int HELD_PAGES_BITS = 15;
    private static final int ROOM_BITS = 16;
    private static final int CLASS_SHIFT = FREE_BITS + PAGES_BITS;
    private static final int POOL_SHIFT = CLASS_SHIFT + CLASS_BITS;

    static final int MOST_BLOCKS = (1 << FREE_BITS) - 1;

    /** Set by a {@link Sweep}: no block of the slab is handed out, or kept in a guard for reuse. */
    static final long SEALED = 1L << (POOL_SHIFT + CELL_BITS);

    /** Set by a {@link Sweep}: no block of the slab has been handed over to a hazard since. */
    static final long WATCHED = SEALED << 1;

    /** Set by a {@link Compactor}, with the effect of a seal. It is a hint, which anybody may clear. */
    static final long EVACUATING = SEALED << 2;

    static final long FLAGS = SEALED | WATCHED | EVACUATING;

    private CellState() {}

    static long tail(int distance) {
        return 1L << TAIL_SHIFT | distance;
    }

    static boolean isTail(long state) {
        return state >>> TAIL_SHIFT == 1;
    }

    static int distance(long tail) {
        return field(tail, 0, CELL_BITS);
    }

    static long split(int releases, int room) {
        return SPLIT | Integer.toUnsignedLong(releases) << ROOM_BITS | room;
    }

    static boolean isSplit(long state) {
        return (state & LONG_TAG) == SPLIT;
    }

    static int releases(long split) {
        return (int) (split >>> ROOM_BITS);
    }

    static int room(long split) {
        return field(split, 0, ROOM_BITS);
    }

    static long held(long mapper, int pages) {
        return HELD | mapper << HELD_PAGES_BITS | pages;
    }

    static boolean isHeld(long state) {
        return (state & LONG_TAG) == HELD;
    }

    static int heldPages(long held) {
        return field(held, 0, HELD_PAGES_BITS);
    }

    static long slab(int poolCell, int sizeClass, int pages, int freeBlocks) {
        return SLAB
                | (long) poolCell << POOL_SHIFT
                | (long) sizeClass << CLASS_SHIFT
                | (long) (pages >>> PAGES_BITS == 0 ? pages : 0) << FREE_BITS
                | freeBlocks;
    }

    static boolean isSlab(long state) {
        return state < 0;
    }

    static boolean isSlabOf(long state, int poolCell) {
        return isSlab(state) && poolCell(state) == poolCell;
    }

    /** Is false for a slab that has a flag. */
    static boolean isSlabOf(long state, int poolCell, int sizeClass) {
        return state >>> CLASS_SHIFT == slab(poolCell, sizeClass, 0, 0) >>> CLASS_SHIFT;
    }

    static boolean isSlabWith(long state, long flag) {
        return isSlab(state) && (state & flag) != 0;
    }

    /** Returns any other state than a slab's as it is. */
    static long withoutFlags(long state) {
        return isSlab(state) ? state & ~FLAGS : state;
    }

    /** Returns a slab's state without all that changes during its life. */
    static long shape(long slab) {
        return withoutFlags(slab) - freeBlocks(slab);
    }

    static int poolCell(long slab) {
        return field(slab, POOL_SHIFT, CELL_BITS);
    }

    static int sizeClass(long slab) {
        return field(slab, CLASS_SHIFT, CLASS_BITS);
    }

    static int pages(long slab) {
        int pages = field(slab, FREE_BITS, PAGES_BITS);
        // Such a block is whole pages, and its slab's header takes one more.
        return pages != 0 ? pages : SizeClasses.bytes(sizeClass(slab)) / Memory.PAGE_BYTES + 1;
    }

    static int freeBlocks(long slab) {
        return field(slab, 0, FREE_BITS);
    }

    static long token(long serial, int kind, int cell) {
        return (long) field(serial, 0, SERIAL_BITS) << (KIND_BITS + CELL_BITS) | (long) kind << CELL_BITS | cell;
    }

    static boolean isToken(long candidate) {
        return (candidate & SHORT_TAG) == 0;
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
        return state & ~SHORT_TAG;
    }

    static boolean isLive(long state) {
        return (state & SHORT_TAG) == LIVE;
    }

    static long doomed(long token) {
        return DOOMED | token;
    }

    static boolean isDoomed(long state) {
        return (state & SHORT_TAG) == DOOMED;
    }

    static long reclaiming(long mapper) {
        return RECLAIMING | mapper << HELD_PAGES_BITS;
    }

    static boolean isReclaiming(long state) {
        return (state & LONG_TAG) == RECLAIMING;
    }

    static long mapper(long state) {
        return (state & ~LONG_TAG) >>> HELD_PAGES_BITS;
    }

    private static int field(long word, int shift, int bits) {
        return (int) (word >>> shift) & ((1 << bits) - 1);
    }
}
