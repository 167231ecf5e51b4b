package io.pgas.replication.internal.protocol;

import io.pgas.internal.wire.MessageBuilder;
import io.pgas.internal.wire.Wire;
import io.pgas.replication.internal.copy.Log;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * An entry that arrives in pieces, one to an append. Sent whole, it could exceed what a message holds, and would hold up the heartbeats
 * behind it.
 *
 * <pre>
 * piece:  the entry's epoch (i64), its length (i32), where in its body the piece starts (i32), the bytes
 * </pre>
 */
final class LongEntry {
    private static final int HEADER_BYTES = Long.BYTES + Integer.BYTES;

    /** The entry so far, in the form that an append has for whole ones. */
    private @Nullable ByteBuffer entry;

    private long index;

    static boolean isLong(Log log, long index) {
        return log.lengthAt(index) > log.steadyBytes();
    }

    /** Writes the piece that starts at {@code from}, and returns where the next starts, or 0 after the last. */
    static int writePiece(Log log, long index, int from, MessageBuilder out) {
        int length = log.lengthAt(index);
        int bytes = Math.min(length - from, log.steadyBytes());
        int offset = out.putLong(log.epochAt(index)).putInt(length).putInt(from).skip(bytes);
        log.read(index, from, out.array(), offset, bytes);
        return from + bytes == length ? 0 : from + bytes;
    }

    /** Returns the entries that a piece completes, which are one or none; or null if an earlier piece is missing. */
    @Nullable
    ByteBuffer add(long entryIndex, ByteBuffer piece) {
        long epoch = Wire.getLong(piece);
        int length = Wire.getInt(piece);
        int from = Wire.getInt(piece);
        Wire.require(from >= 0 && (long) from + piece.remaining() <= length, "a piece's length");
        if (from == 0) {
            discard();
            index = entryIndex;
            entry = Wire.allocate(HEADER_BYTES + length).putLong(epoch).putInt(length);
        }
        ByteBuffer known = entry;
        if (known == null
                || index != entryIndex
                || known.getLong(0) != epoch
                || known.position() != HEADER_BYTES + from) {
            return null;
        }
        if (known.put(piece).hasRemaining()) {
            return Wire.allocate(0);
        }
        discard();
        return known.flip();
    }

    void discard() {
        entry = null;
    }
}
