package io.pgas.collections.internal.codec;

import io.pgas.collections.Codec;
import java.util.EnumSet;
import java.util.List;

/** A constant's name, so that the order of declaration means nothing. */
public final class EnumCodec<E extends Enum<E>> implements Codec<E>, Shaped {
    private final Class<E> type;
    private final String id;

    public EnumCodec(Class<E> type) {
        this.type = type;
        this.id = ShapeIds.of("enum", type, constants(type));
    }

    @Override
    public String shape() {
        return ShapeIds.inFull("enum", type, constants(type));
    }

    private static <E extends Enum<E>> List<String> constants(Class<E> type) {
        return EnumSet.allOf(type).stream().map(Enum::name).sorted().toList();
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
