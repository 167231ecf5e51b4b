package io.pgas;

/**
 * The shape of a strided copy, counted in elements of its {@link Span}. Block {@code i} starts {@code i * localStride}
 * elements into the span and {@code i * remoteStride} elements after the pointer. {@code new Strides(rows, 1, 1,
 * columns)} pairs an array with a column of a remote row-major matrix.
 *
 * @param blocks how many blocks are copied
 * @param blockLength how many adjacent elements each has
 * @param localStride the distance between the starts of two blocks in the span
 * @param remoteStride the distance between the starts of two blocks at the target
 */
public record Strides(long blocks, long blockLength, long localStride, long remoteStride) {
    private static final long MOST_ELEMENTS = Long.MAX_VALUE / Long.BYTES;

    /**
     * Checks the shape.
     *
     * @throws IllegalArgumentException if a number is negative, blocks overlap, or their bytes cannot be counted in a
     *     long
     */
    public Strides {
        if (blocks < 0 || blockLength < 0 || localStride < blockLength || remoteStride < blockLength) {
            throw new IllegalArgumentException("cannot copy " + blocks + " blocks of " + blockLength
                    + " elements with strides " + localStride + " and " + remoteStride
                    + "; no number may be negative, and no stride shorter than a block");
        }
        long stride = Math.max(localStride, remoteStride);
        if (stride > MOST_ELEMENTS / Math.max(blocks, 1)) {
            throw new IllegalArgumentException(blocks + " blocks with a stride of " + stride + " fit in no memory");
        }
    }
}
