package io.pgas.internal.protocol;

import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;

/**
 * Bytes in first-in first-out order, kept contiguous. It grows as needed and gives large arrays back when it empties. While the
 * {@link Budget} is tight, it keeps little spare room.
 */
final class ByteQueue {
    private static final int INITIAL_BYTES = 512;
    private static final int KEPT_BYTES = 2 << 20;

    /** An array of up to this length is not charged to the budget. */
    private static final int FREE_BYTES = 16 << 10;

    private static final int MOST_EXTRA_ROOM = 1 << 20;

    private final int headroom;
    private final Budget budget;
    private int charge;
    private boolean released;
    private ByteBuffer buffer;
    private ByteBuffer view;
    private int head;
    private int tail;

    /** Makes a queue in which a view may start up to {@code headroom} bytes before the first byte. */
    ByteQueue(int headroom, Budget budget) {
        this.budget = budget;
        this.headroom = headroom;
        this.buffer = Wire.allocate(INITIAL_BYTES);
        this.view = viewOf(buffer);
        this.head = headroom;
        this.tail = headroom;
    }

    int size() {
        return tail - head;
    }

    /**
     * Appends a message, whole or not at all. Its body goes on with {@code unwritten} bytes, which hold what this queue held before.
     */
    void appendMessage(int kind, ByteBuffer body, int unwritten) {
        int length = body.remaining() + unwritten;
        makeRoom(Stream.MESSAGE_HEADER_BYTES + length);
        buffer.putInt(tail, length).put(tail + Integer.BYTES, (byte) kind);
        buffer.put(tail + Stream.MESSAGE_HEADER_BYTES, body, body.position(), body.remaining());
        tail += Stream.MESSAGE_HEADER_BYTES + length;
    }

    /** Makes room for so many bytes, unless the Java heap is full. */
    boolean reserve(int length) {
        try {
            makeRoom(length);
            return true;
        } catch (OutOfMemoryError _) {
            return false;
        }
    }

    /** Appends some of a buffer's bytes, leaving its position. */
    void append(ByteBuffer source, int start, int length) {
        makeRoom(length);
        buffer.put(tail, source, start, length);
        tail += length;
    }

    int intAt(int offset) {
        return buffer.getInt(head + offset);
    }

    byte byteAt(int offset) {
        return buffer.get(head + offset);
    }

    /** Returns a buffer whose remaining bytes are these, until the next append or view. */
    ByteBuffer view(int offset, int length) {
        return view.limit(head + offset + length).position(head + offset);
    }

    void discard(int length) {
        head += length;
        if (head == tail) {
            head = headroom;
            tail = headroom;
            if (charge > 0 && (charge > KEPT_BYTES || budget.isTight())) {
                moveTo(Wire.allocate(INITIAL_BYTES));
            }
        }
    }

    /** Gives spare room back. */
    void trim() {
        int snug = headroom + size() + INITIAL_BYTES;
        if (buffer.capacity() > 2 * snug) {
            moveTo(Wire.allocate(snug));
        }
    }

    /** Ends the queue's claim on the budget, since its connection has closed. */
    void release() {
        setCharge(0);
        released = true;
    }

    void makeRoom(int length) {
        if (length <= buffer.capacity() - tail) {
            return;
        }
        int size = size();
        int needed = size + length;
        // Spare room in proportion to the contents keeps the cost of moving them constant per byte.
        int roomy = headroom
                + needed
                + Math.max(size / 2, budget.isTight() ? 0 : (int) Math.min(8L * size, MOST_EXTRA_ROOM));
        moveTo(roomy <= buffer.capacity() ? buffer : Wire.allocate(roomy + INITIAL_BYTES));
    }

    /** Allocates first, so that running out of memory changes nothing. */
    private void moveTo(ByteBuffer storage) {
        int size = size();
        ByteBuffer storageView = viewOf(storage);
        setCharge(storage.capacity() > FREE_BYTES ? storage.capacity() : 0);
        System.arraycopy(buffer.array(), head, storage.array(), headroom, size);
        buffer = storage;
        view = storageView;
        head = headroom;
        tail = headroom + size;
    }

    private void setCharge(int bytes) {
        if (bytes != charge && !released) {
            budget.onResized(this, charge, bytes);
            charge = bytes;
        }
    }

    private static ByteBuffer viewOf(ByteBuffer storage) {
        return Wire.wrap(storage.array(), 0, 0);
    }
}
