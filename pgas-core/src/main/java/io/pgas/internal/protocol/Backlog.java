package io.pgas.internal.protocol;

import io.pgas.internal.route.ReplyLimit;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The messages of a stream from a long one onwards. They enter its queue only as the window allows, so a long body is never copied
 * whole.
 */
final class Backlog {
    /** The rest of a message. Its body is either plain, or charged to the budget. */
    private static final class Entry {
        final ByteBuffer header;
        final ByteBuffer plain;
        final @Nullable LongMessage charged;

        @Nullable
        Entry next;

        Entry(ByteBuffer header, ByteBuffer body, @Nullable Reservation reservation) {
            this.header = header;
            this.plain = reservation == null ? body : Wire.allocate(0);
            this.charged = reservation == null ? null : new LongMessage(body, reservation);
        }

        ByteBuffer body() {
            return charged == null ? plain : charged.resume();
        }
    }

    private @Nullable Entry first;
    private @Nullable Entry last;
    private int bytes;

    int size() {
        return bytes;
    }

    /** Returns how much memory this keeps, which includes the part of a body that has moved on. */
    long keptBytes() {
        long kept = 0;
        for (Entry entry = first; entry != null; entry = entry.next) {
            kept += entry.charged == null ? entry.plain.limit() : entry.charged.length();
        }
        return kept;
    }

    /** Adds a message. A short body is copied. A long one is kept, and charged to {@code reservation} if there is one. */
    void add(int kind, ByteBuffer body, @Nullable Reservation reservation) {
        int length = body.remaining();
        ByteBuffer header = Wire.allocate(Stream.MESSAGE_HEADER_BYTES)
                .putInt(length)
                .put((byte) kind)
                .flip();
        Entry entry = length > ReplyLimit.SHORT_BYTES
                ? new Entry(header, body.slice(), reservation)
                : new Entry(header, Wire.allocate(length).put(0, body, body.position(), length), null);
        if (last == null) {
            first = entry;
        } else {
            last.next = entry;
        }
        last = entry;
        bytes += Stream.MESSAGE_HEADER_BYTES + length;
    }

    /** Moves the next {@code length} bytes to a queue. */
    void moveTo(ByteQueue queue, int length) {
        int left = length;
        for (Entry entry = first; entry != null && left > 0; entry = first) {
            ByteBuffer body = entry.body();
            left -= move(entry.header, queue, left);
            left -= move(body, queue, left);
            if (!entry.header.hasRemaining() && !body.hasRemaining()) {
                remove(entry);
            }
        }
    }

    /** Drops everything. */
    void release() {
        for (Entry entry = first; entry != null; entry = first) {
            remove(entry);
        }
        bytes = 0;
    }

    private int move(ByteBuffer source, ByteQueue queue, int most) {
        int length = Math.min(most, source.remaining());
        queue.append(source, source.position(), length);
        source.position(source.position() + length);
        bytes -= length;
        return length;
    }

    private void remove(Entry oldest) {
        first = oldest.next;
        if (first == null) {
            last = null;
        }
        if (oldest.charged != null) {
            oldest.charged.release();
        }
    }
}
