package io.pgas.internal.wire;

import java.nio.ByteBuffer;

/** Writes a message whose length is not known beforehand, by the conventions of {@link Wire}. */
public final class MessageBuilder {
    private static final int FIRST_BYTES = 256;

    /** A builder that is used again gives a longer array back. */
    private static final int KEPT_BYTES = 64 << 10;

    private ByteBuffer buffer = Wire.allocate(FIRST_BYTES);

    public MessageBuilder clear() {
        buffer = buffer.capacity() > KEPT_BYTES ? Wire.allocate(FIRST_BYTES) : buffer.clear();
        return this;
    }

    public int length() {
        return buffer.position();
    }

    public MessageBuilder putByte(int value) {
        room(1).put((byte) value);
        return this;
    }

    public MessageBuilder putInt(int value) {
        room(Integer.BYTES).putInt(value);
        return this;
    }

    public MessageBuilder putLong(long value) {
        room(Long.BYTES).putLong(value);
        return this;
    }

    public MessageBuilder put(byte[] from, int offset, int length) {
        room(length).put(from, offset, length);
        return this;
    }

    /** Writes the bytes that remain in a buffer, leaving its position. */
    public MessageBuilder put(ByteBuffer from) {
        int offset = skip(from.remaining());
        buffer.put(offset, from, from.position(), from.remaining());
        return this;
    }

    public void putIntAt(int offset, int value) {
        buffer.putInt(offset, value);
    }

    public void putLongAt(int offset, long value) {
        buffer.putLong(offset, value);
    }

    /** Passes over bytes that the caller then writes into the {@link #array}, and returns their offset. */
    public int skip(int length) {
        int offset = room(length).position();
        buffer.position(offset + length);
        return offset;
    }

    public byte[] array() {
        return buffer.array();
    }

    /** Returns the message so far, which is valid until this is cleared. */
    public ByteBuffer build() {
        return Wire.wrap(buffer.array(), 0, length());
    }

    private ByteBuffer room(int bytes) {
        if (bytes > buffer.remaining()) {
            buffer = Wire.allocate(Math.max(2 * buffer.capacity(), length() + bytes + FIRST_BYTES))
                    .put(buffer.flip());
        }
        return buffer;
    }
}
