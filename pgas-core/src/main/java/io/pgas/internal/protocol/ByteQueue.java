package io.pgas.internal.protocol;

import java.nio.ByteBuffer;

/** Bytes in first-in first-out order, kept contiguous. It grows as needed and gives large arrays back when it empties. */
final class ByteQueue {
    private static final int INITIAL_BYTES = 512;
    private static final int KEPT_BYTES = 2 << 20;

    private ByteBuffer buffer = Wire.allocate(INITIAL_BYTES);
    private int head;
    private int tail;

    int size() {
        return tail - head;
    }

    /** Makes room for the body too, so that running out of memory cannot leave half a message behind. */
    void appendHeader(int length, int kind) {
        makeRoom(Integer.BYTES + 1 + length);
        buffer.putInt(tail, length).put(tail + Integer.BYTES, (byte) kind);
        tail += Integer.BYTES + 1;
    }

    /** Appends the last {@code length} of a buffer's remaining bytes, leaving its position. */
    void append(ByteBuffer source, int length) {
        makeRoom(length);
        buffer.put(tail, source, source.limit() - length, length);
        tail += length;
    }

    int intAt(int offset) {
        return buffer.getInt(head + offset);
    }

    byte byteAt(int offset) {
        return buffer.get(head + offset);
    }

    /** Returns a view that is valid until the next append. */
    ByteBuffer view(int offset, int length) {
        return buffer.slice(head + offset, length).order(buffer.order());
    }

    void copyTo(ByteBuffer target, int offset, int length) {
        target.put(buffer.array(), head + offset, length);
    }

    void discard(int length) {
        head += length;
        if (head == tail) {
            head = 0;
            tail = 0;
            if (buffer.capacity() > KEPT_BYTES) {
                buffer = Wire.allocate(INITIAL_BYTES);
            }
        }
    }

    private void makeRoom(int length) {
        if (length <= buffer.capacity() - tail) {
            return;
        }
        int size = size();
        int needed = size + length;
        // Spare room in proportion to the contents keeps the cost of moving them constant per byte.
        int roomy = needed + size / 2;
        ByteBuffer target = roomy <= buffer.capacity() ? buffer : Wire.allocate(roomy + INITIAL_BYTES);
        System.arraycopy(buffer.array(), head, target.array(), 0, size);
        buffer = target;
        head = 0;
        tail = size;
    }
}
