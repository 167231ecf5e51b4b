package io.pgas;

import io.pgas.internal.rma.AbstractTransfers;
import java.lang.foreign.MemorySegment;

/**
 * The one-sided operations that return nothing, and so look the same whether or not they block. Through
 * {@link GlobalMemory} each is complete when it returns; through {@link NonBlocking} it is complete at the next flush.
 *
 * <h2 id="rules">Ordering and failure</h2>
 *
 * <p>The operations that one thread starts on one rank are applied in that order, blocking or not. A source may be
 * reused as soon as the call returns. The whole remote range is checked first, so an {@link InvalidPointerException}
 * means that nothing was changed, unless the segment was detached midway. Copies are not atomic: they may see, and
 * others may see, part of a write. If the target is lost meanwhile, part of a copy or of an array's accumulation may
 * have been done. A read-only destination is an {@link IllegalArgumentException}; the other failures are those of
 * {@link GlobalMemory}.
 */
public sealed interface Transfers permits GlobalMemory, NonBlocking, AbstractTransfers {
    /** Fills {@code into} with the bytes at {@code pointer}. A {@linkplain Transfers##rules transfer}, not atomic. */
    void get(GlobalPtr pointer, MemorySegment into);

    /**
     * Fills {@code into} with the elements at {@code pointer}. A {@linkplain Transfers##rules transfer}, not atomic.
     */
    default void get(GlobalPtr pointer, Span into) {
        get(pointer, into.segment());
    }

    /**
     * Fills {@code into} with the elements at {@code pointer}. A {@linkplain Transfers##rules transfer}, not atomic.
     */
    default void get(GlobalPtr pointer, byte[] into) {
        get(pointer, MemorySegment.ofArray(into));
    }

    /**
     * Fills {@code into} with the elements at {@code pointer}. A {@linkplain Transfers##rules transfer}, not atomic.
     */
    default void get(GlobalPtr pointer, int[] into) {
        get(pointer, MemorySegment.ofArray(into));
    }

    /**
     * Fills {@code into} with the elements at {@code pointer}. A {@linkplain Transfers##rules transfer}, not atomic.
     */
    default void get(GlobalPtr pointer, long[] into) {
        get(pointer, MemorySegment.ofArray(into));
    }

    /**
     * Fills {@code into} with the elements at {@code pointer}. A {@linkplain Transfers##rules transfer}, not atomic.
     */
    default void get(GlobalPtr pointer, float[] into) {
        get(pointer, MemorySegment.ofArray(into));
    }

    /**
     * Fills {@code into} with the elements at {@code pointer}. A {@linkplain Transfers##rules transfer}, not atomic.
     */
    default void get(GlobalPtr pointer, double[] into) {
        get(pointer, MemorySegment.ofArray(into));
    }

    /**
     * Copies evenly spaced blocks from {@code pointer}, leaving the gaps in {@code into} alone. A
     * {@linkplain Transfers##rules transfer}, not atomic.
     *
     * @throws IllegalArgumentException if the blocks reach beyond the span
     */
    void get(GlobalPtr pointer, Span into, Strides strides);

    /** Copies all of {@code from} to {@code pointer}. A {@linkplain Transfers##rules transfer}, not atomic. */
    void put(GlobalPtr pointer, MemorySegment from);

    /** Copies all of {@code from} to {@code pointer}. A {@linkplain Transfers##rules transfer}, not atomic. */
    default void put(GlobalPtr pointer, Span from) {
        put(pointer, from.segment());
    }

    /** Copies all of {@code from} to {@code pointer}. A {@linkplain Transfers##rules transfer}, not atomic. */
    default void put(GlobalPtr pointer, byte[] from) {
        put(pointer, MemorySegment.ofArray(from));
    }

    /** Copies all of {@code from} to {@code pointer}. A {@linkplain Transfers##rules transfer}, not atomic. */
    default void put(GlobalPtr pointer, int[] from) {
        put(pointer, MemorySegment.ofArray(from));
    }

    /** Copies all of {@code from} to {@code pointer}. A {@linkplain Transfers##rules transfer}, not atomic. */
    default void put(GlobalPtr pointer, long[] from) {
        put(pointer, MemorySegment.ofArray(from));
    }

    /** Copies all of {@code from} to {@code pointer}. A {@linkplain Transfers##rules transfer}, not atomic. */
    default void put(GlobalPtr pointer, float[] from) {
        put(pointer, MemorySegment.ofArray(from));
    }

    /** Copies all of {@code from} to {@code pointer}. A {@linkplain Transfers##rules transfer}, not atomic. */
    default void put(GlobalPtr pointer, double[] from) {
        put(pointer, MemorySegment.ofArray(from));
    }

    /**
     * Copies evenly spaced blocks to {@code pointer}, leaving the gaps there alone. A {@linkplain Transfers##rules
     * transfer}, not atomic.
     *
     * @throws IllegalArgumentException if the blocks reach beyond the span
     */
    void put(GlobalPtr pointer, Span from, Strides strides);

    /** Writes a long atomically. A {@linkplain Transfers##rules transfer}. */
    void putLong(GlobalPtr pointer, long value);

    /** Writes an int atomically. A {@linkplain Transfers##rules transfer}. */
    void putInt(GlobalPtr pointer, int value);

    /** Writes a float atomically. A {@linkplain Transfers##rules transfer}. */
    default void putFloat(GlobalPtr pointer, float value) {
        putInt(pointer, Float.floatToRawIntBits(value));
    }

    /** Writes a double atomically. A {@linkplain Transfers##rules transfer}. */
    default void putDouble(GlobalPtr pointer, double value) {
        putLong(pointer, Double.doubleToRawLongBits(value));
    }

    /** Combines {@code operand} into a long atomically. A {@linkplain Transfers##rules transfer}. */
    void accumulateLong(GlobalPtr pointer, Reduction reduction, long operand);

    /** Combines {@code operand} into an int atomically. A {@linkplain Transfers##rules transfer}. */
    void accumulateInt(GlobalPtr pointer, Reduction reduction, int operand);

    /**
     * Combines {@code operand} into a float atomically. A {@linkplain Transfers##rules transfer}.
     *
     * @throws IllegalArgumentException if the reduction is bitwise
     */
    void accumulateFloat(GlobalPtr pointer, Reduction reduction, float operand);

    /**
     * Combines {@code operand} into a double atomically. A {@linkplain Transfers##rules transfer}.
     *
     * @throws IllegalArgumentException if the reduction is bitwise
     */
    void accumulateDouble(GlobalPtr pointer, Reduction reduction, double operand);

    /**
     * Combines each operand into the element of the same type and index at {@code pointer}, which must be aligned to
     * that type. Each element changes atomically, also with respect to word operations; the whole does not.
     *
     * @throws IllegalArgumentException if the elements are bytes, or are floats or doubles and the reduction is bitwise
     */
    void accumulate(GlobalPtr pointer, Reduction reduction, Span operands);

    /** Accumulates a whole array, as {@link #accumulate(GlobalPtr, Reduction, Span)} does. */
    default void accumulate(GlobalPtr pointer, Reduction reduction, int[] operands) {
        accumulate(pointer, reduction, Span.of(operands));
    }

    /** Accumulates a whole array, as {@link #accumulate(GlobalPtr, Reduction, Span)} does. */
    default void accumulate(GlobalPtr pointer, Reduction reduction, long[] operands) {
        accumulate(pointer, reduction, Span.of(operands));
    }

    /** Accumulates a whole array, as {@link #accumulate(GlobalPtr, Reduction, Span)} does. */
    default void accumulate(GlobalPtr pointer, Reduction reduction, float[] operands) {
        accumulate(pointer, reduction, Span.of(operands));
    }

    /** Accumulates a whole array, as {@link #accumulate(GlobalPtr, Reduction, Span)} does. */
    default void accumulate(GlobalPtr pointer, Reduction reduction, double[] operands) {
        accumulate(pointer, reduction, Span.of(operands));
    }

    /**
     * Accumulates, and fills {@code previous} with the value that each element had just before. The two spans may be
     * the same, but must not overlap otherwise.
     *
     * @throws IllegalArgumentException as {@link #accumulate(GlobalPtr, Reduction, Span)}, or if the spans differ in
     *     type or length
     */
    void getAndAccumulate(GlobalPtr pointer, Reduction reduction, Span operands, Span previous);

    /**
     * Combines {@code operand} into a long atomically, then wakes whoever is in a {@code waitUntil} on that long. A
     * {@linkplain Transfers##rules transfer}.
     */
    void signal(GlobalPtr signal, Reduction reduction, long operand);

    /**
     * Copies {@code from} to {@code pointer}, then does a {@link #signal}. Whoever sees the signal sees all the data.
     * If either pointer is invalid, neither is written.
     *
     * @throws IllegalArgumentException if the data and the signal lie on different ranks
     */
    void putSignal(GlobalPtr pointer, Span from, GlobalPtr signal, Reduction reduction, long operand);
}
