package io.pgas.internal.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * The conventions of everything that is sent: little-endian numbers, and texts and bytes after their length.
 * The collections' catalog stores its entries in the same way, so none of these forms can change.
 */
public final class Wire {
    /** Leaves room for a text in the shortest frame that a link must take. */
    public static final int MAX_TEXT_BYTES = 900;

    private static final byte[] NO_BYTES = {};

    private Wire() {}

    public static ByteBuffer allocate(int bytes) {
        return wrap(new byte[bytes], 0, bytes);
    }

    /** Returns a message of one number, ready to be read. */
    public static ByteBuffer ofLong(long value) {
        return allocate(Long.BYTES).putLong(0, value);
    }

    public static ByteBuffer wrap(byte[] bytes) {
        return wrap(bytes, 0, bytes.length);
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

    public static int sizeOf(byte[] bytes) {
        return Integer.BYTES + bytes.length;
    }

    /** Writes a run of bytes after its length, an int. */
    public static ByteBuffer putBytes(ByteBuffer into, byte[] bytes) {
        return into.putInt(bytes.length).put(bytes);
    }

    public static byte[] getBytes(ByteBuffer from) {
        int length = getInt(from);
        requireRemaining(from, length);
        if (length == 0) {
            return NO_BYTES;
        }
        byte[] bytes = new byte[length];
        from.get(bytes);
        return bytes;
    }

    /** Reads an unsigned byte. */
    public static int getByte(ByteBuffer from) {
        requireRemaining(from, 1);
        return Byte.toUnsignedInt(from.get());
    }

    public static int getInt(ByteBuffer from) {
        requireRemaining(from, Integer.BYTES);
        return from.getInt();
    }

    public static long getLong(ByteBuffer from) {
        requireRemaining(from, Long.BYTES);
        return from.getLong();
    }

    /** Writes a constant's place in its enum as one byte, so the enum may grow only at its end. */
    @SuppressWarnings("EnumOrdinal")
    public static ByteBuffer putConstant(ByteBuffer into, Enum<?> constant) {
        return into.put((byte) constant.ordinal());
    }

    public static <E extends Enum<E>> E getConstant(ByteBuffer from, E[] constants) {
        requireRemaining(from, 1);
        int index = Byte.toUnsignedInt(from.get());
        if (index >= constants.length) {
            throw new IllegalArgumentException(
                    "this release knows no " + constants[0].getDeclaringClass().getSimpleName() + " " + index
                            + "; run one release on all ranks");
        }
        return constants[index];
    }

    /** Refuses a message in which {@code field} is not valid. */
    public static void require(boolean valid, String field) {
        if (!valid) {
            throw new IllegalArgumentException("malformed message: " + field + " is out of range");
        }
    }

    private static void requireRemaining(ByteBuffer from, int bytes) {
        if (bytes < 0 || bytes > from.remaining()) {
            throw new IllegalArgumentException(
                    "malformed message: a field of " + bytes + " bytes where " + from.remaining() + " remain");
        }
    }
}
