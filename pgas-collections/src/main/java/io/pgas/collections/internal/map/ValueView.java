package io.pgas.collections.internal.map;

import io.pgas.collections.Codec;
import io.pgas.collections.internal.codec.Encodings;
import io.pgas.collections.internal.partition.KeyOp;
import io.pgas.collections.internal.partition.Page;
import io.pgas.collections.internal.partition.Partition;
import java.util.Arrays;
import java.util.Iterator;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A map's values. */
public final class ValueView<V> extends View<V> {
    private final Codec<V> codec;

    public ValueView(ByteMap map, Codec<V> codec) {
        super(map.everyRank(), true);
        this.codec = codec;
    }

    @Override
    public boolean contains(@Nullable Object value) {
        return anyEntryOf(value, item -> true);
    }

    @Override
    public boolean remove(@Nullable Object value) {
        return anyEntryOf(
                value, item -> range.map().apply(KeyOp.REMOVE_IF, item.key(), Partition.NOTHING, item.value()) != null);
    }

    @Override
    V element(byte[] key, byte[] value) {
        return codec.decode(value);
    }

    private boolean anyEntryOf(@Nullable Object value, Predicate<Page.Item> satisfies) {
        byte[] bytes = Encodings.toFind(codec, value);
        for (Iterator<Page.Item> items = range.items(true); bytes != null && items.hasNext(); ) {
            Page.Item item = items.next();
            if (Arrays.equals(item.value(), bytes) && satisfies.test(item)) {
                return true;
            }
        }
        return false;
    }
}
