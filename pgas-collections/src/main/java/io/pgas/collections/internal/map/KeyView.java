package io.pgas.collections.internal.map;

import static io.pgas.collections.internal.partition.Partition.NOTHING;

import io.pgas.collections.Codec;
import io.pgas.collections.internal.codec.Encodings;
import io.pgas.collections.internal.partition.KeyOp;
import org.jspecify.annotations.Nullable;

/** A map's keys. Iterating fetches no values. */
public final class KeyView<K> extends SetView<K> {
    private final Codec<K> codec;

    public KeyView(ByteMap map, Codec<K> codec) {
        super(map.everyRank(), false);
        this.codec = codec;
    }

    @Override
    public boolean contains(@Nullable Object key) {
        return test(KeyOp.CONTAINS, key);
    }

    @Override
    public boolean remove(@Nullable Object key) {
        return test(KeyOp.DELETE, key);
    }

    @Override
    K element(byte[] key, byte[] value) {
        return codec.decode(key);
    }

    private boolean test(KeyOp op, @Nullable Object key) {
        byte[] bytes = Encodings.toFind(codec, key);
        return bytes != null && range.map().apply(op, bytes, NOTHING, NOTHING) != null;
    }
}
