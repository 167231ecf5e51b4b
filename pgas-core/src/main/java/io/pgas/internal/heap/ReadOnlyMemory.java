package io.pgas.internal.heap;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.pgas.internal.memory.Memory;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;

/**
 * Memory that another process changes in bulk, for readers without a guard. They check one version for all pools, since the changes do
 * not come in the order in which the algorithms made them.
 */
public record ReadOnlyMemory(MemorySegment bytes, long versionAddress) implements Memory {
    private static final VarHandle LONG = JAVA_LONG.varHandle();
    private static final VarHandle INT = JAVA_INT.varHandle();

    @Override
    public long versionAddress(long ofPool) {
        return versionAddress;
    }

    @Override
    public boolean isReplicated() {
        return true;
    }

    @Override
    public long getLongPlain(long address) {
        return (long) LONG.get(bytes, address);
    }

    @Override
    public long getLongVolatile(long address) {
        return (long) LONG.getVolatile(bytes, address);
    }

    @Override
    public int getIntVolatile(long address) {
        return (int) INT.getVolatile(bytes, address);
    }

    @Override
    public void read(long address, byte[] into, int offset, int length) {
        ArrayCopies.read(bytes, address, into, offset, length);
    }

    @Override
    public void read(long address, MemorySegment into) {
        into.copyFrom(bytes.asSlice(address, into.byteSize()));
    }

    @Override
    public boolean matches(long address, byte[] other, int offset, int length) {
        return bytes.asSlice(address, length)
                        .mismatch(MemorySegment.ofArray(other).asSlice(offset, length))
                < 0;
    }

    @Override
    public void putLongPlain(long address, long value) {
        throw refusal();
    }

    @Override
    public void putLongRelease(long address, long value) {
        throw refusal();
    }

    @Override
    public void putLongVolatile(long address, long value) {
        throw refusal();
    }

    @Override
    public boolean compareAndSetLong(long address, long expected, long value) {
        throw refusal();
    }

    @Override
    public long compareAndExchangeLong(long address, long expected, long value) {
        throw refusal();
    }

    @Override
    public long getAndSetLong(long address, long value) {
        throw refusal();
    }

    @Override
    public long getAndAddLong(long address, long delta) {
        throw refusal();
    }

    @Override
    public long getAndBitwiseAndLong(long address, long mask) {
        throw refusal();
    }

    @Override
    public long getAndBitwiseOrLong(long address, long mask) {
        throw refusal();
    }

    @Override
    public long getAndBitwiseXorLong(long address, long mask) {
        throw refusal();
    }

    @Override
    public int compareAndExchangeInt(long address, int expected, int value) {
        throw refusal();
    }

    @Override
    public int getAndSetInt(long address, int value) {
        throw refusal();
    }

    @Override
    public int getAndAddInt(long address, int delta) {
        throw refusal();
    }

    @Override
    public void write(long address, byte[] from, int offset, int length) {
        throw refusal();
    }

    @Override
    public void write(long address, MemorySegment from) {
        throw refusal();
    }

    @Override
    public void zero(long address, long length) {
        throw refusal();
    }

    @Override
    public void reserve(long address, long length) {
        throw refusal();
    }

    @Override
    public void release(long address, long length) {
        throw refusal();
    }

    @Override
    public void discard(long address, long length) {
        throw refusal();
    }

    /** A reader claims nothing, so its number is never stored. */
    @Override
    public long mapperId() {
        return 1;
    }

    @Override
    public boolean isAlive(long mapper) {
        throw refusal();
    }

    @Override
    public boolean isAlone() {
        throw refusal();
    }

    @Override
    public void sleepWhile(long address, int expected, long nanos) {
        throw refusal();
    }

    @Override
    public void wakeAll(long address) {
        throw refusal();
    }

    private static UnsupportedOperationException refusal() {
        return new UnsupportedOperationException("only its holder changes a copy");
    }
}
