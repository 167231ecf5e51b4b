package io.pgas.collections.internal.map;

import io.pgas.collections.internal.events.LogOperations;
import io.pgas.collections.internal.partition.KeyOp;
import io.pgas.collections.internal.partition.Lifetime;
import io.pgas.collections.internal.partition.Page;
import io.pgas.collections.internal.partition.Partition;
import io.pgas.collections.internal.partition.Policy;
import io.pgas.collections.internal.partition.Prefetcher;
import io.pgas.collections.internal.partition.Reaper;
import io.pgas.collections.internal.shard.Form;
import io.pgas.collections.internal.shard.Form.None;
import io.pgas.collections.internal.shard.KeyOperation;
import io.pgas.collections.internal.shard.LongOperation;
import io.pgas.collections.internal.shard.Operation;
import io.pgas.collections.internal.shard.OperationTable;
import io.pgas.collections.internal.shard.Output;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What can be done to a map's shard. Each {@link KeyOp} is an entry. */
final class MapOperations {
    /** Bounds the time for which one request keeps the owner from the others. */
    static final int MOST_PAGE_ITEMS = 1024;

    /** The arguments of {@link Partition#page}. */
    record PageQuery(long from, int mostItems, boolean withValues) {}

    /** The arguments of {@link Partition#setPolicy}. */
    record SharedPolicy(Policy policy, int partitions) {}

    private static final Form<Policy> POLICY_FORM = new Form<>(
            (out, it) -> out.putLong(it.afterWrite()).putLong(it.afterAccess()).putLong(it.maximumBytes()),
            in -> new Policy(Wire.getLong(in), Wire.getLong(in), Wire.getLong(in)));
    private static final Form<SharedPolicy> SHARED_POLICY = new Form<SharedPolicy>(
                    (out, it) -> out.put(POLICY_FORM, it.policy).putInt(it.partitions),
                    in -> new SharedPolicy(POLICY_FORM.read(in), Wire.getInt(in)))
            .checked(it -> it.partitions > 0, "the number of partitions");
    private static final Form<PageQuery> QUERY = new Form<>(
            (out, it) -> out.putLong(it.from).putInt(it.mostItems).put(Form.BOOLEAN, it.withValues),
            in -> new PageQuery(
                    Wire.getLong(in), Math.clamp(Wire.getInt(in), 1, MOST_PAGE_ITEMS), Form.BOOLEAN.read(in)));
    private static final Form<List<Page.Item>> ITEMS = new Form<Page.Item>(
                    (out, item) -> putLifetime(
                            out.putLong(item.hash()).putBytes(item.key()).putBytes(item.value()), item.lifetime()),
                    in -> new Page.Item(Wire.getLong(in), Form.BYTES.read(in), Form.BYTES.read(in), readLifetime(in)))
            .list(Integer.MAX_VALUE);
    private static final Form<Page> PAGE_FORM = new Form<>(
            (out, page) -> out.put(ITEMS, page.items()).putLong(page.next()),
            in -> new Page(ITEMS.read(in), Wire.getLong(in)));

    static final OperationTable<Partition> TABLE =
            MapKind.INSTANCE.newTable(MapKind::partition).prefetchingWith(Prefetcher::fetch);

    private static final List<KeyOperation<Partition>> BY_KEY_OP = Stream.of(KeyOp.values())
            .map(op -> TABLE.addKeyed((map, hash, key, value, expected) -> map.apply(op, hash, key, value, expected)))
            .toList();

    /** {@link KeyOp#GET}, apart from the updates so that the compiler inlines it. */
    static final KeyOperation<Partition> GET = TABLE.addRead(
            (map, hash, key, _, _) -> map.get(hash, key),
            (map, hash, key, _, _) -> map.peek(hash, key, KeyOperation.UNSURE));

    /** {@link KeyOp#ADD}, with numbers that are not encoded. */
    static final LongOperation<Partition> ADD = TABLE.addLong((map, hash, delta, key) -> map.add(hash, key, delta));

    /** Gives -1 unless {@link #REAP} has nothing to do, or the first argument is not 0. */
    static final LongOperation<Partition> COUNT =
            TABLE.addLong((map, anyway, _, _) -> anyway != 0 ? map.count() : map.countUnlessExpired());

    static final LongOperation<Partition> CLEAR_PAGE =
            TABLE.addLong((map, from, _, _) -> map.clearPage(from, MOST_PAGE_ITEMS));
    static final Operation<Partition, PageQuery, Page> PAGE =
            TABLE.add(QUERY, PAGE_FORM, (map, it) -> map.page(it.from, it.mostItems, it.withValues));

    /** These take the entry's own lifetime in front of the expected value: see {@link #withLifetime}. */
    static final KeyOperation<Partition> SET_TIMED = addTimed(KeyOp.SET);

    static final KeyOperation<Partition> PUT_IF_ABSENT_TIMED = addTimed(KeyOp.PUT_IF_ABSENT);
    static final KeyOperation<Partition> REPLACE_IF_TIMED = addTimed(KeyOp.REPLACE_IF);

    /** One {@linkplain Reaper#step step} of freeing what has expired. */
    static final LongOperation<Partition> REAP =
            TABLE.addLong((map, from, _, _) -> new Reaper(map).step(from).next());

    static final LongOperation<Partition> COUNT_READS = TABLE.addLong((map, hits, misses, _) -> {
        Wire.require(hits >= 0 && misses >= 0, "the number of reads");
        map.countReads(hits, misses);
        return 0;
    });
    static final Operation<Partition, None, Policy> POLICY =
            TABLE.add(Form.NONE, POLICY_FORM, (map, _) -> map.policy());
    static final Operation<Partition, SharedPolicy, None> SET_POLICY =
            TABLE.addAction(SHARED_POLICY, (map, it) -> map.setPolicy(it.policy, it.partitions));

    /** Restores entries, whose hashes are whole. */
    static final Operation<Partition, List<Page.Item>, None> LOAD =
            TABLE.addAction(ITEMS, (map, items) -> items.forEach(map::load));

    static final LogOperations<Partition> CHANGES = LogOperations.addTo(TABLE, Partition::changes);

    private MapOperations() {}

    static byte[] withLifetime(long millis, byte[] expected) {
        return Wire.allocate(Long.BYTES + expected.length)
                .putLong(millis)
                .put(expected)
                .array();
    }

    private static KeyOperation<Partition> addTimed(KeyOp op) {
        return TABLE.addKeyed((map, hash, key, value, both) -> {
            Lifetime lifetime = Lifetime.own(Wire.getLong(Wire.wrap(both)));
            return map.store(op, hash, key, value, Arrays.copyOfRange(both, Long.BYTES, both.length), lifetime);
        });
    }

    private static void putLifetime(Output out, @Nullable Lifetime lifetime) {
        out.putByte(lifetime == null ? 0 : 1);
        if (lifetime != null) {
            out.putLong(lifetime.millis()).putLong(lifetime.limitMillis()).put(Form.BOOLEAN, lifetime.isOwn());
        }
    }

    private static @Nullable Lifetime readLifetime(ByteBuffer in) {
        return Wire.getByte(in) == 0 ? null : new Lifetime(Wire.getLong(in), Wire.getLong(in), Form.BOOLEAN.read(in));
    }

    @SuppressWarnings("EnumOrdinal")
    static KeyOperation<Partition> of(KeyOp op) {
        return BY_KEY_OP.get(op.ordinal());
    }
}
