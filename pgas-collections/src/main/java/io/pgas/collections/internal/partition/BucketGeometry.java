package io.pgas.collections.internal.partition;

/**
 * Where a partition's buckets lie.
 *
 * <p>A bucket's <i>position</i> is the least hash that it holds. Level n adds the 2^(n-1) buckets whose positions have n
 * significant bits, and a bucket's <i>index</i> counts them level by level, so that doubling the table moves none. The first
 * levels lie in the root. The others lie in <i>chunks</i>, each of one level or a part of one, and a chunk's <i>slot</i> is its
 * place in the {@link Directory}.
 *
 * @param rootLevels how many levels lie in the root: at most 7, and at least 6 in a heap of full size, for {@link #tag}
 * @param chunkBits the logarithm of the most words in a chunk, which is not below {@code rootLevels}
 */
public record BucketGeometry(int rootLevels, int chunkBits) {
    /** Part of the stored format. */
    public static final BucketGeometry STANDARD = new BucketGeometry(7, 10);

    /** For tests: the root has two buckets, and a chunk at most four words. */
    public static final BucketGeometry TINY = new BucketGeometry(1, 2);

    static final int MAX_LEVEL = 32;

    /** Returns the distance between neighbouring positions at a level, modulo 2^64. */
    static long width(int level) {
        return 1L << (Long.SIZE - 1 - level) << 1;
    }

    static long index(long position) {
        long bits = position >>> MAX_LEVEL | 1L << MAX_LEVEL;
        return bits >>> Long.numberOfTrailingZeros(bits) >>> 1;
    }

    /** Undoes {@link #index}, for any index but 0. */
    static long position(long index) {
        return (2 * index + 1) << Long.numberOfLeadingZeros(index);
    }

    boolean isInRoot(long index) {
        return index >>> rootLevels == 0;
    }

    int slot(long index) {
        int bits = wordBits(index);
        return (int) (index >>> bits) - 1 + bits - rootLevels;
    }

    /** Returns how many bytes into its chunk a bucket lies. */
    long offset(long index) {
        return (index & ((1L << wordBits(index)) - 1)) * Long.BYTES;
    }

    /** Returns a number that differs between any two chunks for this bucket that exist at once. */
    long tag(long index, long chunk) {
        return (chunk / Long.BYTES) >>> wordBits(index);
    }

    /** Returns how many slots hold the buckets up to a level. */
    int slots(int level) {
        return level <= rootLevels ? 0 : slot((1L << level) - 1) + 1;
    }

    int words(int slot) {
        return 1 << Math.min(slot + rootLevels, chunkBits);
    }

    long firstIndex(int slot) {
        int bits = Math.min(slot + rootLevels, chunkBits);
        return (slot + 1L - (bits - rootLevels)) << bits;
    }

    int level(int slot) {
        return Long.SIZE - Long.numberOfLeadingZeros(firstIndex(slot));
    }

    private int wordBits(long index) {
        return Math.min(Long.SIZE - 1 - Long.numberOfLeadingZeros(index), chunkBits);
    }
}
