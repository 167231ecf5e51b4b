package io.pgas.collections.internal.codec;

import io.pgas.collections.Codec;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A value that a caller looks for, and the one definition of which stored bytes are equal to it. */
public final class Sought<T> {
    private final Codec<T> codec;
    private final Object value;
    private final byte[] bytes;

    private Sought(Codec<T> codec, Object value, byte[] bytes) {
        this.codec = codec;
        this.value = value;
        this.bytes = bytes;
    }

    /** Returns null if no collection with this codec can hold the value. */
    public static <T> @Nullable Sought<T> of(Codec<T> codec, @Nullable Object value) {
        byte[] bytes = Encodings.toFind(codec, value);
        return value == null || bytes == null ? null : new Sought<>(codec, value, bytes);
    }

    /** Returns the encoding that this process gives the value. */
    public byte[] bytes() {
        return bytes;
    }

    /** Tells whether only {@link #bytes} match. */
    public boolean hasOneEncoding() {
        return codec.isCanonical();
    }

    /** Tells whether {@code stored}, which stays unchanged, is an encoding of the value. */
    public boolean matches(byte @Nullable [] stored) {
        return Arrays.equals(stored, bytes) || (stored != null && !hasOneEncoding() && decodesAlike(stored));
    }

    private boolean decodesAlike(byte[] stored) {
        try {
            T decoded = codec.decode(stored.clone());
            // Encoding it anew serves the classes that have no equals, and the records that hold arrays.
            return Objects.deepEquals(value, decoded) || Arrays.equals(codec.encode(decoded), bytes);
        } catch (IllegalArgumentException unreadable) {
            // Such as a subtype that only a newer version has. It must not hide the entries behind it.
            return false;
        }
    }
}
