package io.pgas.collections.internal.partition;

import io.pgas.internal.pool.Pool;

/**
 * The word by which a node or a bucket of a {@link Partition} names its successor.
 *
 * <pre>
 * to a node     top of its hash:27 | its address / 16:34 | state:1 | 0 | mark:1
 * to a bucket   its position:32    | zero:29             | state:1 | 1 | mark:1
 * to the end    zero:61                                  | state:1 | 0 | mark:1
 * </pre>
 *
 * <p>The two flags describe the word's owner. A marked node has been removed, and its word never changes again. A bucket's
 * word is all zero while it is unused, marked while one caller is linking it, and ready once it is in the list. The top bits
 * let a search stop before a node without reading it. A node's state is its colour, which is zero outside a {@link Recount}.
 */
final class Links {
    static final long MARK = 1;
    static final long READY = 4;
    static final long COLOUR = READY;
    static final long END = 0;

    private static final long BUCKET = 2;
    private static final int FLAG_BITS = 3;
    private static final int ALIGNMENT_BITS = Integer.numberOfTrailingZeros(Pool.BLOCK_ALIGNMENT);
    private static final long PREFIX = -1L << (Pool.ADDRESS_BITS - ALIGNMENT_BITS + FLAG_BITS);
    private static final long POSITION = -1L << Integer.SIZE;

    private Links() {}

    static long toNode(long node, long hash) {
        return (hash & PREFIX) | (node >>> ALIGNMENT_BITS << FLAG_BITS);
    }

    /** A bucket's position is the least hash that it holds. */
    static long toBucket(long position) {
        return position | BUCKET;
    }

    /** Returns a word without its owner's flags. */
    static long target(long word) {
        return word & ~(MARK | READY);
    }

    /** Returns an unmarked word of the same owner that leads to {@code target}. */
    static long redirect(long word, long target) {
        return (word & READY) | target;
    }

    static boolean isMarked(long word) {
        return (word & MARK) != 0;
    }

    /** Returns the colour of the node whose word this is: 0 or {@link #COLOUR}. */
    static long colour(long word) {
        return word & COLOUR;
    }

    static boolean isReady(long word) {
        return (word & READY) != 0;
    }

    static boolean leadsToBucket(long word) {
        return (word & BUCKET) != 0;
    }

    /** Returns a bucket's position, or a number that the node's hash is not below. */
    static long lowerBound(long word) {
        return word & (leadsToBucket(word) ? POSITION : PREFIX);
    }

    /** Tells whether the node to which a word leads may have that hash. */
    static boolean mayHaveHash(long word, long hash) {
        return ((word ^ hash) & PREFIX) == 0;
    }

    static long node(long word) {
        return (word & ~PREFIX) >>> FLAG_BITS << ALIGNMENT_BITS;
    }
}
