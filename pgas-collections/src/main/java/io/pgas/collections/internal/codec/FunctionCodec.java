package io.pgas.collections.internal.codec;

import io.pgas.collections.Codec;
import java.util.Objects;
import java.util.function.Function;

/** A codec given as two functions. */
public record FunctionCodec<T>(
        String id,
        String shape,
        boolean isCanonical,
        Class<? super T> type,
        Function<? super T, byte[]> encoder,
        Function<byte[], ? extends T> decoder)
        implements Codec<T>, Shaped {
    public FunctionCodec {
        Objects.requireNonNull(encoder, "encoder");
        Objects.requireNonNull(decoder, "decoder");
        if (id.isBlank()) {
            throw new IllegalArgumentException("a codec's id cannot be blank: name the encoding, as in \"order/1\"");
        }
        if (type.isPrimitive()) {
            throw new IllegalArgumentException("no object is of type " + type + ": give the codec " + id + " its box");
        }
    }

    /** For a canonical encoding. */
    public FunctionCodec(
            String id,
            String shape,
            Class<? super T> type,
            Function<? super T, byte[]> encoder,
            Function<byte[], ? extends T> decoder) {
        this(id, shape, true, type, encoder, decoder);
    }

    /** For a canonical encoding whose id holds no digest. */
    public FunctionCodec(
            String id,
            Class<? super T> type,
            Function<? super T, byte[]> encoder,
            Function<byte[], ? extends T> decoder) {
        this(id, id, true, type, encoder, decoder);
    }

    @Override
    public byte[] encode(T value) {
        return encoder.apply(value);
    }

    @Override
    public T decode(byte[] bytes) {
        return decoder.apply(bytes);
    }
}
