package io.pgas.replication.internal.holder;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.pgas.internal.memory.Memory;
import io.pgas.replication.internal.copy.Overlay;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/**
 * An overlay as the memory that the structures' algorithms are written against. One thread uses it, so every ordering is met, and an
 * operation is whole or absent, so nobody ever dies in it.
 */
record OverlayMemory(Overlay overlay) implements Memory {
    @Override
    public long getLongPlain(long address) {
        return overlay.getLong(address);
    }

    @Override
    public long getLongVolatile(long address) {
        return overlay.getLong(address);
    }

    @Override
    public void putLongPlain(long address, long value) {
        overlay.putLong(address, value);
    }

    @Override
    public void putLongRelease(long address, long value) {
        overlay.putLong(address, value);
    }

    @Override
    public void putLongVolatile(long address, long value) {
        overlay.putLong(address, value);
    }

    @Override
    public boolean compareAndSetLong(long address, long expected, long value) {
        return compareAndExchangeLong(address, expected, value) == expected;
    }

    @Override
    public long compareAndExchangeLong(long address, long expected, long value) {
        long found = overlay.getLong(address);
        return found == expected ? replace(address, found, value) : found;
    }

    @Override
    public long getAndSetLong(long address, long value) {
        return replace(address, overlay.getLong(address), value);
    }

    @Override
    public long getAndAddLong(long address, long delta) {
        long found = overlay.getLong(address);
        return replace(address, found, found + delta);
    }

    @Override
    public long getAndBitwiseAndLong(long address, long mask) {
        long found = overlay.getLong(address);
        return replace(address, found, found & mask);
    }

    @Override
    public long getAndBitwiseOrLong(long address, long mask) {
        long found = overlay.getLong(address);
        return replace(address, found, found | mask);
    }

    @Override
    public long getAndBitwiseXorLong(long address, long mask) {
        long found = overlay.getLong(address);
        return replace(address, found, found ^ mask);
    }

    @Override
    public int getIntVolatile(long address) {
        return (int) (overlay.getLong(address & -Long.BYTES) >>> shiftOf(address));
    }

    @Override
    public int compareAndExchangeInt(long address, int expected, int value) {
        int found = getIntVolatile(address);
        return found == expected ? getAndSetInt(address, value) : found;
    }

    @Override
    public int getAndSetInt(long address, int value) {
        int found = getIntVolatile(address);
        getAndBitwiseXorLong(address & -Long.BYTES, Integer.toUnsignedLong(found ^ value) << shiftOf(address));
        return found;
    }

    @Override
    public int getAndAddInt(long address, int delta) {
        return getAndSetInt(address, getIntVolatile(address) + delta);
    }

    @Override
    public void read(long address, byte[] into, int offset, int length) {
        overlay.read(address, into, offset, length);
    }

    @Override
    public void read(long address, MemorySegment into) {
        into.copyFrom(MemorySegment.ofArray(copyOf(address, Math.toIntExact(into.byteSize()))));
    }

    @Override
    public void write(long address, byte[] from, int offset, int length) {
        overlay.write(address, from, offset, length);
    }

    @Override
    public void write(long address, MemorySegment from) {
        overlay.write(address, from.toArray(JAVA_BYTE), 0, (int) from.byteSize());
    }

    @Override
    public boolean matches(long address, byte[] bytes, int offset, int length) {
        return Arrays.equals(copyOf(address, length), 0, length, bytes, offset, offset + length);
    }

    @Override
    public void zero(long address, long length) {
        overlay.zero(address, length);
    }

    @Override
    public void reserve(long address, long length) {
        overlay.reserve(address, length);
    }

    @Override
    public void release(long address, long length) {
        overlay.release(address, length);
    }

    @Override
    public void discard(long address, long length) {
        throw new IllegalStateException("no death can have left a replicated shard's pages in doubt");
    }

    @Override
    public long mapperId() {
        return 1;
    }

    @Override
    public boolean isAlive(long mapper) {
        return true;
    }

    @Override
    public boolean isAlone() {
        return true;
    }

    @Override
    public boolean isReplicated() {
        return true;
    }

    @Override
    public boolean canChange(long bytes) {
        return overlay.canChange(bytes);
    }

    @Override
    public void sleepWhile(long address, int expected, long nanos) {}

    @Override
    public void wakeAll(long address) {}

    private long replace(long address, long found, long value) {
        if (value != found) {
            overlay.putLong(address, value);
        }
        return found;
    }

    private byte[] copyOf(long address, int length) {
        byte[] bytes = new byte[length];
        overlay.read(address, bytes, 0, length);
        return bytes;
    }

    private static int shiftOf(long address) {
        return (int) (address & Integer.BYTES) * Byte.SIZE;
    }
}
