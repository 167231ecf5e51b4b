package io.pgas.internal.collective;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import io.pgas.Reduction;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.rma.Updates;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.Map;

/**
 * The arithmetic of the reduction under way. Elements pass through two arrays that fit the first-level cache, so that the speed of
 * {@link ArrayLoops} depends neither on the kind of segment nor on its alignment.
 */
final class Combiner {
    private static final int CHUNK_BYTES = 4 << 10;

    /** Combines what arrives from lower ranks into a target. */
    final Channel.Sink fromLower =
            (memory, address, target, offset, bytes) -> combineArrival(memory, address, target, offset, bytes, true);

    /** The same for what arrives from higher ranks. */
    final Channel.Sink fromHigher =
            (memory, address, target, offset, bytes) -> combineArrival(memory, address, target, offset, bytes, false);

    private record Operands(Object lowerArray, MemorySegment lower, Object higherArray, MemorySegment higher) {}

    private final Map<Class<?>, Operands> byType = new HashMap<>();
    private Class<?> type = long.class;
    private Reduction reduction = Reduction.SUM;

    /** Chooses the arithmetic, or refuses a reduction that the type lacks. */
    void select(Class<?> elementType, Reduction chosen) {
        Updates.of(elementType, chosen);
        type = elementType;
        reduction = chosen;
    }

    /** Replaces each element of {@code higher} by the combination of the one in {@code lower} with it. */
    void combine(MemorySegment lower, long lowerStart, MemorySegment higher, long higherStart, long bytes) {
        Operands operands = operands();
        for (long done = 0; done < bytes; done += CHUNK_BYTES) {
            int chunk = (int) Math.min(CHUNK_BYTES, bytes - done);
            MemorySegment.copy(lower, lowerStart + done, operands.lower, 0, chunk);
            MemorySegment.copy(higher, higherStart + done, operands.higher, 0, chunk);
            combineChunk(operands, chunk);
            MemorySegment.copy(operands.higher, 0, higher, higherStart + done, chunk);
        }
    }

    /** Fills a target with the value that changes nothing that it is combined with, or with zero if there is none. */
    void fillWithIdentity(MemorySegment target) {
        double real = switch (reduction) {
            case PRODUCT -> 1;
            case MIN -> Double.POSITIVE_INFINITY;
            case MAX -> Double.NEGATIVE_INFINITY;
            case AND -> -1;
            case SUM, OR, XOR, REPLACE -> 0;
        };
        // A cast turns an infinity into the type's greatest or least value.
        for (long offset = 0; offset < target.byteSize(); offset += elementBytes()) {
            if (type == int.class) {
                target.set(JAVA_INT_UNALIGNED, offset, (int) real);
            } else if (type == long.class) {
                target.set(JAVA_LONG_UNALIGNED, offset, (long) real);
            } else if (type == float.class) {
                target.set(JAVA_FLOAT_UNALIGNED, offset, (float) real);
            } else {
                target.set(JAVA_DOUBLE_UNALIGNED, offset, real);
            }
        }
    }

    int elementBytes() {
        return type == int.class || type == float.class ? Integer.BYTES : Long.BYTES;
    }

    private void combineArrival(
            Memory memory, long address, MemorySegment target, long offset, int bytes, boolean isLower) {
        Operands operands = operands();
        for (int done = 0; done < bytes; done += CHUNK_BYTES) {
            int chunk = Math.min(CHUNK_BYTES, bytes - done);
            memory.read(address + done, isLower ? operands.lower : operands.higher, 0, chunk);
            MemorySegment.copy(target, offset + done, isLower ? operands.higher : operands.lower, 0, chunk);
            combineChunk(operands, chunk);
            MemorySegment.copy(operands.higher, 0, target, offset + done, chunk);
        }
    }

    private void combineChunk(Operands operands, int bytes) {
        int count = bytes / elementBytes();
        switch (operands.lowerArray) {
            case int[] lower -> ArrayLoops.combine(reduction, lower, (int[]) operands.higherArray, count);
            case long[] lower -> ArrayLoops.combine(reduction, lower, (long[]) operands.higherArray, count);
            case float[] lower -> ArrayLoops.combine(reduction, lower, (float[]) operands.higherArray, count);
            default ->
                ArrayLoops.combine(reduction, (double[]) operands.lowerArray, (double[]) operands.higherArray, count);
        }
    }

    private Operands operands() {
        return byType.computeIfAbsent(type, Combiner::allocate);
    }

    private static Operands allocate(Class<?> type) {
        MemorySegment lower = chunkOf(type);
        MemorySegment higher = chunkOf(type);
        return new Operands(
                lower.heapBase().orElseThrow(), lower, higher.heapBase().orElseThrow(), higher);
    }

    private static MemorySegment chunkOf(Class<?> type) {
        if (type == int.class) {
            return MemorySegment.ofArray(new int[CHUNK_BYTES / Integer.BYTES]);
        }
        if (type == long.class) {
            return MemorySegment.ofArray(new long[CHUNK_BYTES / Long.BYTES]);
        }
        return type == float.class
                ? MemorySegment.ofArray(new float[CHUNK_BYTES / Float.BYTES])
                : MemorySegment.ofArray(new double[CHUNK_BYTES / Double.BYTES]);
    }
}
