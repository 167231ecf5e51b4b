package io.pgas.collections.internal.codec;

import io.pgas.collections.Codec;
import java.util.EnumSet;

/** A constant's name, so that the order of declaration means nothing. */
public final class EnumCodec<E extends Enum<E>> implements Codec<E> {
    private final Class<E> type;
    private final String id;

    public EnumCodec(Class<E> type) {
        this.type = type;
        this.id = ShapeIds.of(
                "enum",
                type,
                EnumSet.allOf(type).stream().map(Enum::name).sorted().toList());
    }

    @Override
    public String id() {
        return id;
    }

    @Override
    public Class<E> type() {
        return type;
    }

    @Override
    public byte[] encode(E value) {
        return STRING.encode(value.name());
    }

    @Override
    public E decode(byte[] bytes) {
        return Enum.valueOf(type, STRING.decode(bytes));
    }
}
