package io.pgas.replication.internal.copy;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.internal.wire.MessageBuilder;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The image as it will be when a primary's whole log has been applied. An operation runs on this, once, and leaves the image alone.
 * What it has changed then becomes an entry, so no operation need be deterministic, and one that changes nothing needs no entry.
 *
 * <p>A byte reads as its private line says, if there is one; else as zero, if an entry that is not yet applied releases its page;
 * else as the image says. A line is dropped only when its last writer has been applied, so that changes no read.
 */
public final class Overlay {
    /** Decides whether a shard may grow. */
    @FunctionalInterface
    public interface Quota {
        /** Throws {@link OutOfGlobalMemoryException} unless so many more bytes may be reserved. */
        void admit(long bytes);
    }

    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final byte[] ZEROS = new byte[Lines.BYTES];

    /** Under a steady load some entry is always open, so lines are also cleared out when there are this many more. */
    private static final int LINES_PER_CLEARING = 1024;

    private record Pages(boolean reserves, long start, long end, long index) {
        boolean contains(long address) {
            return address >= start && address < end;
        }
    }

    /** A line as it was before the open operation first wrote it. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Saved(int line, long writer, byte[] bytes) {}

    private final Storage storage;
    private final Quota quota;
    private final long alwaysAdmittedBytes;
    private final Lines lines = new Lines();
    private final byte[] original = new byte[Lines.BYTES];

    /** Ranges that read as zero whatever the image holds, until an entry is applied. */
    private final List<Pages> zeroed = new ArrayList<>();

    // The open operation.
    private final List<Pages> pageChanges = new ArrayList<>();
    private final List<Saved> saved = new ArrayList<>();
    private long index;
    private int olderLines;
    private long admittedBytes;

    private long lastKept;
    private int linesAfterClearing;

    /** An operation that changes at most {@code alwaysAdmittedBytes} makes an entry that is not held to the quota. */
    Overlay(Storage storage, Quota quota, long alwaysAdmittedBytes) {
        this.alwaysAdmittedBytes = alwaysAdmittedBytes;
        this.storage = storage;
        this.quota = quota;
    }

    /** Opens the operation that may become the entry with that index. */
    public void begin(long entryIndex) {
        assert entryIndex > lastKept && saved.isEmpty() && pageChanges.isEmpty();
        index = entryIndex;
        olderLines = lines.count();
        admittedBytes = alwaysAdmittedBytes;
    }

    /** Tells whether the open operation's entry would still be admitted if it changed so many more bytes. */
    public boolean canChange(long bytes) {
        long total = bytes + (long) (saved.size() + lines.count() - olderLines) * Lines.BYTES;
        if (total > admittedBytes) {
            try {
                // They need room in the log and perhaps in the image. The rest spares the next calls the question.
                quota.admit(3 * total);
            } catch (OutOfGlobalMemoryException full) {
                return false;
            }
            admittedBytes = total + total / 4;
        }
        return true;
    }

    /** Writes what the open operation has changed, as {@link Redo} records. */
    public void writeChanges(MessageBuilder out) {
        Redo redo = new Redo(out);
        for (Pages pages : pageChanges) {
            redo.changePages(pages.reserves, pages.start, pages.end - pages.start);
        }
        for (Saved before : saved) {
            writeDifference(before.line, before.bytes, redo);
        }
        for (int line = olderLines; line < lines.count(); line++) {
            readBeneath(lines.address(line), original, 0, Lines.BYTES);
            writeDifference(line, original, redo);
        }
    }

    /** Tells whether the open operation has reserved or released anything. */
    public boolean hasChangedPages() {
        return !pageChanges.isEmpty();
    }

    /** Ends an operation that has become an entry. */
    public void keep() {
        lastKept = index;
        saved.clear();
        pageChanges.clear();
    }

    /** Ends an operation as if it had never run. The pages that it reserved stay, as zeros, for the next to take. */
    public void undo() {
        lines.truncate(olderLines);
        for (Saved before : saved) {
            System.arraycopy(before.bytes, 0, lines.bytes, before.line * Lines.BYTES, Lines.BYTES);
            lines.setWriter(before.line, before.writer);
        }
        while (!zeroed.isEmpty() && zeroed.getLast().index == index) {
            zeroed.removeLast();
        }
        saved.clear();
        pageChanges.clear();
    }

    /** Learns, between two operations, how far the image has got. */
    public void onApplied(long applied) {
        if (!zeroed.isEmpty()) {
            zeroed.removeIf(pages -> pages.index <= applied);
        }
        if (applied >= lastKept || lines.count() > 2 * linesAfterClearing + LINES_PER_CLEARING) {
            lines.removeThrough(applied);
            linesAfterClearing = lines.count();
        }
    }

    public long getLong(long address) {
        int line = lines.find(address);
        if (line >= 0) {
            return (long) WORDS.get(lines.bytes, offset(line, address));
        }
        return isZeroed(address) ? 0 : storage.getLong(address);
    }

    public void putLong(long address, long value) {
        int line = lineToWrite(address);
        WORDS.set(lines.bytes, offset(line, address), value);
    }

    public void read(long address, byte[] into, int offset, int length) {
        if (lines.count() == 0 && zeroed.isEmpty()) {
            storage.read(address, into, offset, length);
            return;
        }
        for (int done = 0, part; done < length; done += part) {
            part = partInLine(address + done, length - done);
            int line = lines.find(address + done);
            if (line >= 0) {
                System.arraycopy(lines.bytes, offset(line, address + done), into, offset + done, part);
            } else {
                readBeneath(address + done, into, offset + done, part);
            }
        }
    }

    public void write(long address, byte[] from, int offset, int length) {
        for (int done = 0, part; done < length; done += part) {
            part = partInLine(address + done, length - done);
            int line = lineToWrite(address + done);
            System.arraycopy(from, offset + done, lines.bytes, offset(line, address + done), part);
        }
    }

    public void zero(long address, long length) {
        for (long done = 0, part; done < length; done += part) {
            part = partInLine(address + done, length - done);
            write(address + done, ZEROS, 0, (int) part);
        }
    }

    public long reservedBytes() {
        return getLong(Layout.RESERVED_BYTES);
    }

    /** Reserves pages at once, so that it is the operation that fails if there is no room, and not the applying of its entry. */
    public void reserve(long address, long length) {
        quota.admit(length);
        storage.reserve(address, length);
        // An earlier entry may yet release some of these, and they must not be read between that entry and this one.
        for (Pages earlier : List.copyOf(zeroed)) {
            if (address < earlier.end && earlier.start < address + length) {
                zeroed.add(new Pages(
                        true, Math.max(address, earlier.start), Math.min(address + length, earlier.end), index));
            }
        }
        pageChanges.add(new Pages(true, address, address + length, index));
        putLong(Layout.RESERVED_BYTES, reservedBytes() + length);
    }

    public void release(long address, long length) {
        Pages pages = new Pages(false, address, address + length, index);
        for (int line = 0; line < lines.count(); line++) {
            if (pages.contains(lines.address(line))) {
                zero(lines.address(line), Lines.BYTES);
            }
        }
        zeroed.add(pages);
        pageChanges.add(pages);
        putLong(Layout.RESERVED_BYTES, reservedBytes() - length);
    }

    private void writeDifference(int line, byte[] before, Redo redo) {
        long address = lines.address(line);
        byte[] base = before;
        for (Pages pages : pageChanges) {
            // The records that change pages are applied first.
            base = !pages.reserves && pages.contains(address) ? ZEROS : base;
        }
        int start = line * Lines.BYTES;
        for (int offset = 0; offset < Lines.BYTES; offset += Long.BYTES) {
            int end = offset;
            while (end < Lines.BYTES && (long) WORDS.get(lines.bytes, start + end) != (long) WORDS.get(base, end)) {
                end += Long.BYTES;
            }
            if (end > offset) {
                redo.write(address + offset, lines.bytes, start + offset, end - offset);
                offset = end;
            }
        }
    }

    private int lineToWrite(long address) {
        int line = lines.find(address);
        if (line < 0) {
            // Read first, so that an address outside the storage adds nothing.
            readBeneath(address & -Lines.BYTES, original, 0, Lines.BYTES);
            line = lines.add(address & -Lines.BYTES);
            System.arraycopy(original, 0, lines.bytes, line * Lines.BYTES, Lines.BYTES);
        } else if (lines.writer(line) != index) {
            int start = line * Lines.BYTES;
            saved.add(new Saved(line, lines.writer(line), Arrays.copyOfRange(lines.bytes, start, start + Lines.BYTES)));
        }
        lines.setWriter(line, index);
        return line;
    }

    /** Reads within one line, as if it had no private copy. */
    private void readBeneath(long address, byte[] into, int offset, int length) {
        if (isZeroed(address)) {
            System.arraycopy(ZEROS, 0, into, offset, length);
        } else {
            storage.read(address, into, offset, length);
        }
    }

    private boolean isZeroed(long address) {
        for (int each = 0; each < zeroed.size(); each++) {
            if (zeroed.get(each).contains(address)) {
                return true;
            }
        }
        return false;
    }

    private static int offset(int line, long address) {
        return line * Lines.BYTES + (int) (address & (Lines.BYTES - 1));
    }

    private static int partInLine(long address, long length) {
        return (int) Math.min(length, Lines.BYTES - (address & (Lines.BYTES - 1)));
    }
}
