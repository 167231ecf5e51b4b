package io.pgas.collections.internal;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Little-endian fields, read with the checks that bytes from a peer need. A run of bytes follows its length, an int. */
public final class Wire {
    private static final byte[] NO_BYTES = {};

    private Wire() {}

    public static ByteBuffer allocate(int bytes) {
        return wrap(new byte[bytes]);
    }

    public static ByteBuffer wrap(byte[] bytes) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    public static int sizeOf(byte[] bytes) {
        return Integer.BYTES + bytes.length;
    }

    public static ByteBuffer putBytes(ByteBuffer into, byte[] bytes) {
        return into.putInt(bytes.length).put(bytes);
    }

    public static byte[] getBytes(ByteBuffer from) {
        int length = getInt(from);
        require(from, length);
        if (length == 0) {
            return NO_BYTES;
        }
        byte[] bytes = new byte[length];
        from.get(bytes);
        return bytes;
    }

    public static int getInt(ByteBuffer from) {
        require(from, Integer.BYTES);
        return from.getInt();
    }

    public static long getLong(ByteBuffer from) {
        require(from, Long.BYTES);
        return from.getLong();
    }

    /** Writes a constant's place in its enum as one byte, so the enum may grow only at its end. */
    @SuppressWarnings("EnumOrdinal")
    public static ByteBuffer putConstant(ByteBuffer into, Enum<?> constant) {
        return into.put((byte) constant.ordinal());
    }

    public static <E extends Enum<E>> E getConstant(ByteBuffer from, E[] constants) {
        require(from, 1);
        int index = Byte.toUnsignedInt(from.get());
        if (index >= constants.length) {
            throw new IllegalArgumentException(
                    "this release knows no " + constants[0].getDeclaringClass().getSimpleName() + " " + index
                            + "; run one release on all ranks");
        }
        return constants[index];
    }

    private static void require(ByteBuffer from, int bytes) {
        if (bytes < 0 || bytes > from.remaining()) {
            throw new IllegalArgumentException(
                    "malformed message: a field of " + bytes + " bytes where " + from.remaining() + " remain");
        }
    }
}
