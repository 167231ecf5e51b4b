package io.pgas.collections.internal.map;

import io.pgas.collections.Codec;
import io.pgas.collections.internal.codec.Sought;
import io.pgas.collections.internal.partition.KeyOp;
import io.pgas.collections.internal.partition.Page;
import io.pgas.collections.internal.partition.Partition;
import java.util.Iterator;
import java.util.function.BiPredicate;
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
        return anyEntryOf(value, (key, sought) -> true);
    }

    @Override
    public boolean remove(@Nullable Object value) {
        return anyEntryOf(value, (key, sought) -> range.map().applyIf(KeyOp.REMOVE_IF, key, Partition.NOTHING, sought));
    }

    @Override
    V element(byte[] key, byte[] value) {
        return codec.decode(value);
    }

    private boolean anyEntryOf(@Nullable Object value, BiPredicate<byte[], Sought<V>> satisfies) {
        Sought<V> sought = Sought.of(codec, value);
        for (Iterator<Page.Item> items = range.items(true); sought != null && items.hasNext(); ) {
            Page.Item item = items.next();
            if (sought.matches(item.value()) && satisfies.test(item.key(), sought)) {
                return true;
            }
        }
        return false;
    }
}
