package io.pgas.collections.internal.codec;

import io.pgas.collections.Codec;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The checks that stand between a user's object and a collection's bytes. */
public final class Encodings {
    /** The longest encoding of a key, a value or an element. */
    public static final int MAX_BYTES = 16 << 20;

    private Encodings() {}

    /**
     * Encodes something that is to be stored.
     *
     * @param role what the messages call it: "key", "value" or "element"
     * @throws NullPointerException if it is null
     * @throws ClassCastException if it is not of the codec's type
     * @throws IllegalArgumentException if its encoding is longer than {@link #MAX_BYTES}
     */
    public static <T> byte[] toStore(Codec<T> codec, @Nullable T item, String role) {
        if (item == null) {
            throw new NullPointerException("a global collection cannot hold a null " + role);
        }
        byte[] bytes = codec.encode(item);
        if (bytes.length > MAX_BYTES) {
            throw new IllegalArgumentException(
                    "this " + role + " encodes to " + bytes.length + " bytes and the limit is " + MAX_BYTES
                            + ": split it, or keep it in a segment and store a pointer");
        }
        return bytes;
    }

    /** Encodes something to look for, or returns null if no collection with this codec can hold it, as for null itself. */
    @SuppressWarnings("unchecked") // The codec's class is all that exists of T at run time.
    public static <T> byte @Nullable [] toFind(Codec<T> codec, @Nullable Object item) {
        if (!codec.type().isInstance(item)) {
            return null;
        }
        try {
            byte[] bytes = codec.encode((T) Objects.requireNonNull(item));
            return bytes.length > MAX_BYTES ? null : bytes;
        } catch (IllegalArgumentException notStorable) {
            return null;
        }
    }

    /** Returns the codec, if it can serve for {@code keys}, which are told apart by their bytes alone. */
    public static <T> Codec<T> requireCanonical(Codec<T> codec, String keys) {
        if (!codec.isCanonical()) {
            throw new IllegalArgumentException("the codec " + codec.id() + " is not canonical, so it cannot encode "
                    + keys + ": equal keys could have different bytes; use a canonical codec, such as Codec.STRING or"
                    + " Codec.ofRecord of canonical components");
        }
        return codec;
    }

    static void requireLength(String id, byte[] bytes, int length) {
        if (bytes.length != length) {
            throw new IllegalArgumentException(
                    "the codec " + id + " decodes " + length + " bytes, not " + bytes.length);
        }
    }
}
