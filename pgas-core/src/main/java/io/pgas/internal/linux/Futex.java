package io.pgas.internal.linux;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/**
 * Sleeping and waking on a shared word, across processes. Takes raw addresses: a segment passed to a sleeping call would
 * keep its arena from closing, whereas the kernel merely refuses an address that has been unmapped.
 */
public final class Futex {
    private static final int WAIT = 0;
    private static final int WAKE = 1;
    private static final long NANOS_PER_SECOND = 1_000_000_000;

    private Futex() {}

    public static void sleepWhile(long address, int expected, long nanos) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment timeout = arena.allocate(JAVA_LONG, 2);
            timeout.setAtIndex(JAVA_LONG, 0, nanos / NANOS_PER_SECOND);
            timeout.setAtIndex(JAVA_LONG, 1, nanos % NANOS_PER_SECOND);
            Syscalls.FUTEX.call(address, WAIT, expected, timeout.address(), 0, 0);
        }
    }

    public static void wakeAll(long address) {
        Syscalls.FUTEX.call(address, WAKE, Integer.MAX_VALUE, 0, 0, 0);
    }
}
