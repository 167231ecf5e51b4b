package io.pgas.collections.internal.chain;

import io.pgas.PgasException;
import io.pgas.internal.route.PartialWork;

/** How much one trip carries. */
public final class Batches {
    /** The most nodes that one step handles, which bounds the time that it takes from an owner's progress thread. */
    public static final int MAX_ELEMENTS = 1024;

    /** A batch closes with the element that takes it to this size. */
    static final int FULL_BYTES = 256 << 10;

    private Batches() {}

    public static boolean isFull(int elements, long bytes) {
        return elements >= MAX_ELEMENTS || bytes >= FULL_BYTES;
    }

    /** Returns the failure of a bulk addition, which is not safe to repeat once any element has gone in. */
    public static PgasException failureAfter(int added, int total, PgasException failure) {
        return added == 0
                ? failure
                : PartialWork.after("the first " + added + " of " + total + " elements had been added", failure);
    }
}
