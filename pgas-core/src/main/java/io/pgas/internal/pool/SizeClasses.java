package io.pgas.internal.pool;

/** Block sizes: every multiple of 16 up to 256 bytes, then eight to each doubling, up to 64 MiB. */
final class SizeClasses {
    private static final int STEP_BITS = 3;
    private static final int SMALLEST_SHIFT = 4;

    static final int LARGEST = of(Pool.MAX_BLOCK_BYTES);

    private SizeClasses() {}

    /** Returns the smallest class that holds {@code bytes}, which is positive. */
    static int of(int bytes) {
        int last = bytes - 1;
        int shift = Math.max(SMALLEST_SHIFT, Integer.SIZE - 1 - Integer.numberOfLeadingZeros(last) - STEP_BITS);
        return ((shift - SMALLEST_SHIFT) << STEP_BITS) + (last >>> shift);
    }

    static int bytes(int sizeClass) {
        int doublings = Math.max(0, (sizeClass >>> STEP_BITS) - 1);
        return (sizeClass - (doublings << STEP_BITS) + 1) << (SMALLEST_SHIFT + doublings);
    }
}
