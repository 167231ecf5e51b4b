package io.pgas.internal.heap;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import io.pgas.internal.memory.Damage;
import io.pgas.internal.memory.Memory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A copy-on-write view of a heap's file that nobody is writing, for one thread. The ordinary algorithms can run on it,
 * and finish what dead processes began, without changing the file.
 *
 * <p>It reads with system calls, since a mapping would fill each hole that a wild link led to, and fault on a full file
 * system. A failure to read is an {@link UncheckedIOException}.
 */
public final class PrivateMemory implements Memory {
    private static final int LINE_BYTES = 512;
    private static final int CACHED_LINES = 1 << 14;

    /** Several times what it takes to empty all the guards that a heap can have. */
    private static final int MOST_CHANGED_LINES = 1 << 17;

    private static final class Line {
        final MemorySegment bytes = MemorySegment.ofArray(new byte[LINE_BYTES]);
        long start;
        boolean isChanged;
    }

    private final FileChannel file;
    private final long fileBytes;
    private final ByteBuffer transfer = ByteBuffer.allocateDirect(LINE_BYTES);
    private final MemorySegment transferred = MemorySegment.ofBuffer(transfer);
    private final @Nullable Line[] cache = new Line[CACHED_LINES];
    private final Map<Long, Line> changed = new HashMap<>();

    /** Reads nothing yet. */
    public PrivateMemory(FileChannel file, long fileBytes) {
        this.file = file;
        this.fileBytes = fileBytes;
    }

    @Override
    public long getLongPlain(long address) {
        return line(aligned(address, Long.BYTES)).bytes.get(JAVA_LONG_UNALIGNED, address % LINE_BYTES);
    }

    @Override
    public long getLongVolatile(long address) {
        return getLongPlain(address);
    }

    @Override
    public void putLongPlain(long address, long value) {
        change(aligned(address, Long.BYTES)).set(JAVA_LONG_UNALIGNED, address % LINE_BYTES, value);
    }

    @Override
    public void putLongRelease(long address, long value) {
        putLongPlain(address, value);
    }

    @Override
    public void putLongVolatile(long address, long value) {
        putLongPlain(address, value);
    }

    @Override
    public boolean compareAndSetLong(long address, long expected, long value) {
        return compareAndExchangeLong(address, expected, value) == expected;
    }

    @Override
    public long compareAndExchangeLong(long address, long expected, long value) {
        long found = getLongPlain(address);
        return found == expected ? getAndSetLong(address, value) : found;
    }

    @Override
    public long getAndSetLong(long address, long value) {
        long found = getLongPlain(address);
        putLongPlain(address, value);
        return found;
    }

    @Override
    public long getAndAddLong(long address, long delta) {
        return getAndSetLong(address, getLongPlain(address) + delta);
    }

    @Override
    public long getAndBitwiseAndLong(long address, long mask) {
        return getAndSetLong(address, getLongPlain(address) & mask);
    }

    @Override
    public long getAndBitwiseOrLong(long address, long mask) {
        return getAndSetLong(address, getLongPlain(address) | mask);
    }

    @Override
    public long getAndBitwiseXorLong(long address, long mask) {
        return getAndSetLong(address, getLongPlain(address) ^ mask);
    }

    @Override
    public int getIntVolatile(long address) {
        return line(aligned(address, Integer.BYTES)).bytes.get(JAVA_INT_UNALIGNED, address % LINE_BYTES);
    }

    @Override
    public int compareAndExchangeInt(long address, int expected, int value) {
        int found = getIntVolatile(address);
        return found == expected ? getAndSetInt(address, value) : found;
    }

    @Override
    public int getAndSetInt(long address, int value) {
        int found = getIntVolatile(address);
        change(address).set(JAVA_INT_UNALIGNED, address % LINE_BYTES, value);
        return found;
    }

    @Override
    public int getAndAddInt(long address, int delta) {
        return getAndSetInt(address, getIntVolatile(address) + delta);
    }

    @Override
    public void read(long address, byte[] into, int offset, int length) {
        read(address, MemorySegment.ofArray(into).asSlice(offset, length));
    }

    @Override
    public void read(long address, MemorySegment into) {
        for (long done = 0; done < into.byteSize(); ) {
            long offset = (address + done) % LINE_BYTES;
            long length = Math.min(LINE_BYTES - offset, into.byteSize() - done);
            MemorySegment.copy(line(address + done).bytes, offset, into, done, length);
            done += length;
        }
    }

    @Override
    public void write(long address, byte[] from, int offset, int length) {
        write(address, MemorySegment.ofArray(from).asSlice(offset, length));
    }

    @Override
    public void write(long address, MemorySegment from) {
        for (long index = 0; index < from.byteSize(); index++) {
            change(address + index).set(JAVA_BYTE, (address + index) % LINE_BYTES, from.get(JAVA_BYTE, index));
        }
    }

    @Override
    public boolean matches(long address, byte[] bytes, int offset, int length) {
        byte[] stored = new byte[length];
        read(address, stored, 0, length);
        return Arrays.equals(stored, 0, length, bytes, offset, offset + length);
    }

    @Override
    public void zero(long address, long length) {
        write(address, MemorySegment.ofArray(new byte[Math.toIntExact(length)]));
    }

    @Override
    public void reserve(long address, long length) {
        zero(address, length);
    }

    /** Does nothing: every page of this view can be touched, and {@link #reserve} clears. */
    @Override
    public void release(long address, long length) {}

    @Override
    public void discard(long address, long length) {}

    @Override
    public long mapperId() {
        return getLongPlain(HeapHeader.LAST_MAPPER) + 1;
    }

    @Override
    public boolean isAlive(long mapper) {
        return mapper == mapperId();
    }

    @Override
    public boolean isAlone() {
        return true;
    }

    @Override
    public void sleepWhile(long address, int expected, long nanos) {}

    @Override
    public void wakeAll(long address) {}

    private static long aligned(long address, int alignment) {
        Damage.require(address % alignment == 0, "a link is not aligned");
        return address;
    }

    private MemorySegment change(long address) {
        Line line = line(address);
        if (!line.isChanged) {
            Damage.require(changed.size() < MOST_CHANGED_LINES, "more operations are unfinished than deaths explain");
            line.isChanged = true;
            changed.put(line.start, line);
        }
        return line.bytes;
    }

    private Line line(long address) {
        Damage.require(address >= 0 && address < fileBytes, "a link leads out of the heap");
        long start = address & -LINE_BYTES;
        // Mixes in the high bits, since slabs begin at multiples of a large power of two.
        int index = (int) (start / LINE_BYTES + (start >>> 21) * 61) & (CACHED_LINES - 1);
        Line cached = cache[index];
        if (cached != null && cached.start == start) {
            return cached;
        }
        Line line = changed.get(start);
        if (line == null) {
            line = cached == null || cached.isChanged ? new Line() : cached;
            load(line, start);
        }
        cache[index] = line;
        return line;
    }

    private void load(Line line, long start) {
        try {
            for (transfer.clear(); transfer.hasRemaining(); ) {
                Damage.require(file.read(transfer, start + transfer.position()) >= 0, "the file has been cut short");
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        line.bytes.copyFrom(transferred);
        line.start = start;
    }
}
