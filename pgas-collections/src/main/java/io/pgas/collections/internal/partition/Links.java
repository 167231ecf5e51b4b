package io.pgas.collections.internal.partition;

import io.pgas.internal.pool.Pool;

/**
 * The word by which a node or a bucket of a {@link Partition} names its successor.
 *
 * <pre>
 * to a node     top of its hash:27 | its address / 16:34 | state:1 | 0 | mark:1
 * to a bucket   its position:32    | its chunk's tag:29  | state:1 | 1 | mark:1
 * to the end    zero:61                                  | state:1 | 0 | mark:1
 * </pre>
 *
 * <p>The top bits let a search stop before a node without reading it. The state and the mark describe the word's owner, not its
 * successor. A marked node has been removed, and its word never changes again. A node's state is its <i>colour</i>, a bit that
 * only a {@link Recount} sets, to tell the entries that it has counted from the others. A bucket goes through these in order:
 *
 * <pre>
 *           state  mark
 * unused      0     0    the whole word is zero; only bucket zero, which heads the list, is used so
 * linking     0     1    may or may not be in the list yet
 * ready       1     0    is in the list, so a search may start there
 * removed     1     1    never changes again
 * </pre>
 */
final class Links {
    static final long MARK = 1;
    static final long READY = 4;
    static final long COLOUR = READY;
    static final long END = 0;
    static final int FLAG_BITS = 3;

    private static final long BUCKET = 2;
    private static final int ALIGNMENT_BITS = Integer.numberOfTrailingZeros(Pool.BLOCK_ALIGNMENT);
    private static final long PREFIX = -1L << (Pool.ADDRESS_BITS - ALIGNMENT_BITS + FLAG_BITS);
    private static final long POSITION = -1L << Integer.SIZE;

    private Links() {}

    static long toNode(long node, long hash) {
        return (hash & PREFIX) | (node >>> ALIGNMENT_BITS << FLAG_BITS);
    }

    static long toBucket(long position, long tag) {
        return position | tag << FLAG_BITS | BUCKET;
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

    static boolean isLinking(long bucket) {
        return (bucket & (READY | MARK)) == MARK;
    }

    static boolean isReady(long bucket) {
        return (bucket & (READY | MARK)) == READY;
    }

    static boolean leadsToBucket(long word) {
        return (word & BUCKET) != 0;
    }

    /** Tells whether a word leads to the end, or to something that is known to lie after {@code hash}. */
    static boolean leadsBeyond(long word, long hash) {
        return Long.compareUnsigned(word & (leadsToBucket(word) ? POSITION : PREFIX), hash) > 0 || target(word) == END;
    }

    /** Returns the position of the bucket to which a word leads. */
    static long position(long word) {
        return word & POSITION;
    }

    /** Tells whether the node to which a word leads may have that hash. */
    static boolean mayHaveHash(long word, long hash) {
        return ((word ^ hash) & PREFIX) == 0;
    }

    static long node(long word) {
        return (word & ~PREFIX) >>> FLAG_BITS << ALIGNMENT_BITS;
    }
}
