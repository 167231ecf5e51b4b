package io.pgas.internal.heap;

import static io.pgas.internal.memory.Memory.PAGE_BYTES;

import io.pgas.PgasException;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.memory.Zone;
import java.io.IOException;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * A heap file's pool and segment zones as one run of bytes, for a single writer that lays them out itself. The file system knows
 * which pages are reserved, so reserving and releasing can be repeated after a kill. Nobody may use this once the file is closed.
 */
public final class RawZone {
    /** A search for a hole cannot be bounded, and on a tmpfs takes 20 ms a GiB. Up to this length each page is asked about instead. */
    private static final long MOST_PROBED_BYTES = 4 << 20;

    private final MappedMemory memory;
    private final Memory unchecked;
    private final long start;

    public RawZone(HeapFile file) throws IOException {
        this.memory = file.memory();
        this.unchecked = memory.guardedBy(() -> true);
        this.start = file.heap().poolZone().start();
        memory.recount();
    }

    public void setLimit(long bytes, boolean isChosen) {
        memory.putLongVolatile(HeapHeader.LIMIT, bytes);
        memory.setLimitIsChosen(isChosen);
    }

    public long reservedBytes() {
        return memory.getLongVolatile(HeapHeader.RESERVED);
    }

    public long limit() {
        return memory.getLongVolatile(HeapHeader.LIMIT);
    }

    /** Returns how much more the limit and the file system allow. */
    public long room() {
        long belowLimit = memory.getLongVolatile(HeapHeader.LIMIT) - memory.getLongVolatile(HeapHeader.RESERVED);
        return Math.min(belowLimit, memory.file().freeBytes());
    }

    public long getLong(long address) {
        return unchecked.getLongVolatile(start + address);
    }

    /** Writes a word after all earlier writes, and before all later ones. */
    public void putLong(long address, long value) {
        unchecked.putLongRelease(start + address, value);
        VarHandle.storeStoreFence();
    }

    public void read(long address, byte[] into, int offset, int length) {
        unchecked.read(start + address, into, offset, length);
    }

    public void write(long address, byte[] from, int offset, int length) {
        unchecked.write(start + address, from, offset, length);
    }

    /** Reserves those of a range's pages that are not reserved yet. */
    public void reserve(long address, long length) {
        for (long next = address, end = address + length; next < end; ) {
            Zone run = nextReserved(next, end, Long.MAX_VALUE);
            long holeEnd = run == null ? end : run.start();
            if (holeEnd > next) {
                memory.reserve(start + next, holeEnd - next);
                // Until it is written, a page counts as a hole.
                for (long page = next; page < holeEnd; page += PAGE_BYTES) {
                    unchecked.putLongPlain(start + page, 0);
                }
            }
            next = run == null ? end : run.end();
        }
    }

    /** Gives back those of a range's pages that are reserved. */
    public void release(long address, long length) {
        for (Zone run = nextReserved(address, address + length, Long.MAX_VALUE);
                run != null;
                run = nextReserved(run.end(), address + length, Long.MAX_VALUE)) {
            memory.release(start + run.start(), run.bytes());
        }
    }

    /** Returns up to so many bytes of the first run of reserved pages within a range, or null. */
    public @Nullable Zone nextReserved(long address, long end, long mostBytes) {
        try {
            long first = address < end ? memory.file().nextData(start + address) - start : -1;
            return first < address || first >= end
                    ? null
                    : new Zone(first, lengthOfRun(start + first, Math.min(end - first, mostBytes)));
        } catch (IOException failure) {
            throw new PgasException(
                    "cannot look for holes in " + memory.file().path() + ": " + failure.getMessage(), failure);
        }
    }

    private long lengthOfRun(long offset, long mostBytes) throws IOException {
        if (mostBytes > MOST_PROBED_BYTES) {
            return Math.min(memory.file().nextHole(offset) - offset, mostBytes);
        }
        long length = PAGE_BYTES;
        while (length < mostBytes && memory.file().nextData(offset + length) == offset + length) {
            length += PAGE_BYTES;
        }
        return Math.min(length, mostBytes);
    }
}
