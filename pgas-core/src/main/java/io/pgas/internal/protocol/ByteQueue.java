package io.pgas.internal.protocol;

import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;

/** Bytes in first-in first-out order, kept contiguous. It grows as needed and gives large arrays back when it empties. */
final class ByteQueue {
    private static final int INITIAL_BYTES = 512;
    private static final int KEPT_BYTES = 2 << 20;

    private static final int MOST_EXTRA_ROOM = 1 << 20;

    private final int headroom;
    private ByteBuffer buffer;
    private ByteBuffer view;
    private int head;
    private int tail;

    /** Makes a queue in which a view may start up to {@code headroom} bytes before the first byte. */
    ByteQueue(int headroom) {
        this.headroom = headroom;
        this.buffer = Wire.allocate(INITIAL_BYTES);
        this.view = viewOf(buffer);
        this.head = headroom;
        this.tail = headroom;
    }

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

    /** Appends bytes without writing them, so they hold what this queue held before. */
    void skip(int length) {
        makeRoom(length);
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
            if (buffer.capacity() > KEPT_BYTES) {
                use(Wire.allocate(INITIAL_BYTES));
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
        int roomy = headroom + needed + Math.max(size / 2, (int) Math.min(8L * size, MOST_EXTRA_ROOM));
        ByteBuffer target = roomy <= buffer.capacity() ? buffer : Wire.allocate(roomy + INITIAL_BYTES);
        System.arraycopy(buffer.array(), head, target.array(), headroom, size);
        use(target);
        head = headroom;
        tail = headroom + size;
    }

    private void use(ByteBuffer storage) {
        buffer = storage;
        view = viewOf(storage);
    }

    private static ByteBuffer viewOf(ByteBuffer storage) {
        return Wire.wrap(storage.array(), 0, 0);
    }
}
