package io.pgas.collections.internal.partition;

/**
 * The sizes by which a partition's buckets are laid out.
 *
 * @param rootLevels how many levels lie in the root: at most 7
 * @param chunkBits the logarithm of the most buckets in one block
 */
public record BucketGeometry(int rootLevels, int chunkBits) {
    /** Part of the stored format. */
    public static final BucketGeometry STANDARD = new BucketGeometry(7, 13);

    /** For tests: the third bucket needs a block, and the fifth a second tier of them. */
    public static final BucketGeometry TINY = new BucketGeometry(1, 1);
}
