package io.pgas.spring.internal.cache;

import io.pgas.collections.Codec;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The bytes of a cache's entry. The codec's id is in the entry and not in the map, so that a deploy may change the codec.
 *
 * <pre>
 * null:    | 0 |
 * a value: | 1 | hash of the codec's id: 4 | the codec's bytes |
 * a lease: | 2 | random: 16 |
 * </pre>
 */
final class EntryFormat {
    private static final byte NULL = 0;
    private static final byte VALUE = 1;
    private static final byte LEASE = 2;
    private static final int HEADER = 1 + Integer.BYTES;

    private final Codec<Object> codec;

    @SuppressWarnings("unchecked") // Checked against its type at each use.
    EntryFormat(Codec<?> codec) {
        this.codec = (Codec<Object>) codec;
    }

    static byte[] newLease() {
        UUID token = UUID.randomUUID();
        return ByteBuffer.allocate(1 + 2 * Long.BYTES)
                .put(LEASE)
                .putLong(token.getMostSignificantBits())
                .putLong(token.getLeastSignificantBits())
                .array();
    }

    static boolean isLease(byte[] entry) {
        return entry.length > 0 && entry[0] == LEASE;
    }

    byte[] encode(@Nullable Object value) {
        if (value == null) {
            return new byte[] {NULL};
        }
        if (!codec.type().isInstance(value)) {
            throw new IllegalArgumentException(
                    "the codec " + codec.id() + " takes a " + codec.type().getName() + ", and not a "
                            + value.getClass().getName() + "; give those a cache of their own");
        }
        byte[] bytes = codec.encode(value);
        return ByteBuffer.allocate(HEADER + bytes.length)
                .put(VALUE)
                .putInt(codec.id().hashCode())
                .put(bytes)
                .array();
    }

    /** Throws {@link IllegalArgumentException} unless the entry is null, or a value that this version can read. */
    @Nullable
    Object decode(byte[] entry) {
        if (entry.length == 1 && entry[0] == NULL) {
            return null;
        }
        if (entry.length < HEADER
                || entry[0] != VALUE
                || ByteBuffer.wrap(entry).getInt(1) != codec.id().hashCode()) {
            throw new IllegalArgumentException("it was not written by the codec " + codec.id());
        }
        return codec.decode(Arrays.copyOfRange(entry, HEADER, entry.length));
    }
}
