package io.pgas;

import io.pgas.internal.heap.PointerLayout;

/**
 * The address of a byte in a segment of any rank. It is one word, so it can be stored in global memory and swapped by a
 * CAS, and it means the same on every rank. Any bits make a pointer; they are checked when it is used. The methods here
 * only compute: they read no memory and involve no rank. A pointer is good in its own cluster, for as long as its
 * segment is attached.
 *
 * @param bits the word itself; zero is null, and the low three bits of an 8-aligned pointer are free for marks. The
 *     meaning of the others is not specified.
 */
public record GlobalPtr(long bits) {
    /** The pointer to nothing, which zeroed memory holds. */
    public static final GlobalPtr NULL = new GlobalPtr(0);

    private static final int MARKS = 7;

    /** Returns the rank whose heap this points into; 0 for null. */
    public int rank() {
        return PointerLayout.rank(bits);
    }

    /**
     * Returns the pointer {@code bytes} further on, or back if negative. The result never names another segment: if it
     * lies outside this one, every access through it is refused.
     */
    public GlobalPtr plus(long bytes) {
        return new GlobalPtr(PointerLayout.plus(bits, bytes));
    }

    /** Tells whether this is {@link #NULL}. A marked null is not; ask {@link #unmarked()} instead. */
    public boolean isNull() {
        return bits == 0;
    }

    /** Returns the low three bits. */
    public int mark() {
        return (int) bits & MARKS;
    }

    /**
     * Returns this pointer with its low three bits replaced.
     *
     * @throws IllegalArgumentException unless {@code mark} is from 0 to 7
     */
    public GlobalPtr withMark(int mark) {
        if ((mark & ~MARKS) != 0) {
            throw new IllegalArgumentException("a mark is from 0 to 7, not " + mark);
        }
        return new GlobalPtr((bits & ~MARKS) | mark);
    }

    /** Returns this pointer with its low three bits clear, as an access needs it. */
    public GlobalPtr unmarked() {
        return withMark(0);
    }

    /** Describes where this points, for people. */
    @Override
    public String toString() {
        return PointerLayout.describe(bits);
    }
}
