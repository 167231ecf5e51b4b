package io.pgas;

import java.lang.foreign.ValueLayout;

/** A {@link GlobalArray} of floats. Each operation on an element is atomic. */
public final class GlobalFloatArray extends GlobalArray {
    private GlobalFloatArray(Communicator ranks, ArrayShape shape) {
        super(ranks, ValueLayout.JAVA_FLOAT, shape);
    }

    /** {@linkplain GlobalArray##creating Creates} an array of one dimension. */
    public static GlobalFloatArray create(Communicator ranks, long length) {
        return create(ranks, ArrayShape.of(length));
    }

    /** {@linkplain GlobalArray##creating Creates} an array of any shape. */
    public static GlobalFloatArray create(Communicator ranks, ArrayShape shape) {
        return new GlobalFloatArray(ranks, shape);
    }

    /** Reads an element. */
    public float get(long index) {
        return Float.intBitsToFloat((int) elements.get(index));
    }

    /** Writes an element. */
    public void set(long index, float value) {
        getAndAccumulate(index, Reduction.REPLACE, value);
    }

    /** Adds to an element, and returns its previous value. */
    public float getAndAdd(long index, float delta) {
        return getAndAccumulate(index, Reduction.SUM, delta);
    }

    /** Combines {@code operand} into an element, and returns its previous value. */
    public float getAndAccumulate(long index, Reduction reduction, float operand) {
        return Float.intBitsToFloat(
                (int) elements.getAndAccumulate(index, reduction, Float.floatToRawIntBits(operand)));
    }

    /** Replaces an element if it has the bits of {@code expected}, and tells whether it did. */
    public boolean compareAndSet(long index, float expected, float value) {
        return elements.compareAndSet(index, Float.floatToRawIntBits(expected), Float.floatToRawIntBits(value));
    }
}
