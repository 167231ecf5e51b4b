package io.pgas.replication.internal.copy;

import io.pgas.internal.wire.MessageBuilder;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;

/**
 * The body of a log's entry.
 *
 * <pre>
 * the stripes of keys that it changes:8 | the note's length:4 | the note, which is about a caller's session | {@link Redo} records
 * </pre>
 */
public final class Entries {
    private static final int HEADER_BYTES = Long.BYTES + Integer.BYTES;

    private Entries() {}

    /** Starts an entry, whose note comes next. */
    public static MessageBuilder begin(MessageBuilder entry, long stripes) {
        return entry.clear().putLong(stripes).putInt(0);
    }

    public static void endNote(MessageBuilder entry) {
        entry.putIntAt(Long.BYTES, entry.length() - HEADER_BYTES);
    }

    public static ByteBuffer note(ByteBuffer entry) {
        return Wire.wrap(entry.array(), entry.arrayOffset() + entry.position() + HEADER_BYTES, noteBytes(entry));
    }

    static long stripes(ByteBuffer entry) {
        return entry.getLong(entry.position());
    }

    static ByteBuffer changes(ByteBuffer entry) {
        int start = entry.position() + HEADER_BYTES + noteBytes(entry);
        return Wire.wrap(entry.array(), entry.arrayOffset() + start, entry.limit() - start);
    }

    private static int noteBytes(ByteBuffer entry) {
        int bytes = entry.remaining() < HEADER_BYTES ? -1 : entry.getInt(entry.position() + Long.BYTES);
        Wire.require(bytes >= 0 && bytes <= entry.remaining() - HEADER_BYTES, "an entry's length");
        return bytes;
    }
}
