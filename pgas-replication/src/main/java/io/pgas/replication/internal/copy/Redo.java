package io.pgas.replication.internal.copy;

import static io.pgas.internal.memory.Memory.PAGE_BYTES;

import io.pgas.internal.memory.Zone;
import io.pgas.internal.wire.MessageBuilder;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * Changes to an image, as records that say what its bytes become. Changes to pages come first, so applying a run of records again,
 * after all or part of it, gives the same image.
 *
 * <pre>
 * record:  one word:  kind:2 | count:23 | address / 8:39
 *          WRITE is followed by count words. RESERVE and RELEASE count pages.
 * </pre>
 */
final class Redo {
    private static final int WRITE = 0;
    private static final int RESERVE = 1;
    private static final int RELEASE = 2;
    private static final int ADDRESS_BITS = 39;
    private static final int KIND_SHIFT = 62;
    private static final int MOST_COUNTED = (1 << (KIND_SHIFT - ADDRESS_BITS)) - 1;

    private final MessageBuilder out;

    // The latest WRITE, which the next extends if it is adjacent.
    private int writeOffset;
    private long writeStart;
    private long writeEnd = -1;

    Redo(MessageBuilder out) {
        this.out = out;
    }

    void changePages(boolean reserves, long address, long length) {
        for (long done = 0; done < length; done += (long) MOST_COUNTED * PAGE_BYTES) {
            long pages = Math.min((length - done) / PAGE_BYTES, MOST_COUNTED);
            out.putLong(header(reserves ? RESERVE : RELEASE, pages, address + done));
        }
        writeEnd = -1;
    }

    void write(long address, byte[] from, int offset, int length) {
        if (address != writeEnd || (address + length - writeStart) / Long.BYTES > MOST_COUNTED) {
            writeOffset = out.length();
            writeStart = address;
            out.putLong(0);
        }
        writeEnd = address + length;
        out.put(from, offset, length)
                .putLongAt(writeOffset, header(WRITE, (writeEnd - writeStart) / Long.BYTES, writeStart));
    }

    /** Applies the records that remain in a buffer on an array, leaving out what lies outside {@code part}. */
    static void apply(ByteBuffer records, Storage storage, Zone part) {
        apply(records, storage, part, List.of());
    }

    /** Does the same, and first lets snapshots save what is about to change. */
    static void apply(ByteBuffer records, Storage storage, Zone part, List<Snapshot> snapshots) {
        visit(records, storage, part, true, snapshots);
    }

    /** Checks the records and reserves their pages, so that applying them will find room. */
    static void prepare(ByteBuffer records, Storage storage, Zone part) {
        visit(records, storage, part, false, List.of());
    }

    private static void visit(
            ByteBuffer records, Storage storage, Zone part, boolean applies, List<Snapshot> snapshots) {
        while (records.hasRemaining()) {
            long header = Wire.getLong(records);
            int kind = (int) (header >>> KIND_SHIFT);
            long count = (header >>> ADDRESS_BITS) & MOST_COUNTED;
            long address = (header & ((1L << ADDRESS_BITS) - 1)) * Long.BYTES;
            long length = count * (kind == WRITE ? Long.BYTES : PAGE_BYTES);
            Wire.require(address >= part.start(), "a change's address");
            Wire.require(
                    kind == WRITE ? length <= records.remaining() : kind <= RELEASE && address % PAGE_BYTES == 0,
                    "a change");
            long inPart = Math.min(length, part.start() + part.bytes() - address);
            for (int each = 0; inPart > 0 && kind != RESERVE && each < snapshots.size(); each++) {
                snapshots.get(each).preserve(address, inPart);
            }
            if (inPart > 0 && kind == RESERVE) {
                storage.reserve(address, inPart);
            } else if (inPart > 0 && applies && kind == RELEASE) {
                storage.release(address, inPart);
            } else if (inPart > 0 && applies) {
                storage.write(address, records.array(), records.arrayOffset() + records.position(), (int) inPart);
            }
            records.position(records.position() + (kind == WRITE ? (int) length : 0));
        }
    }

    private static long header(int kind, long count, long address) {
        return (long) kind << KIND_SHIFT | count << ADDRESS_BITS | address / Long.BYTES;
    }
}
