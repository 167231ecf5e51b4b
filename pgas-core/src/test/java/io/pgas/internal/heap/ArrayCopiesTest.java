package io.pgas.internal.heap;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import java.lang.foreign.MemorySegment;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class ArrayCopiesTest {
    @Test
    void everyLengthIsCopiedExactlyInBothDirections() {
        byte[] source = new byte[1200];
        new SplittableRandom(1).nextBytes(source);
        for (int length = 0; length <= 1100; length++) {
            byte[] expected = new byte[source.length];
            System.arraycopy(source, 3, expected, 50, length);
            byte[] read = new byte[source.length];
            ArrayCopies.read(MemorySegment.ofArray(source), 3, read, 50, length);
            assertArrayEquals(expected, read);
            byte[] written = new byte[source.length];
            ArrayCopies.write(source, 3, MemorySegment.ofArray(written), 50, length);
            assertArrayEquals(expected, written);
        }
    }
}
