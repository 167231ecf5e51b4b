package io.pgas.internal.linux;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FallocateTest {
    private static final long START = 8192;
    private static final long LENGTH = (64 << 20) + 4096;

    /** Stands for a kernel that undoes a call when a signal comes, with a signal after every so many bytes of work. */
    @ParameterizedTest
    @ValueSource(longs = {5000, 300_000, 10 << 20})
    void aLargeRangeIsBackedWholeUnderSignalsThatUndoEachLongCall(long bytesBetweenSignals) {
        var kernel = new Object() {
            long backedUpTo = START;
            long work;
        };
        long result = Fallocate.inPieces(START, LENGTH, (offset, bytes) -> {
            assertEquals(kernel.backedUpTo, offset);
            assertTrue(kernel.work < 10 * LENGTH, "it makes no progress");
            long untilSignal = bytesBetweenSignals - kernel.work % bytesBetweenSignals;
            kernel.work += Math.min(bytes, untilSignal);
            kernel.backedUpTo += bytes < untilSignal ? bytes : 0;
            return bytes < untilSignal ? 0 : -Syscalls.EINTR;
        });
        assertEquals(0, result);
        assertEquals(START + LENGTH, kernel.backedUpTo);
    }

    @Test
    void anyOtherErrorEndsIt() {
        assertEquals(-28, Fallocate.inPieces(START, LENGTH, (offset, _) -> offset == START ? 0 : -28));
    }
}
