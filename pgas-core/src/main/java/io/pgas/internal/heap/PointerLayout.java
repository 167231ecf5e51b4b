package io.pgas.internal.heap;

/**
 * The bits of a global pointer.
 *
 * <pre>
 *  63      54 53     49 48        37 36           w w-1          0
 * +----------+---------+------------+--------------+--------------+
 * |   rank   |  w - 4  | generation |     slot     |    offset    |
 * +----------+---------+------------+--------------+--------------+
 * </pre>
 *
 * The width w, from 5 to 35, is the bit length of the segment's size, so the offset just past the end fits too. Width and slot
 * name an entry of the owner's {@link SegmentTable}. A width field of zero names nothing: it marks null and poison.
 */
public final class PointerLayout {
    public static final int MAX_RANKS = 1 << 10;
    static final int MIN_WIDTH = 5;
    static final int MAX_WIDTH = 35;
    static final long MAX_SEGMENT_BYTES = (1L << MAX_WIDTH) - 1;
    static final int GENERATIONS = 1 << 12;

    private static final int RANK_SHIFT = 54;
    private static final int WIDTH_SHIFT = 49;
    private static final int GENERATION_SHIFT = 37;
    private static final int WIDTH_BIAS = MIN_WIDTH - 1;
    private static final long WIDTH_FIELD = 31L << WIDTH_SHIFT;
    private static final long GENERATION_FIELD = (GENERATIONS - 1L) << GENERATION_SHIFT;
    private static final long SLOT_AND_OFFSET = (1L << GENERATION_SHIFT) - 1;
    private static final long POISON = 1L << GENERATION_SHIFT;

    private PointerLayout() {}

    static long encode(int rank, int width, int generation, long slot) {
        return (long) rank << RANK_SHIFT
                | (long) (width - WIDTH_BIAS) << WIDTH_SHIFT
                | (long) generation << GENERATION_SHIFT
                | slot << width;
    }

    /** Returns the pointer to the next segment in a pointer's slot. */
    static long nextGeneration(long pointer) {
        return (pointer & ~GENERATION_FIELD) | ((pointer + (1L << GENERATION_SHIFT)) & GENERATION_FIELD);
    }

    static int widthFor(long segmentBytes) {
        return Math.max(MIN_WIDTH, Long.SIZE - Long.numberOfLeadingZeros(segmentBytes));
    }

    static long slotCount(int width) {
        return 1L << (GENERATION_SHIFT - width);
    }

    public static int rank(long pointer) {
        return (int) (pointer >>> RANK_SHIFT);
    }

    /** Returns the pointer to the same place in the segment that another rank attached in the same way. */
    public static long withRank(long pointer, int rank) {
        return (pointer & ((1L << RANK_SHIFT) - 1)) | (long) rank << RANK_SHIFT;
    }

    /** Is false for null and poison. */
    public static boolean namesSegment(long pointer) {
        return (pointer & WIDTH_FIELD) != 0;
    }

    static int width(long pointer) {
        return (int) ((pointer & WIDTH_FIELD) >>> WIDTH_SHIFT) + WIDTH_BIAS;
    }

    static int generation(long pointer) {
        return (int) (pointer >>> GENERATION_SHIFT) & (GENERATIONS - 1);
    }

    static long slot(long pointer) {
        return (pointer & SLOT_AND_OFFSET) >>> width(pointer);
    }

    static long offset(long pointer) {
        return pointer & ((1L << width(pointer)) - 1);
    }

    /** Returns the pointer to the first byte of a pointer's segment, without marks. */
    public static long start(long pointer) {
        return pointer - offset(pointer);
    }

    /** Moves a pointer, or poisons it if the result would name another segment. */
    public static long plus(long pointer, long bytes) {
        if (bytes == 0) {
            return pointer;
        }
        boolean staysInside = namesSegment(pointer) && (offset(pointer) + bytes) >>> width(pointer) == 0;
        return staysInside ? pointer + bytes : (long) rank(pointer) << RANK_SHIFT | POISON;
    }

    public static String describe(long pointer) {
        if (!namesSegment(pointer)) {
            return pointer >>> 3 == 0 ? "GlobalPtr[null]" : "GlobalPtr[rank " + rank(pointer) + ", poison]";
        }
        return "GlobalPtr[rank " + rank(pointer) + ", segment " + width(pointer) + "." + slot(pointer) + "."
                + generation(pointer) + ", offset " + offset(pointer) + "]";
    }
}
