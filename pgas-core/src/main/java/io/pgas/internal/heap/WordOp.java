package io.pgas.internal.heap;

import io.pgas.internal.memory.Memory;

/**
 * The atomic operations on a word, by their numbers on the wire. They are ints rather than an enum so that the compiler folds
 * the switch away at each caller.
 */
public final class WordOp {
    public static final int GET = 0;
    public static final int SET = 1;
    public static final int ADD = 2;
    public static final int AND = 3;
    public static final int OR = 4;
    public static final int XOR = 5;
    public static final int COMPARE_AND_EXCHANGE = 6;

    /** Added to an operation to make it work on an int. */
    public static final int INT = 8;

    private WordOp() {}

    static int bytes(int operation) {
        return (operation & INT) == 0 ? Long.BYTES : Integer.BYTES;
    }

    /** Applies an operation and returns the word's previous value. */
    public static long apply(Memory memory, int operation, long address, long value, long expected) {
        return switch (operation) {
            case GET -> memory.getLongVolatile(address);
            case SET -> memory.getAndSetLong(address, value);
            case ADD -> memory.getAndAddLong(address, value);
            case AND -> memory.getAndBitwiseAndLong(address, value);
            case OR -> memory.getAndBitwiseOrLong(address, value);
            case XOR -> memory.getAndBitwiseXorLong(address, value);
            case COMPARE_AND_EXCHANGE -> memory.compareAndExchangeLong(address, expected, value);
            default -> applyToInt(memory, operation - INT, address, (int) value, (int) expected);
        };
    }

    private static int applyToInt(Memory memory, int operation, long address, int value, int expected) {
        return switch (operation) {
            case GET -> memory.getIntVolatile(address);
            case SET -> memory.getAndSetInt(address, value);
            case ADD -> memory.getAndAddInt(address, value);
            case AND, OR, XOR -> getAndBitwiseInt(memory, operation, address, value);
            case COMPARE_AND_EXCHANGE -> memory.compareAndExchangeInt(address, expected, value);
            default -> throw new IllegalArgumentException("unknown word operation " + (operation + INT));
        };
    }

    private static int getAndBitwiseInt(Memory memory, int operation, long address, int mask) {
        while (true) {
            int previous = memory.getIntVolatile(address);
            int next = operation == AND ? previous & mask : operation == OR ? previous | mask : previous ^ mask;
            if (memory.compareAndExchangeInt(address, previous, next) == previous) {
                return previous;
            }
        }
    }
}
