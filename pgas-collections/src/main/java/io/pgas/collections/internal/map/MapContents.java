package io.pgas.collections.internal.map;

import io.pgas.collections.internal.names.Contents;
import io.pgas.collections.internal.names.Descriptor;
import io.pgas.collections.internal.names.Item;
import io.pgas.collections.internal.names.Placement;
import io.pgas.collections.internal.names.Structure;
import io.pgas.collections.internal.partition.BucketGeometry;
import io.pgas.collections.internal.partition.KeyHash;
import io.pgas.collections.internal.partition.KeyOp;
import io.pgas.collections.internal.partition.Page;
import io.pgas.collections.internal.partition.Partition;
import io.pgas.collections.internal.shard.Pipeline;
import io.pgas.collections.internal.shard.Shard;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.pool.Pool;
import java.util.function.Consumer;

/** Dumps and loads a map: an {@linkplain Item#entry item} for each entry, in no order. */
final class MapContents implements Contents {
    @Override
    public void dump(Structure structure, int rank, Consumer<Item> sink) {
        Shard<Partition> shard = structure.shard(MapOperations.TABLE, rank);
        long from = 0;
        do {
            Page page = shard.get(
                    MapOperations.PAGE, new MapOperations.PageQuery(from, MapOperations.MOST_PAGE_ITEMS, true));
            page.items().forEach(entry -> sink.accept(Item.entry(entry.key(), entry.value())));
            from = page.next();
        } while (from != 0);
    }

    @Override
    public boolean isValid(Item item) {
        return item.type() == 0 && item.numbers().length == 0;
    }

    @Override
    public Descriptor resize(Descriptor dumped, int clusterSize) {
        return dumped.placed(Placement.everywhere(clusterSize), 0);
    }

    @Override
    public Loader loader(Structure structure) {
        Descriptor map = structure.descriptor();
        Shard<Partition>[] shards = structure.shards(MapOperations.TABLE);
        return (_, batch) -> {
            try (Pipeline pipeline = new Pipeline(shards.length)) {
                for (Item entry : batch) {
                    long hash = KeyHash.of(map.id(), entry.key());
                    pipeline.update(
                            shards[map.placement().rankOf(hash)],
                            MapOperations.of(KeyOp.SET),
                            hash,
                            entry.key(),
                            entry.value());
                }
            }
        };
    }

    @Override
    public Consumer<Item> shardLoader(Pool pool, Heap heap, Descriptor descriptor) {
        Partition partition = new Partition(pool, BucketGeometry.STANDARD);
        return entry -> partition.apply(
                KeyOp.SET, KeyHash.of(descriptor.id(), entry.key()), entry.key(), entry.value(), Partition.NOTHING);
    }
}
