package io.pgas.replication.internal.copy;

import static io.pgas.internal.memory.Memory.PAGE_BYTES;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A copy's latest entries. It is never empty: its first entry has been applied, and only tells which history the rest continue.
 *
 * <pre>
 * entry:  the next entry's address, or 0:8 | index:8 | epoch:8 | length:8 | body, padded to a word
 * </pre>
 *
 * Every change takes effect by one write of a link, so a kill leaves it whole or absent. An entry goes to the start of the region
 * whenever that is free again, so a log that keeps up stays within a few pages, and grows only for a backlog or a long entry.
 */
public final class Log {
    private static final int HEADER_BYTES = 4 * Long.BYTES;
    private static final int LEAST_SLOTS = 64;

    /** An index that has grown beyond this, as while a copy was away, shrinks again with the log. */
    private static final int KEPT_SLOTS = 4096;

    /** @param total the bytes of all entries up to this one, counted from any base */
    private record Entry(long address, long epoch, int length, long total) {}

    /** Adjacent entries. */
    private static final class Run {
        long start;
        long end;
    }

    private final Storage storage;
    private final Layout layout;
    private final Deque<Run> runs = new ArrayDeque<>();
    private final ByteBuffer header = Wire.allocate(HEADER_BYTES);
    private @Nullable Entry[] byIndex = new Entry[LEAST_SLOTS];
    private long first;
    private long last = -1;
    private long reservedEnd;

    Log(Storage storage, Layout layout) {
        this.storage = storage;
        this.layout = layout;
        for (long address = storage.getLong(Layout.LOG_HEAD); address != 0; address = storage.getLong(address)) {
            storage.read(address, header.array(), 0, HEADER_BYTES);
            if (runs.isEmpty()) {
                first = header.getLong(Long.BYTES);
                last = first - 1;
            }
            remember(address, header.getLong(2 * Long.BYTES), (int) header.getLong(3 * Long.BYTES));
        }
        // A kill may have left pages reserved beyond the entries.
        reservedEnd = layout.bytes();
        long needed = releaseSpare();
        storage.reserve(layout.imageEnd(), needed - layout.imageEnd());
    }

    public long first() {
        return first;
    }

    public long last() {
        return last;
    }

    public long epochAt(long index) {
        return entry(index).epoch;
    }

    public int lengthAt(long index) {
        return entry(index).length;
    }

    /** Returns the room that the entries after this one take. */
    public long bytesAfter(long index) {
        return entry(last).total - entry(index).total;
    }

    /** Copies part of an entry's body. */
    public void read(long index, int from, byte[] into, int offset, int length) {
        storage.read(entry(index).address + HEADER_BYTES + from, into, offset, length);
    }

    /** Returns how much of the region stays reserved. A longer entry always makes the log grow. */
    public int steadyBytes() {
        return layout.steadyLogBytes();
    }

    long firstWordAt(long index) {
        return storage.getLong(entry(index).address + HEADER_BYTES);
    }

    /** Appends the bytes that remain in a buffer on an array. If this throws, nothing has changed. */
    void append(long epoch, ByteBuffer body) {
        int length = body.remaining();
        long address = place(footprint(length));
        header.clear().putLong(0).putLong(last + 1).putLong(epoch).putLong(length);
        storage.write(address, header.array(), 0, HEADER_BYTES);
        storage.write(address + HEADER_BYTES, body.array(), body.arrayOffset() + body.position(), length);
        long link = runs.isEmpty() ? Layout.LOG_HEAD : entry(last).address;
        remember(address, epoch, length);
        storage.putLong(link, address);
    }

    /** Drops everything, and starts again from an empty entry. */
    void restart(long index, long epoch) {
        storage.putLong(Layout.LOG_HEAD, 0);
        byIndex = new Entry[LEAST_SLOTS];
        runs.clear();
        first = index;
        last = index - 1;
        append(epoch, Wire.allocate(0));
        releaseSpare();
    }

    void dropAfter(long index) {
        storage.putLong(entry(index).address, 0);
        for (; last > index; last--) {
            Run run = runs.getLast();
            run.end = entry(last).address;
            if (run.end == run.start) {
                runs.removeLast();
            }
        }
    }

    void dropBefore(long index) {
        storage.putLong(Layout.LOG_HEAD, entry(index).address);
        for (; first < index; first++) {
            Run run = runs.getFirst();
            run.start += footprint(entry(first).length);
            if (run.start == run.end) {
                runs.removeFirst();
            }
        }
        releaseSpare();
        if (byIndex.length > KEPT_SLOTS && last - first < KEPT_SLOTS / 2) {
            resizeIndex(KEPT_SLOTS);
        }
    }

    /** Tells whether more than the steady part of the region is reserved. */
    public boolean hasGrown() {
        return reservedEnd > steadyEnd();
    }

    private long place(long bytes) {
        long start = layout.imageEnd();
        long next = runs.isEmpty() ? start : runs.getLast().end;
        if (next + bytes > steadyEnd() || !isFree(next, bytes)) {
            next = isFree(start, bytes) ? start : isFree(next, bytes) ? next : highestEnd();
        }
        if (next + bytes > reservedEnd) {
            long end = toPage(next + bytes + layout.steadyLogBytes());
            if (end > layout.bytes()) {
                throw new OutOfGlobalMemoryException("a shard's log has no room for an entry of " + bytes + " bytes");
            }
            storage.reserve(reservedEnd, end - reservedEnd);
            reservedEnd = end;
        }
        return next;
    }

    private boolean isFree(long address, long bytes) {
        for (Run run : runs) {
            if (address < run.end && run.start < address + bytes) {
                return false;
            }
        }
        return true;
    }

    private long highestEnd() {
        long end = layout.imageEnd();
        for (Run run : runs) {
            end = Math.max(end, run.end);
        }
        return end;
    }

    /** Returns the end of what stays reserved. A log that is still growing keeps its spare pages. */
    private long releaseSpare() {
        if (hasGrown()) {
            long needed = Math.max(steadyEnd(), toPage(highestEnd()));
            if (needed == steadyEnd() || reservedEnd > needed + 2L * layout.steadyLogBytes()) {
                storage.release(needed, reservedEnd - needed);
                reservedEnd = needed;
            }
        }
        return reservedEnd;
    }

    /** Allocates before it changes anything. */
    private void remember(long address, long epoch, int length) {
        long total = (last < first ? 0 : entry(last).total) + footprint(length);
        Entry entry = new Entry(address, epoch, length, total);
        if (last + 1 - first == byIndex.length) {
            resizeIndex(2 * byIndex.length);
        }
        if (runs.isEmpty() || runs.getLast().end != address) {
            Run run = new Run();
            run.start = address;
            runs.add(run);
        }
        runs.getLast().end = address + footprint(length);
        byIndex[(int) ++last & (byIndex.length - 1)] = entry;
    }

    private void resizeIndex(int slots) {
        @Nullable Entry[] resized = new Entry[slots];
        for (long index = first; index <= last; index++) {
            resized[(int) index & (slots - 1)] = entry(index);
        }
        byIndex = resized;
    }

    private Entry entry(long index) {
        assert index >= first && index <= last : index + " is not within " + first + " to " + last;
        return Objects.requireNonNull(byIndex[(int) index & (byIndex.length - 1)]);
    }

    private long steadyEnd() {
        return layout.imageEnd() + layout.steadyLogBytes();
    }

    private static long footprint(int length) {
        return HEADER_BYTES + ((length + Long.BYTES - 1L) & -Long.BYTES);
    }

    private static long toPage(long address) {
        return (address + PAGE_BYTES - 1) & -PAGE_BYTES;
    }
}
