package io.pgas.collections.internal.map;

import io.pgas.collections.internal.partition.BucketGeometry;
import io.pgas.collections.internal.partition.KeyOp;
import io.pgas.collections.internal.partition.Page;
import io.pgas.collections.internal.partition.Partition;
import io.pgas.collections.internal.partition.Prefetcher;
import io.pgas.collections.internal.shard.Form;
import io.pgas.collections.internal.shard.KeyOperation;
import io.pgas.collections.internal.shard.LongOperation;
import io.pgas.collections.internal.shard.Operation;
import io.pgas.collections.internal.shard.OperationTable;
import io.pgas.internal.wire.Wire;
import java.util.List;
import java.util.stream.Stream;

/** What can be done to a map's shard. Each {@link KeyOp} is an entry. */
final class MapOperations {
    /** Bounds the time for which one request keeps the owner from the others. */
    static final int MOST_PAGE_ITEMS = 1024;

    /** The arguments of {@link Partition#page}. */
    record PageQuery(long from, int mostItems, boolean withValues) {}

    private static final Form<PageQuery> QUERY = new Form<>(
            (out, it) -> out.putLong(it.from).putInt(it.mostItems).put(Form.BOOLEAN, it.withValues),
            in -> new PageQuery(
                    Wire.getLong(in), Math.clamp(Wire.getInt(in), 1, MOST_PAGE_ITEMS), Form.BOOLEAN.read(in)));
    private static final Form<List<Page.Item>> ITEMS = new Form<Page.Item>(
                    (out, item) -> out.putLong(item.hash()).putBytes(item.key()).putBytes(item.value()),
                    in -> new Page.Item(Wire.getLong(in), Wire.getBytes(in), Wire.getBytes(in)))
            .list(Integer.MAX_VALUE);
    private static final Form<Page> PAGE_FORM = new Form<>(
            (out, page) -> out.put(ITEMS, page.items()).putLong(page.next()),
            in -> new Page(ITEMS.read(in), Wire.getLong(in)));

    static final OperationTable<Partition> TABLE = MapKind.INSTANCE
            .newTable((pool, _, _) -> new Partition(pool, BucketGeometry.STANDARD))
            .prefetchingWith(Prefetcher::fetch);

    private static final List<KeyOperation<Partition>> BY_KEY_OP = Stream.of(KeyOp.values())
            .map(op -> TABLE.addKeyed((map, hash, key, value, expected) -> map.apply(op, hash, key, value, expected)))
            .toList();

    /** {@link KeyOp#GET}, apart from the updates so that the compiler inlines it. */
    static final KeyOperation<Partition> GET = TABLE.addRead(
            (map, hash, key, _, _) -> map.get(hash, key),
            (map, hash, key, _, _) -> map.peek(hash, key, KeyOperation.UNSURE));

    /** {@link KeyOp#ADD}, with numbers that are not encoded. */
    static final LongOperation<Partition> ADD = TABLE.addLong((map, hash, delta, key) -> map.add(hash, key, delta));

    static final LongOperation<Partition> COUNT = TABLE.addLong((map, _, _, _) -> map.count());
    static final LongOperation<Partition> CLEAR_PAGE =
            TABLE.addLong((map, from, _, _) -> map.clearPage(from, MOST_PAGE_ITEMS));
    static final Operation<Partition, PageQuery, Page> PAGE =
            TABLE.add(QUERY, PAGE_FORM, (map, it) -> map.page(it.from, it.mostItems, it.withValues));

    private MapOperations() {}

    @SuppressWarnings("EnumOrdinal")
    static KeyOperation<Partition> of(KeyOp op) {
        return BY_KEY_OP.get(op.ordinal());
    }
}
