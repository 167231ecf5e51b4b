package io.pgas.collections.internal.map;

import io.pgas.collections.internal.names.Contents;
import io.pgas.collections.internal.names.Descriptor;
import io.pgas.collections.internal.names.Item;
import io.pgas.collections.internal.names.Placement;
import io.pgas.collections.internal.names.Structure;
import io.pgas.collections.internal.partition.KeyHash;
import io.pgas.collections.internal.partition.KeyOp;
import io.pgas.collections.internal.partition.Lifetime;
import io.pgas.collections.internal.partition.Page;
import io.pgas.collections.internal.partition.Partition;
import io.pgas.collections.internal.partition.Policy;
import io.pgas.collections.internal.shard.Form.None;
import io.pgas.collections.internal.shard.Pipeline;
import io.pgas.collections.internal.shard.Shard;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.route.Cluster;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;

/**
 * Dumps and loads a map.
 *
 * <pre>
 * type 0   an entry, in no order. One that expires has numbers: the date of its dump, and then its {@link Lifetime}'s three
 * type 1   the map's {@link Policy}, as three numbers, if it has one. It comes first
 * </pre>
 *
 * The time between a dump and its restore counts against a lifetime. A date that has gone back adds nothing to it.
 */
final class MapContents implements Contents {
    private static final int POLICY = 1;
    private static final int POLICY_NUMBERS = 3;
    private static final int LIFETIME_NUMBERS = 4;

    private final LongSupplier date;

    MapContents(LongSupplier date) {
        this.date = date;
    }

    @Override
    public void dump(Structure structure, int rank, Consumer<Item> sink) {
        Shard<Partition> shard = structure.shard(MapOperations.TABLE, rank);
        Policy policy = shard.get(MapOperations.POLICY, None.NONE);
        if (!policy.equals(Policy.NONE)
                && IntStream.range(structure.descriptor().placement().firstRank(), rank)
                        .noneMatch(structure::hasPartOn)) {
            sink.accept(Item.ofNumbers(POLICY, policy.afterWrite(), policy.afterAccess(), policy.maximumBytes()));
        }
        long from = 0;
        do {
            long dumpedAt = date.getAsLong();
            Page page = shard.get(
                    MapOperations.PAGE, new MapOperations.PageQuery(from, MapOperations.MOST_PAGE_ITEMS, true));
            page.items().forEach(entry -> sink.accept(toItem(entry, dumpedAt)));
            from = page.next();
        } while (from != 0);
    }

    @Override
    public Map<String, Long> describe(Item item) {
        boolean expires = item.numbers().length == LIFETIME_NUMBERS && item.number(1) != Lifetime.MOST_MILLIS;
        return expires ? Map.of("expiresAtMillis", item.number(0) + item.number(1)) : Map.of();
    }

    @Override
    public boolean isValid(Item item) {
        try {
            if (item.type() == POLICY) {
                var _ = policyOf(item);
                return item.numbers().length == POLICY_NUMBERS && item.bytes() == 0;
            }
            var _ = lifetimeOf(item, 0);
            return item.type() == 0
                    && (item.numbers().length == 0 || item.numbers().length == LIFETIME_NUMBERS)
                    && item.number(0) >= 0;
        } catch (IllegalArgumentException outOfRange) {
            return false;
        }
    }

    @Override
    public boolean isValidParameter(long parameter) {
        return (parameter & ~MapKind.FLAGS) == 0;
    }

    @Override
    public Descriptor resize(Descriptor dumped, Cluster cluster) {
        return dumped.placed(Placement.everywhere(cluster.size()), dumped.parameter());
    }

    @Override
    public Loader loader(Structure structure) {
        return new MapLoader(structure);
    }

    private static Item toItem(Page.Item entry, long dumpedAt) {
        Lifetime left = entry.lifetime();
        return left == null
                ? Item.entry(entry.key(), entry.value())
                : new Item(0, entry.key(), entry.value(), new long[] {
                    dumpedAt, left.millis(), left.limitMillis(), left.isOwn() ? 1 : 0
                });
    }

    private static Policy policyOf(Item item) {
        return new Policy(item.number(0), item.number(1), item.number(2));
    }

    private static Lifetime lifetimeOf(Item entry, long elapsed) {
        return new Lifetime(less(entry.number(1), elapsed), less(entry.number(2), elapsed), entry.number(3) != 0);
    }

    private static long less(long millis, long elapsed) {
        return millis == Lifetime.MOST_MILLIS ? millis : millis - elapsed;
    }

    @Override
    public Consumer<Item> shardLoader(Pool pool, Heap heap, Descriptor descriptor) {
        Partition partition = MapKind.partition(pool, heap, descriptor.parameter());
        return entry -> partition.apply(
                KeyOp.SET, KeyHash.of(descriptor.id(), entry.key()), entry.key(), entry.value(), Partition.NOTHING);
    }

    /** Pipelines a plain map's entries, and sends the others in a batch for each partition. */
    private final class MapLoader implements Loader {
        private final Structure structure;
        private final Shard<Partition>[] shards;
        private boolean hasPolicy;

        MapLoader(Structure structure) {
            this.structure = structure;
            this.shards = structure.shards(MapOperations.TABLE);
        }

        @Override
        public void load(int fromRank, List<Item> batch) {
            Descriptor map = structure.descriptor();
            Map<Integer, List<Page.Item>> timed = new HashMap<>();
            long now = date.getAsLong();
            try (Pipeline pipeline = new Pipeline(shards.length)) {
                for (Item item : batch) {
                    long hash = KeyHash.of(map.id(), item.key());
                    int rank = map.placement().rankOf(hash);
                    boolean expires = item.numbers().length != 0;
                    long elapsed = Math.max(0, now - item.number(0));
                    if (item.type() == POLICY) {
                        new PolicySetter(structure, policyOf(item)).setEverywhere();
                        hasPolicy = true;
                    } else if (!expires && !hasPolicy) {
                        pipeline.update(shards[rank], MapOperations.of(KeyOp.SET), hash, item.key(), item.value());
                    } else if (!expires || elapsed < item.number(1)) {
                        timed.computeIfAbsent(rank, _ -> new ArrayList<>())
                                .add(new Page.Item(
                                        hash, item.key(), item.value(), expires ? lifetimeOf(item, elapsed) : null));
                    }
                }
            }
            timed.forEach((rank, entries) -> shards[rank].run(MapOperations.LOAD, entries));
        }
    }
}
