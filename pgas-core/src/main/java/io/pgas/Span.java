package io.pgas;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import java.util.Objects;
import java.util.Set;

/**
 * A run of bytes, ints, longs, floats or doubles in this process: the local side of a transfer or a collective. It is a view,
 * and copies nothing. {@code Span.of(row).slice(1, 10)} is ten elements of an array, starting at index 1. The view is
 * immutable and may be shared; the elements are as thread-safe as the array or segment. No method blocks.
 */
public final class Span {
    private static final Set<Class<?>> ELEMENT_TYPES =
            Set.of(byte.class, int.class, long.class, float.class, double.class);

    private final MemorySegment segment;
    private final ValueLayout element;

    private Span(MemorySegment segment, ValueLayout element) {
        this.segment = segment;
        this.element = element;
    }

    /** Views a whole array. */
    public static Span of(byte[] array) {
        return new Span(MemorySegment.ofArray(array), JAVA_BYTE);
    }

    /** Views a whole array. */
    public static Span of(int[] array) {
        return new Span(MemorySegment.ofArray(array), JAVA_INT);
    }

    /** Views a whole array. */
    public static Span of(long[] array) {
        return new Span(MemorySegment.ofArray(array), JAVA_LONG);
    }

    /** Views a whole array. */
    public static Span of(float[] array) {
        return new Span(MemorySegment.ofArray(array), JAVA_FLOAT);
    }

    /** Views a whole array. */
    public static Span of(double[] array) {
        return new Span(MemorySegment.ofArray(array), JAVA_DOUBLE);
    }

    /** Views local memory as bytes. */
    public static Span of(MemorySegment segment) {
        return new Span(Objects.requireNonNull(segment, "segment"), JAVA_BYTE);
    }

    /**
     * Views local memory as elements, which need not be aligned.
     *
     * @throws IllegalArgumentException unless {@code element} is a byte, an int, a long, a float or a double in native order,
     *     and the segment holds a whole number of them
     */
    public static Span of(MemorySegment segment, ValueLayout element) {
        if (!ELEMENT_TYPES.contains(element.carrier()) || element.order() != ByteOrder.nativeOrder()) {
            throw new IllegalArgumentException(
                    "a span's elements are bytes, ints, longs, floats or doubles in native order, not " + element);
        }
        if (segment.byteSize() % element.byteSize() != 0) {
            throw new IllegalArgumentException(
                    segment.byteSize() + " bytes are not a whole number of " + element.carrier() + "s");
        }
        return new Span(segment, element);
    }

    /**
     * Returns the {@code length} elements that start at {@code index}.
     *
     * @throws IndexOutOfBoundsException unless they all lie in this span
     */
    public Span slice(long index, long length) {
        Objects.checkFromIndexSize(index, length, length());
        return new Span(segment.asSlice(index * element.byteSize(), length * element.byteSize()), element);
    }

    /** Returns the number of elements. */
    public long length() {
        return segment.byteSize() / element.byteSize();
    }

    /** Returns the layout of one element. */
    public ValueLayout element() {
        return element;
    }

    /** Returns the memory that this views. */
    public MemorySegment segment() {
        return segment;
    }

    /** Gives the type and the length, for people. */
    @Override
    public String toString() {
        return element.carrier() + "[" + length() + "]";
    }
}
