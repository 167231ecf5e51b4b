package io.pgas.collections.internal.partition;

import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * An event of a {@link ChangeFeed}.
 *
 * <pre>
 * type:1 | the key's length:4 | key | value
 * </pre>
 */
@SuppressWarnings("ArrayRecordComponent") // A carrier that is never compared.
public record Change(Type type, byte[] key, byte[] value) {
    static final int KEY = 1 + Integer.BYTES;

    /** The order is part of the stored format. */
    public enum Type {
        PUT,
        REMOVED,
        EXPIRED,
        EVICTED
    }

    public static Change read(byte[] event) {
        ByteBuffer in = Wire.wrap(event);
        return new Change(
                Wire.getConstant(in, Type.values()),
                Wire.getBytes(in),
                Arrays.copyOfRange(event, in.position(), event.length));
    }

    /** Returns an event whose key and value are still to be written, from {@link #KEY} on. */
    @SuppressWarnings("EnumOrdinal")
    static byte[] allocate(Type type, int keyLength, int valueLength) {
        return Wire.allocate(KEY + keyLength + valueLength)
                .put((byte) type.ordinal())
                .putInt(keyLength)
                .array();
    }
}
