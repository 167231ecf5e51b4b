package io.pgas.collections.internal.shard;

import io.pgas.collections.Codec;
import io.pgas.collections.internal.codec.Encodings;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * How a value is written into a message, and how it is read back. The reader refuses what is malformed with an {@link
 * IllegalArgumentException}.
 */
public record Form<T>(BiConsumer<Output, T> writer, Function<ByteBuffer, T> reader) {
    /** The argument of an operation that takes none. */
    public enum None {
        NONE
    }

    public static final Form<None> NONE = new Form<>((_, _) -> {}, _ -> None.NONE);
    public static final Form<Boolean> BOOLEAN =
            new Form<>((out, value) -> out.putInt(value ? 1 : 0), in -> Wire.getInt(in) != 0);
    public static final Form<Integer> INT = new Form<>(Output::putInt, Wire::getInt);

    /** A key, a value or an element. */
    public static final Form<byte[]> BYTES = new Form<byte[]>(Output::putBytes, Wire::getBytes)
            .checked(bytes -> bytes.length <= Encodings.MAX_BYTES, "the length of a key, a value or an element");

    public static final Form<String> TEXT = new Form<>(
            (out, text) -> out.putBytes(Codec.STRING.encode(text)), in -> Codec.STRING.decode(Wire.getBytes(in)));

    public T read(ByteBuffer in) {
        return reader.apply(in);
    }

    /** Returns a buffer that holds a value after {@code headerBytes} bytes, which are left for the caller to fill. */
    public ByteBuffer encode(int headerBytes, T value) {
        ByteBuffer message =
                Wire.allocate(headerBytes + new Output(null).put(this, value).length());
        new Output(message.position(headerBytes)).put(this, value);
        return message.rewind();
    }

    /** Returns this form, refusing to read a value that is not valid. */
    public Form<T> checked(Predicate<T> valid, String field) {
        return new Form<>(writer, in -> {
            T value = read(in);
            Wire.require(valid.test(value), field);
            return value;
        });
    }

    /** Returns the form of a count, and then that many values. */
    public Form<List<T>> list(int most) {
        return new Form<>(
                (out, values) -> {
                    out.putInt(values.size());
                    values.forEach(value -> out.put(this, value));
                },
                in -> {
                    int count = Wire.getInt(in);
                    Wire.require(count >= 0 && count <= most, "the number of items");
                    List<T> values = new ArrayList<>();
                    while (values.size() < count) {
                        values.add(read(in));
                    }
                    return values;
                });
    }
}
