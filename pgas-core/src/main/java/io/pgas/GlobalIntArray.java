package io.pgas;

import java.lang.foreign.ValueLayout;

/** A {@link GlobalArray} of ints. Each operation on an element is atomic. */
public final class GlobalIntArray extends GlobalArray {
    private GlobalIntArray(Communicator ranks, ArrayShape shape) {
        super(ranks, ValueLayout.JAVA_INT, shape);
    }

    /** {@linkplain GlobalArray##creating Creates} an array of one dimension. */
    public static GlobalIntArray create(Communicator ranks, long length) {
        return create(ranks, ArrayShape.of(length));
    }

    /** {@linkplain GlobalArray##creating Creates} an array of any shape. */
    public static GlobalIntArray create(Communicator ranks, ArrayShape shape) {
        return new GlobalIntArray(ranks, shape);
    }

    /** Reads an element. */
    public int get(long index) {
        return (int) elements.get(index);
    }

    /** Writes an element. */
    public void set(long index, int value) {
        getAndAccumulate(index, Reduction.REPLACE, value);
    }

    /** Adds to an element, and returns its previous value. */
    public int getAndAdd(long index, int delta) {
        return getAndAccumulate(index, Reduction.SUM, delta);
    }

    /** Combines {@code operand} into an element, and returns its previous value. */
    public int getAndAccumulate(long index, Reduction reduction, int operand) {
        return (int) elements.getAndAccumulate(index, reduction, operand);
    }

    /** Replaces an element if it equals {@code expected}, and tells whether it did. */
    public boolean compareAndSet(long index, int expected, int value) {
        return elements.compareAndSet(index, expected, value);
    }
}
