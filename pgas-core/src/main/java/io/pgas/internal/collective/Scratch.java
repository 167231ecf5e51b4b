package io.pgas.internal.collective;

import java.lang.foreign.MemorySegment;

/** Private memory that lasts from one collective to the next, and only grows. Its users bound it, at about a mebibyte. */
final class Scratch {
    long[] words = {};

    /** The same memory as {@link #words}. */
    MemorySegment segment = MemorySegment.ofArray(words);

    static int wordsFor(long bytes) {
        return (int) Math.ceilDiv(bytes, Long.BYTES);
    }

    /** Makes room for so many words, whose values are then arbitrary. */
    void reserve(int count) {
        if (count > words.length) {
            words = new long[Integer.highestOneBit(2 * count - 1)];
            segment = MemorySegment.ofArray(words);
        }
    }
}
