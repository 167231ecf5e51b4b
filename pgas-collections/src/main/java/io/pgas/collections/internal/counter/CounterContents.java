package io.pgas.collections.internal.counter;

import io.pgas.collections.internal.names.Contents;
import io.pgas.collections.internal.names.Descriptor;
import io.pgas.collections.internal.names.Item;
import io.pgas.collections.internal.names.Placement;
import io.pgas.collections.internal.names.Structure;
import io.pgas.collections.internal.shard.Shard;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.route.Cluster;
import java.util.Map;
import java.util.function.Consumer;

/** Dumps and loads a counter: one item, whose number is its value. */
public final class CounterContents implements Contents {
    public static Item value(long value) {
        return Item.ofNumbers(0, value);
    }

    @Override
    public void dump(Structure structure, int rank, Consumer<Item> sink) {
        sink.accept(value(structure.shard(CounterOperations.TABLE, rank).run(CounterOperations.GET)));
    }

    @Override
    public Map<String, Long> describe(Item item) {
        return Map.of("value", item.number(0));
    }

    @Override
    public boolean isValid(Item item) {
        return item.isElement(1) && item.value().length == 0;
    }

    @Override
    public Descriptor resize(Descriptor dumped, Cluster cluster) {
        return dumped.placed(Placement.on(Placement.registrarOf(dumped.name(), cluster.size())), 0);
    }

    @Override
    public Loader loader(Structure structure) {
        Shard<CounterWord> shard = structure.shard(
                CounterOperations.TABLE, structure.descriptor().placement().firstRank());
        return (_, batch) ->
                shard.run(CounterOperations.GET_AND_SET, batch.getLast().number(0), 0);
    }

    @Override
    public Consumer<Item> shardLoader(Pool pool, Heap heap, Descriptor descriptor) {
        return item -> new CounterWord(pool).getAndSet(item.number(0));
    }
}
