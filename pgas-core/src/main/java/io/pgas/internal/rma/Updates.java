package io.pgas.internal.rma;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import io.pgas.Reduction;
import io.pgas.internal.heap.WordOp;
import io.pgas.internal.memory.Memory;
import java.lang.foreign.MemorySegment;

/**
 * The arithmetic of an update: a {@link Reduction} on a type of element, numbered by adding the two. Values of every type travel as
 * the bits of a long.
 */
public final class Updates {
    private static final int LONG = 0;
    private static final int INT = 8;
    private static final int DOUBLE = 16;
    private static final int FLOAT = DOUBLE + INT;
    static final int NO_WORD_OP = -1;

    private static final int COUNT = 32;
    private static final int REDUCTION_BITS = 7;
    private static final Reduction[] REDUCTIONS = Reduction.values();

    private Updates() {}

    /** Returns an update's number, or refuses a reduction that the type lacks. */
    @SuppressWarnings("EnumOrdinal") // Reduction keeps its order.
    public static int of(Class<?> type, Reduction reduction) {
        if (type == byte.class) {
            throw new IllegalArgumentException("cannot combine bytes; pass a span of ints, longs, floats or doubles");
        }
        return check((type == long.class ? LONG : type == int.class ? INT : type == float.class ? FLOAT : DOUBLE)
                + reduction.ordinal());
    }

    static int check(int update) {
        if (update < 0 || update >= COUNT) {
            throw new IllegalArgumentException("unknown update " + update);
        }
        Reduction reduction = reduction(update);
        if (update >= DOUBLE
                && (reduction == Reduction.AND || reduction == Reduction.OR || reduction == Reduction.XOR)) {
            throw new IllegalArgumentException(reduction + " is for ints and longs, not floats or doubles");
        }
        return update;
    }

    static int bytes(int update) {
        return (update & INT) == 0 ? Long.BYTES : Integer.BYTES;
    }

    /** Returns the {@link WordOp} that does an update in one step, or {@link #NO_WORD_OP}. */
    static int wordOp(int update) {
        if (update >= DOUBLE) {
            return NO_WORD_OP;
        }
        return switch (reduction(update)) {
            case SUM -> width(update) + WordOp.ADD;
            case AND -> width(update) + WordOp.AND;
            case OR -> width(update) + WordOp.OR;
            case XOR -> width(update) + WordOp.XOR;
            case REPLACE -> width(update) + WordOp.SET;
            case PRODUCT, MIN, MAX -> NO_WORD_OP;
        };
    }

    /** Updates a word of a heap atomically, and returns its previous value. */
    static long apply(Memory memory, int update, long address, long operand) {
        int wordOp = wordOp(update);
        if (wordOp != NO_WORD_OP) {
            return WordOp.apply(memory, wordOp, address, operand, 0);
        }
        long found = WordOp.apply(memory, width(update) + WordOp.GET, address, 0, 0);
        long expected;
        do {
            expected = found;
            long next = combine(update, expected, operand);
            found = WordOp.apply(memory, width(update) + WordOp.COMPARE_AND_EXCHANGE, address, next, expected);
        } while (found != expected);
        return found;
    }

    static long read(int update, MemorySegment elements, long offset) {
        return (update & INT) == 0
                ? elements.get(JAVA_LONG_UNALIGNED, offset)
                : elements.get(JAVA_INT_UNALIGNED, offset);
    }

    static void write(int update, MemorySegment elements, long offset, long value) {
        if ((update & INT) == 0) {
            elements.set(JAVA_LONG_UNALIGNED, offset, value);
        } else {
            elements.set(JAVA_INT_UNALIGNED, offset, (int) value);
        }
    }

    /** Combines two values. Ints come sign-extended, so the arithmetic of longs is right in their low half. */
    public static long combine(int update, long value, long operand) {
        Reduction reduction = reduction(update);
        if (update >= FLOAT && reduction != Reduction.REPLACE) {
            // A double has over twice a float's digits, so rounding twice gives what float arithmetic does.
            return Float.floatToRawIntBits((float)
                    combineDoubles(reduction, Float.intBitsToFloat((int) value), Float.intBitsToFloat((int) operand)));
        }
        if (update >= DOUBLE && reduction != Reduction.REPLACE) {
            return Double.doubleToRawLongBits(
                    combineDoubles(reduction, Double.longBitsToDouble(value), Double.longBitsToDouble(operand)));
        }
        return switch (reduction) {
            case SUM -> value + operand;
            case PRODUCT -> value * operand;
            case MIN -> Math.min(value, operand);
            case MAX -> Math.max(value, operand);
            case AND -> value & operand;
            case OR -> value | operand;
            case XOR -> value ^ operand;
            case REPLACE -> operand;
        };
    }

    private static double combineDoubles(Reduction reduction, double value, double operand) {
        return switch (reduction) {
            case SUM -> value + operand;
            case PRODUCT -> value * operand;
            case MIN -> Math.min(value, operand);
            case MAX -> Math.max(value, operand);
            default -> throw new IllegalArgumentException(reduction + " is not arithmetic");
        };
    }

    static int width(int update) {
        return (update & INT) == 0 ? 0 : WordOp.INT;
    }

    private static Reduction reduction(int update) {
        return REDUCTIONS[update & REDUCTION_BITS];
    }
}
