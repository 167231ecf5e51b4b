package io.pgas.internal.heap;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * Copies between a heap and an array, and touches no cache line beyond a range of 32 to 1,024 bytes.
 *
 * <p>With AVX-512 the JVM copies the last bytes of a range as one whole vector under a mask. The processor fetches the lines under the
 * mask's unset bits too, which costs a further cache miss for the block next door. So a short range goes as whole vectors, and its
 * last bytes as words, which may overlap those.
 */
final class ArrayCopies {
    static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());
    private static final int VECTOR_BYTES = 32;

    /** Beyond this, one more line hardly counts. */
    private static final int SHORT_BYTES = 1024;

    private ArrayCopies() {}

    static void read(MemorySegment from, long address, byte[] into, int offset, int length) {
        int bulk = bulkBytes(length);
        // From the end, so that a range that is out of bounds there changes nothing.
        for (int end = length; end > bulk; end -= Long.BYTES) {
            WORDS.set(into, offset + end - Long.BYTES, from.get(JAVA_LONG_UNALIGNED, address + end - Long.BYTES));
        }
        MemorySegment.copy(from, JAVA_BYTE, address, into, offset, bulk);
    }

    static void write(byte[] from, int offset, MemorySegment into, long address, int length) {
        int bulk = bulkBytes(length);
        for (int end = length; end > bulk; end -= Long.BYTES) {
            into.set(
                    JAVA_LONG_UNALIGNED, address + end - Long.BYTES, (long) WORDS.get(from, offset + end - Long.BYTES));
        }
        MemorySegment.copy(from, offset, into, JAVA_BYTE, address, bulk);
    }

    /** Returns how many of the first bytes the JVM copies. */
    private static int bulkBytes(int length) {
        return length < VECTOR_BYTES || length > SHORT_BYTES ? length : length & -VECTOR_BYTES;
    }
}
