package io.pgas.collections.internal.lock;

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

/** Dumps and loads a lock: one item, whose number is the last fencing token. The holder is left out, so a loaded lock is free. */
public final class LockContents implements Contents {
    /** Leaves room for the tokens of a century. */
    private static final long GREATEST_TOKEN = 6_000_000_000_000_000_000L;

    public static Item lastToken(long token) {
        return Item.ofNumbers(0, token);
    }

    @Override
    public void dump(Structure structure, int rank, Consumer<Item> sink) {
        sink.accept(lastToken(structure.shard(LockOperations.TABLE, rank).run(LockOperations.LAST_TOKEN)));
    }

    @Override
    public Map<String, Long> describe(Item item) {
        return Map.of("fencingToken", item.number(0));
    }

    @Override
    public boolean isValid(Item item) {
        return item.isElement(1) && item.value().length == 0 && item.number(0) >= 0 && item.number(0) <= GREATEST_TOKEN;
    }

    @Override
    public boolean isValidParameter(long parameter) {
        return Lease.isValidLength(parameter);
    }

    @Override
    public Descriptor resize(Descriptor dumped, Cluster cluster) {
        return dumped.placed(Placement.on(Placement.registrarOf(dumped.name(), cluster.size())), dumped.parameter());
    }

    @Override
    public Loader loader(Structure structure) {
        Shard<LeasedLock> shard = structure.shard(
                LockOperations.TABLE, structure.descriptor().placement().firstRank());
        return (_, batch) ->
                shard.run(LockOperations.LAST_TOKEN, batch.getLast().number(0), 0);
    }

    @Override
    public Consumer<Item> shardLoader(Pool pool, Heap heap, Descriptor descriptor) {
        return item -> new LeasedLock(pool, heap, descriptor.parameter()).lastToken(item.number(0));
    }
}
