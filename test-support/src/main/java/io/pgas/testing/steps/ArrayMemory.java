package io.pgas.testing.steps;

import io.pgas.internal.memory.Memory;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.IntUnaryOperator;

/** One participant's view of an {@link ArrayHeap}. Each call is one of its steps, and every access is volatile. */
final class ArrayMemory implements Memory {
    private final ArrayHeap heap;
    private final AtomicLongArray words;
    private final Participant participant;

    ArrayMemory(ArrayHeap heap, Participant participant) {
        this.heap = heap;
        this.words = heap.words;
        this.participant = participant;
    }

    @Override
    public long getLongPlain(long address) {
        return getLongVolatile(address);
    }

    @Override
    public long getLongVolatile(long address) {
        return words.get(access(address, Long.BYTES));
    }

    @Override
    public long peekLong(long address) {
        participant.step();
        return heap.peek(address);
    }

    @Override
    public void peek(long address, byte[] into, int offset, int length) {
        participant.step();
        for (int done = 0; done < length; done++) {
            into[offset + done] = (byte) (heap.peek((address + done) & -Long.BYTES) >>> shift(address + done));
        }
    }

    @Override
    public void dropStray(long address, long length) {
        participant.step();
        heap.dropStray(address, length);
    }

    @Override
    public void putLongPlain(long address, long value) {
        putLongVolatile(address, value);
    }

    @Override
    public void putLongRelease(long address, long value) {
        putLongVolatile(address, value);
    }

    @Override
    public void putLongVolatile(long address, long value) {
        words.set(access(address, Long.BYTES), value);
    }

    @Override
    public boolean compareAndSetLong(long address, long expected, long value) {
        return compareAndExchangeLong(address, expected, value) == expected;
    }

    @Override
    public long compareAndExchangeLong(long address, long expected, long value) {
        if (heap.refusesWrites()) {
            throw new AssertionError("address " + address + " was written");
        }
        if (!heap.tearsSwapsAt(address)) {
            return words.compareAndExchange(access(address, Long.BYTES), expected, value);
        }
        long found = getLongVolatile(address);
        if (found == expected) {
            putLongVolatile(address, value);
        }
        return found;
    }

    @Override
    public long getAndSetLong(long address, long value) {
        return words.getAndSet(access(address, Long.BYTES), value);
    }

    @Override
    public long getAndAddLong(long address, long delta) {
        return words.getAndAdd(access(address, Long.BYTES), heap.losesAdditionsTo(address) ? 0 : delta);
    }

    @Override
    public long getAndBitwiseAndLong(long address, long mask) {
        return words.getAndUpdate(access(address, Long.BYTES), word -> word & mask);
    }

    @Override
    public long getAndBitwiseOrLong(long address, long mask) {
        return words.getAndUpdate(access(address, Long.BYTES), word -> word | mask);
    }

    @Override
    public long getAndBitwiseXorLong(long address, long mask) {
        return words.getAndUpdate(access(address, Long.BYTES), word -> word ^ mask);
    }

    @Override
    public int getIntVolatile(long address) {
        return (int) (words.get(access(address, Integer.BYTES)) >>> shift(address));
    }

    @Override
    public int compareAndExchangeInt(long address, int expected, int value) {
        return getAndUpdateInt(address, found -> found == expected ? value : found);
    }

    @Override
    public int getAndSetInt(long address, int value) {
        return getAndUpdateInt(address, found -> value);
    }

    @Override
    public int getAndAddInt(long address, int delta) {
        return getAndUpdateInt(address, found -> found + delta);
    }

    @Override
    public void read(long address, byte[] into, int offset, int length) {
        participant.step();
        for (int done = 0; done < length; done++) {
            into[offset + done] = getByte(address + done);
        }
    }

    @Override
    public void read(long address, MemorySegment into) {
        byte[] bytes = new byte[Math.toIntExact(into.byteSize())];
        read(address, bytes, 0, bytes.length);
        into.copyFrom(MemorySegment.ofArray(bytes));
    }

    @Override
    public void write(long address, byte[] from, int offset, int length) {
        participant.step();
        for (int done = 0; done < length; done++) {
            putByte(address + done, from[offset + done]);
        }
    }

    @Override
    public void write(long address, MemorySegment from) {
        byte[] bytes = from.toArray(ValueLayout.JAVA_BYTE);
        write(address, bytes, 0, bytes.length);
    }

    @Override
    public boolean matches(long address, byte[] bytes, int offset, int length) {
        participant.step();
        for (int done = 0; done < length; done++) {
            if (getByte(address + done) != bytes[offset + done]) {
                return false;
            }
        }
        return true;
    }

    @Override
    public void zero(long address, long length) {
        participant.step();
        clear(address, address + length);
    }

    @Override
    public void reserve(long address, long length) {
        participant.step();
        heap.reserve(address, length);
    }

    @Override
    public void release(long address, long length) {
        participant.step();
        heap.release(address, length);
    }

    @Override
    public void discard(long address, long length) {
        participant.step();
        heap.discard(address, length);
    }

    @Override
    public boolean isAlone() {
        participant.step();
        return participant.world().participants().stream()
                        .filter(Participant::isAlive)
                        .count()
                == 1;
    }

    @Override
    public long mapperId() {
        return participant.mapperId();
    }

    @Override
    public boolean isAlive(long mapper) {
        participant.step();
        return participant.world().isAlive(mapper);
    }

    /** Returns at once, which a sleep may always do. */
    @Override
    public void sleepWhile(long address, int expected, long nanos) {
        access(address, Integer.BYTES);
    }

    @Override
    public void wakeAll(long address) {
        access(address, Integer.BYTES);
    }

    /** Checks the page after the step, since others may have released it while this participant was frozen there. */
    private int access(long address, int alignment) {
        participant.step();
        return heap.index(address, alignment);
    }

    private int getAndUpdateInt(long address, IntUnaryOperator update) {
        int shift = shift(address);
        long before = words.getAndUpdate(access(address, Integer.BYTES), word -> {
            int found = (int) (word >>> shift);
            return word ^ (Integer.toUnsignedLong(found ^ update.applyAsInt(found)) << shift);
        });
        return (int) (before >>> shift);
    }

    private void clear(long start, long end) {
        long address = start;
        while (address < end) {
            if (address % Long.BYTES == 0 && end - address >= Long.BYTES) {
                words.set(heap.index(address, Long.BYTES), 0);
                address += Long.BYTES;
            } else {
                putByte(address++, (byte) 0);
            }
        }
    }

    private byte getByte(long address) {
        return (byte) (words.get(heap.index(address, 1)) >>> shift(address));
    }

    private void putByte(long address, byte value) {
        int shift = shift(address);
        words.getAndUpdate(heap.index(address, 1), word -> (word & ~(0xFFL << shift)) | (value & 0xFFL) << shift);
    }

    private static int shift(long address) {
        return (int) (address % Long.BYTES) * Byte.SIZE;
    }
}
