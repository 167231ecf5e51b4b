package io.pgas.collections.internal.map;

import io.pgas.collections.Codec;
import io.pgas.collections.internal.codec.Encodings;
import io.pgas.collections.internal.codec.Sought;
import io.pgas.collections.internal.partition.KeyOp;
import io.pgas.collections.internal.partition.Partition;
import java.util.AbstractMap;
import java.util.Map;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/** The entries in some of a map's partitions. Setting an entry's value puts it in the map. */
public final class EntryView<K, V> extends SetView<Map.Entry<K, V>> {
    private final Codec<K> keyCodec;
    private final Codec<V> valueCodec;

    public EntryView(PartitionRange range, Codec<K> keyCodec, Codec<V> valueCodec) {
        super(range, true);
        this.keyCodec = keyCodec;
        this.valueCodec = valueCodec;
    }

    @Override
    public boolean contains(@Nullable Object entry) {
        return test(entry, (key, value) -> value.matches(range.map().get(key)));
    }

    @Override
    public boolean remove(@Nullable Object entry) {
        return test(entry, (key, value) -> range.map().applyIf(KeyOp.REMOVE_IF, key, Partition.NOTHING, value));
    }

    @Override
    Map.Entry<K, V> element(byte[] key, byte[] value) {
        return new WriteThroughEntry(keyCodec.decode(key), valueCodec.decode(value));
    }

    private boolean test(@Nullable Object candidate, BiPredicate<byte[], Sought<V>> encodedTest) {
        if (!(candidate instanceof Map.Entry<?, ?> entry)) {
            return false;
        }
        byte[] key = Encodings.toFind(keyCodec, entry.getKey());
        Sought<V> value = Sought.of(valueCodec, entry.getValue());
        return key != null && value != null && range.covers(key) && encodedTest.test(key, value);
    }

    @SuppressWarnings("serial") // Serializable only by inheritance.
    private final class WriteThroughEntry extends AbstractMap.SimpleEntry<K, V> {
        WriteThroughEntry(K key, V value) {
            super(key, value);
        }

        @Override
        public V setValue(V value) {
            byte[] bytes = Encodings.toStore(valueCodec, value, "value");
            range.map().apply(KeyOp.SET, keyCodec.encode(getKey()), bytes, Partition.NOTHING);
            return super.setValue(value);
        }
    }
}
