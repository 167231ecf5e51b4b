package io.pgas.property;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.internal.memory.Memory;
import java.util.Arrays;

/** A range that an allocator has handed out, filled with one byte so that any other use of it shows. */
public record Filled(long address, int length, byte filler) {
    public static Filled fill(Memory memory, long address, int length, int serial) {
        Filled range = new Filled(address, length, (byte) (serial % 255 + 1));
        memory.write(address, range.contents(), 0, length);
        return range;
    }

    public void assertIntact(Memory memory) {
        assertTrue(memory.matches(address, contents(), 0, length), () -> this + " was overwritten");
    }

    public void assertApartFrom(long start, int bytes) {
        assertFalse(Math.max(start, address) < Math.min(start + bytes, address + length), () -> this + " was reused");
    }

    private byte[] contents() {
        byte[] bytes = new byte[length];
        Arrays.fill(bytes, filler);
        return bytes;
    }
}
