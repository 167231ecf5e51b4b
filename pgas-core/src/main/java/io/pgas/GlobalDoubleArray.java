package io.pgas;

import java.lang.foreign.ValueLayout;

/** A {@link GlobalArray} of doubles. Each operation on an element is atomic. */
public final class GlobalDoubleArray extends GlobalArray {
    private GlobalDoubleArray(Communicator ranks, ArrayShape shape) {
        super(ranks, ValueLayout.JAVA_DOUBLE, shape);
    }

    /** {@linkplain GlobalArray##creating Creates} an array of one dimension. */
    public static GlobalDoubleArray create(Communicator ranks, long length) {
        return create(ranks, ArrayShape.of(length));
    }

    /** {@linkplain GlobalArray##creating Creates} an array of any shape. */
    public static GlobalDoubleArray create(Communicator ranks, ArrayShape shape) {
        return new GlobalDoubleArray(ranks, shape);
    }

    /** Reads an element. */
    public double get(long index) {
        return Double.longBitsToDouble(elements.get(index));
    }

    /** Writes an element. */
    public void set(long index, double value) {
        getAndAccumulate(index, Reduction.REPLACE, value);
    }

    /** Adds to an element, and returns its previous value. */
    public double getAndAdd(long index, double delta) {
        return getAndAccumulate(index, Reduction.SUM, delta);
    }

    /** Combines {@code operand} into an element, and returns its previous value. */
    public double getAndAccumulate(long index, Reduction reduction, double operand) {
        return Double.longBitsToDouble(
                elements.getAndAccumulate(index, reduction, Double.doubleToRawLongBits(operand)));
    }

    /** Replaces an element if it has the bits of {@code expected}, and tells whether it did. */
    public boolean compareAndSet(long index, double expected, double value) {
        return elements.compareAndSet(index, Double.doubleToRawLongBits(expected), Double.doubleToRawLongBits(value));
    }
}
