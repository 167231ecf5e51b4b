package io.pgas.internal.heap;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.pgas.internal.memory.Damage;
import io.pgas.internal.memory.Memory;
import java.lang.foreign.MemorySegment;
import java.util.Objects;

/**
 * The {@linkplain Memory#guardedBy guarded view} of a mapped heap. One comparison checks a word's bounds and alignment.
 * Whether the heap is still mapped is not asked, since closing waits for the guards. Rare accesses go the general way.
 */
final class GuardedMemory implements Memory {
    private static final int WORD_SHIFT = 3;
    private static final int CACHE_LINE = 64;
    private static final int FEW_BYTES = 64;

    private final MappedMemory general;
    private final long origin;

    /** Zero once the heap has closed, so that a use without a guard is refused rather than fatal. */
    private long words;

    GuardedMemory(MappedMemory general) {
        this.general = general;
        this.origin = general.mapping().address();
        this.words = general.mapping().byteSize() >>> WORD_SHIFT;
    }

    void refuseAll() {
        words = 0;
    }

    @Override
    public long getLongPlain(long address) {
        return RawWords.getPlain(word(address));
    }

    @Override
    public long getLongVolatile(long address) {
        return RawWords.getVolatile(word(address));
    }

    @Override
    public void putLongPlain(long address, long value) {
        RawWords.putPlain(word(address), value);
    }

    @Override
    public void putLongRelease(long address, long value) {
        RawWords.putRelease(word(address), value);
    }

    /** A swap is one instruction, where a volatile write is a write and a fence. */
    @Override
    public void putLongVolatile(long address, long value) {
        RawWords.getAndSet(word(address), value);
    }

    @Override
    public boolean compareAndSetLong(long address, long expected, long value) {
        return RawWords.compareAndSet(word(address), expected, value);
    }

    @Override
    public long compareAndExchangeLong(long address, long expected, long value) {
        return RawWords.compareAndExchange(word(address), expected, value);
    }

    @Override
    public long getAndSetLong(long address, long value) {
        return RawWords.getAndSet(word(address), value);
    }

    @Override
    public long getAndAddLong(long address, long delta) {
        return RawWords.getAndAdd(word(address), delta);
    }

    @Override
    public long getAndBitwiseOrLong(long address, long mask) {
        return RawWords.getAndBitwiseOr(word(address), mask);
    }

    @Override
    public void read(long address, byte[] into, int offset, int length) {
        ArrayCopies.read(RawWords.ANYWHERE, range(address, length), into, offset, length);
    }

    @Override
    public void write(long address, byte[] from, int offset, int length) {
        ArrayCopies.write(from, offset, RawWords.ANYWHERE, range(address, length), length);
    }

    @Override
    public boolean matches(long address, byte[] bytes, int offset, int length) {
        if (length > FEW_BYTES || (address & (Long.BYTES - 1)) != 0) {
            return general.matches(address, bytes, offset, length);
        }
        long start = range(address, length);
        int done = 0;
        for (; done <= length - Long.BYTES; done += Long.BYTES) {
            if (RawWords.getPlain(start + done) != (long) ArrayCopies.WORDS.get(bytes, offset + done)) {
                return false;
            }
        }
        for (; done < length; done++) {
            if (RawWords.ANYWHERE.get(JAVA_BYTE, start + done) != bytes[offset + done]) {
                return false;
            }
        }
        return true;
    }

    @Override
    public void zero(long address, long length) {
        if (length > FEW_BYTES || ((length | address) & (Long.BYTES - 1)) != 0) {
            general.zero(address, length);
            return;
        }
        long start = range(address, (int) length);
        for (int done = 0; done < length; done += Long.BYTES) {
            RawWords.putPlain(start + done, 0);
        }
    }

    /** Reads only in the page that is known to be reserved. */
    @Override
    public long prefetch(long address, int length) {
        long first = word(address);
        long last = Math.min(first + length - 1, first | (PAGE_BYTES - 1));
        return RawWords.getPlain(first)
                + RawWords.getPlain(Math.min(first + CACHE_LINE, last))
                + RawWords.getPlain(Math.min(first + 2 * CACHE_LINE, last))
                + RawWords.getPlain(last);
    }

    @Override
    public long getAndBitwiseAndLong(long address, long mask) {
        return general.getAndBitwiseAndLong(address, mask);
    }

    @Override
    public long getAndBitwiseXorLong(long address, long mask) {
        return general.getAndBitwiseXorLong(address, mask);
    }

    @Override
    public int getIntVolatile(long address) {
        return general.getIntVolatile(address);
    }

    @Override
    public int compareAndExchangeInt(long address, int expected, int value) {
        return general.compareAndExchangeInt(address, expected, value);
    }

    @Override
    public int getAndSetInt(long address, int value) {
        return general.getAndSetInt(address, value);
    }

    @Override
    public int getAndAddInt(long address, int delta) {
        return general.getAndAddInt(address, delta);
    }

    @Override
    public void read(long address, MemorySegment into) {
        general.read(address, into);
    }

    @Override
    public void write(long address, MemorySegment from) {
        general.write(address, from);
    }

    @Override
    public void reserve(long address, long length) {
        general.reserve(address, length);
    }

    @Override
    public void release(long address, long length) {
        general.release(address, length);
    }

    @Override
    public void discard(long address, long length) {
        general.discard(address, length);
    }

    @Override
    public boolean isAlone() {
        return general.isAlone();
    }

    @Override
    public long mapperId() {
        return general.mapperId();
    }

    @Override
    public boolean isAlive(long mapper) {
        return general.isAlive(mapper);
    }

    @Override
    public void sleepWhile(long address, int expected, long nanos) {
        general.sleepWhile(address, expected, nanos);
    }

    @Override
    public void wakeAll(long address) {
        general.wakeAll(address);
    }

    /** Rotating moves the bits of a misaligned address to the top, where they make it too large. */
    private long word(long address) {
        if (Long.compareUnsigned(Long.rotateRight(address, WORD_SHIFT), words) >= 0) {
            throw refusal();
        }
        return origin + address;
    }

    private RuntimeException refusal() {
        return words == 0
                ? new IndexOutOfBoundsException("the heap has closed")
                : Damage.found("a link leads out of the heap, or is not aligned");
    }

    private long range(long address, int length) {
        return origin + Objects.checkFromIndexSize(address, length, words << WORD_SHIFT);
    }
}
