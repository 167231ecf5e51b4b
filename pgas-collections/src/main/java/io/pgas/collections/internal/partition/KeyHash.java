package io.pgas.collections.internal.partition;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * A seeded 64-bit hash of bytes: one folded 128-bit product for every 16 bytes, and one to finish. Both factors depend on
 * the seed, so keys cannot be chosen to collide without knowing it. It is not cryptographic. Stored maps depend on every bit.
 */
public final class KeyHash {
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

    // The fractional bits of the golden ratio, of pi and of the square root of three.
    private static final long GOLDEN = 0x9E3779B97F4A7C15L;
    private static final long PI = 0x243F6A8885A308D3L;
    private static final long ROOT_THREE = 0xBB67AE8584CAA73BL;

    private KeyHash() {}

    public static long of(long seed, byte[] bytes) {
        int length = bytes.length;
        long salt = seed * GOLDEN + PI;
        long state = seed ^ ROOT_THREE;
        int offset = 0;
        for (; length - offset > 2 * Long.BYTES; offset += 2 * Long.BYTES) {
            state = fold(word(bytes, offset) ^ salt, word(bytes, offset + Long.BYTES) ^ state);
        }
        // The last two words may overlap each other or bytes that are already counted.
        long first = 0;
        long last = 0;
        if (length >= Long.BYTES) {
            first = word(bytes, Math.min(offset, length - Long.BYTES));
            last = word(bytes, length - Long.BYTES);
        } else if (length >= Integer.BYTES) {
            first = (int) INTS.get(bytes, 0);
            last = (int) INTS.get(bytes, length - Integer.BYTES);
        } else if (length > 0) {
            first = (bytes[0] & 0xFFL) << 16 | (bytes[length / 2] & 0xFFL) << 8 | (bytes[length - 1] & 0xFF);
        }
        return fold(fold(first ^ salt, last ^ state) ^ PI, GOLDEN + 2L * length);
    }

    /** Reads eight bytes in the order in which a heap stores a word. */
    static long word(byte[] bytes, int offset) {
        return (long) LONGS.get(bytes, offset);
    }

    private static long fold(long left, long right) {
        return (left * right) ^ Math.unsignedMultiplyHigh(left, right);
    }
}
