package io.pgas.internal.heap;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.MemorySegment;

/**
 * Copies between a heap and an array, and touches no cache line beyond a range of 32 to 1,024 bytes.
 *
 * <p>With AVX-512 the JVM copies the last bytes of a range as one whole vector under a mask. The processor fetches the lines under the
 * mask's unset bits too, which costs a further cache miss for the block next door. So a short range goes as two copies of whole vectors,
 * which overlap.
 */
final class ArrayCopies {
    private static final int VECTOR_BYTES = 32;

    /** Beyond this, one more line hardly counts. */
    private static final int SHORT_BYTES = 1024;

    private ArrayCopies() {}

    static void read(MemorySegment from, long address, byte[] into, int offset, int length) {
        int last = lastVector(length);
        if (last > 0) {
            // This one first, so that a range that is out of bounds at its end changes nothing.
            MemorySegment.copy(from, JAVA_BYTE, address + last, into, offset + last, VECTOR_BYTES);
        }
        MemorySegment.copy(from, JAVA_BYTE, address, into, offset, last > 0 ? length & -VECTOR_BYTES : length);
    }

    static void write(byte[] from, int offset, MemorySegment into, long address, int length) {
        int last = lastVector(length);
        if (last > 0) {
            MemorySegment.copy(from, offset + last, into, JAVA_BYTE, address + last, VECTOR_BYTES);
        }
        MemorySegment.copy(from, offset, into, JAVA_BYTE, address, last > 0 ? length & -VECTOR_BYTES : length);
    }

    /** Returns where the second copy starts, if that is positive. */
    private static int lastVector(int length) {
        return length % VECTOR_BYTES == 0 || length > SHORT_BYTES ? 0 : length - VECTOR_BYTES;
    }
}
