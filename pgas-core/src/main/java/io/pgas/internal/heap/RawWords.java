package io.pgas.internal.heap;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;

/**
 * Words at absolute addresses, for callers that have checked the address and that keep it mapped.
 *
 * <p>After each fence the compiler must check a mapping's bounds and liveness anew, which costs more than the access. The one
 * segment here is a constant, and the mask lets the compiler prove its bounds and alignment, so no check is left.
 */
final class RawWords {
    @SuppressWarnings("restricted")
    static final MemorySegment ANYWHERE = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

    private static final VarHandle LONG = ValueLayout.JAVA_LONG.varHandle().withInvokeExactBehavior();
    private static final long ALIGNED = (1L << 62) - Long.BYTES;

    private RawWords() {}

    static long getPlain(long address) {
        return (long) LONG.get(ANYWHERE, address & ALIGNED);
    }

    static long getVolatile(long address) {
        return (long) LONG.getVolatile(ANYWHERE, address & ALIGNED);
    }

    static void putPlain(long address, long value) {
        LONG.set(ANYWHERE, address & ALIGNED, value);
    }

    static void putRelease(long address, long value) {
        LONG.setRelease(ANYWHERE, address & ALIGNED, value);
    }

    static long getAndSet(long address, long value) {
        return (long) LONG.getAndSet(ANYWHERE, address & ALIGNED, value);
    }

    static long getAndAdd(long address, long delta) {
        return (long) LONG.getAndAdd(ANYWHERE, address & ALIGNED, delta);
    }

    static long getAndBitwiseOr(long address, long mask) {
        return (long) LONG.getAndBitwiseOr(ANYWHERE, address & ALIGNED, mask);
    }

    static boolean compareAndSet(long address, long expected, long value) {
        return (boolean) LONG.compareAndSet(ANYWHERE, address & ALIGNED, expected, value);
    }

    static long compareAndExchange(long address, long expected, long value) {
        return (long) LONG.compareAndExchange(ANYWHERE, address & ALIGNED, expected, value);
    }
}
