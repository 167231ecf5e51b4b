package io.pgas.collections;

import io.pgas.collections.internal.codec.ByteArrayCodec;
import io.pgas.collections.internal.codec.LongCodec;
import io.pgas.collections.internal.codec.StringCodec;

/**
 * Turns values into the bytes that a collection stores, and back.
 *
 * <p>Collections compare and hash those bytes and never call {@code equals} or {@code hashCode}, so an encoding must be
 * <em>canonical</em>: two values have the same bytes exactly when they are to count as equal, in every process and every
 * release of your program. A codec is thread-safe, and never sees or returns null.
 *
 * @param <T> the type of the values
 */
public interface Codec<T> {
    /** Any string, as UTF-8. An unpaired surrogate takes the three bytes of its code point, so it survives. */
    Codec<String> STRING = new StringCodec();

    /** Eight bytes, little-endian. */
    Codec<Long> LONG = new LongCodec();

    /** The bytes themselves, so arrays count as equal when their contents are. */
    Codec<byte[]> BYTES = new ByteArrayCodec();

    /**
     * Returns the name of this encoding. A collection stores it when created and refuses to open with any other, so change
     * it whenever the bytes change their meaning, and at no other time.
     */
    String id();

    /**
     * Returns the class of the values. Methods that take any object, such as {@code contains} and {@code get}, answer
     * "absent" for an object of another class without encoding it.
     */
    Class<? super T> type();

    /**
     * Returns the bytes of {@code value}. The caller does not change the array.
     *
     * @throws IllegalArgumentException if the value cannot be encoded
     */
    byte[] encode(T value);

    /**
     * Returns the value that {@link #encode} turned into {@code bytes}. The codec may keep the array.
     *
     * @throws IllegalArgumentException if no value has this encoding
     */
    T decode(byte[] bytes);
}
