package io.pgas;

import java.lang.foreign.ValueLayout;

/** A {@link GlobalArray} of longs. Each operation on an element is atomic. */
public final class GlobalLongArray extends GlobalArray {
    private GlobalLongArray(Communicator ranks, ArrayShape shape) {
        super(ranks, ValueLayout.JAVA_LONG, shape);
    }

    /** {@linkplain GlobalArray##creating Creates} an array of one dimension. */
    public static GlobalLongArray create(Communicator ranks, long length) {
        return create(ranks, ArrayShape.of(length));
    }

    /** {@linkplain GlobalArray##creating Creates} an array of any shape. */
    public static GlobalLongArray create(Communicator ranks, ArrayShape shape) {
        return new GlobalLongArray(ranks, shape);
    }

    /** Reads an element. */
    public long get(long index) {
        return elements.get(index);
    }

    /** Writes an element. */
    public void set(long index, long value) {
        getAndAccumulate(index, Reduction.REPLACE, value);
    }

    /** Adds to an element, and returns its previous value. */
    public long getAndAdd(long index, long delta) {
        return getAndAccumulate(index, Reduction.SUM, delta);
    }

    /** Combines {@code operand} into an element, and returns its previous value. */
    public long getAndAccumulate(long index, Reduction reduction, long operand) {
        return elements.getAndAccumulate(index, reduction, operand);
    }

    /** Replaces an element if it equals {@code expected}, and tells whether it did. */
    public boolean compareAndSet(long index, long expected, long value) {
        return elements.compareAndSet(index, expected, value);
    }
}
