package io.pgas.internal.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** The conventions of everything that is sent: little-endian numbers, and texts prefixed with their length. */
public final class Wire {
    /** Leaves room for a text in the shortest frame that a link must take. */
    public static final int MAX_TEXT_BYTES = 900;

    private Wire() {}

    public static ByteBuffer allocate(int bytes) {
        return wrap(new byte[bytes], 0, bytes);
    }

    public static ByteBuffer wrap(byte[] bytes, int offset, int length) {
        return ByteBuffer.wrap(bytes, offset, length).order(ByteOrder.LITTLE_ENDIAN);
    }

    /** Writes a text, cut to the longest that is allowed. */
    public static void putText(ByteBuffer buffer, String text) {
        byte[] bytes = text.getBytes(UTF_8);
        int length = Math.min(bytes.length, MAX_TEXT_BYTES);
        buffer.putShort((short) length).put(bytes, 0, length);
    }

    public static String getText(ByteBuffer buffer) {
        byte[] bytes = new byte[Short.toUnsignedInt(buffer.getShort())];
        buffer.get(bytes);
        return new String(bytes, UTF_8);
    }
}
