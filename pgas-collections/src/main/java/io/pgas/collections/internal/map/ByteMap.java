package io.pgas.collections.internal.map;

import static io.pgas.collections.internal.partition.Partition.NOTHING;

import io.pgas.collections.Codec;
import io.pgas.collections.internal.names.Kind;
import io.pgas.collections.internal.names.Placement;
import io.pgas.collections.internal.names.Structure;
import io.pgas.collections.internal.partition.BucketGeometry;
import io.pgas.collections.internal.partition.KeyHash;
import io.pgas.collections.internal.partition.KeyOp;
import io.pgas.collections.internal.partition.Page;
import io.pgas.collections.internal.partition.Partition;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.route.Cluster;
import io.pgas.internal.route.Completion;
import io.pgas.internal.route.Route;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A map from bytes to bytes across the ranks. A key belongs to one {@link Partition}, so operations on one key are as
 * linearizable as they are there. The caller runs an operation where it has the partition mapped, and otherwise ships it.
 */
public final class ByteMap {
    private final Cluster cluster;
    private final Structure structure;
    private final Placement placement;
    private final long seed;

    /** A racy cache of immutable objects. */
    private final @Nullable Partition[] partitions;

    /** Opens the map of that name, creating it if there is none. */
    public ByteMap(Cluster cluster, String name, Codec<?> keyCodec, Codec<?> valueCodec) {
        this.cluster = cluster;
        this.structure = Structure.open(
                cluster, name, Kind.MAP, List.of(keyCodec, valueCodec), Placement.everywhere(cluster.size()), 0);
        this.placement = structure.descriptor().placement();
        this.seed = structure.descriptor().id();
        this.partitions = new Partition[cluster.size()];
    }

    public int rankOf(byte[] key) {
        return placement.rankOf(hash(key));
    }

    public PartitionRange everyRank() {
        return new PartitionRange(this, placement.firstRank(), placement.endRank());
    }

    /** Returns the caller's own partition, which a client does not have. */
    public PartitionRange ownRank() {
        int rank = cluster.rank();
        return new PartitionRange(this, rank, placement.includes(rank) ? rank + 1 : rank);
    }

    public byte @Nullable [] get(byte[] key) {
        long hash = hash(key);
        int rank = placement.rankOf(hash);
        Route route = cluster.route(rank);
        Heap heap = route.heap();
        return heap != null
                ? partition(rank, heap).get(hash, key)
                : ship(route, rank, KeyOp.GET, hash, key, NOTHING, NOTHING);
    }

    public byte @Nullable [] apply(KeyOp op, byte[] key, byte[] value, byte[] expected) {
        long hash = hash(key);
        int rank = placement.rankOf(hash);
        Route route = cluster.route(rank);
        Heap heap = route.heap();
        return heap != null
                ? partition(rank, heap).apply(op, hash, key, value, expected)
                : ship(route, rank, op, hash, key, value, expected);
    }

    public long add(byte[] key, long delta) {
        long hash = hash(key);
        int rank = placement.rankOf(hash);
        Route route = cluster.route(rank);
        Heap heap = route.heap();
        if (heap != null) {
            return partition(rank, heap).add(hash, key, delta);
        }
        byte[] sum = ship(route, rank, KeyOp.ADD, hash, key, Codec.LONG.encode(delta), NOTHING);
        return Codec.LONG.decode(sum == null ? NOTHING : sum);
    }

    /** Adds if the key's partition is mapped, and tells whether it was. */
    public boolean addIfMapped(byte[] key, long delta) {
        long hash = hash(key);
        int rank = placement.rankOf(hash);
        Heap heap = cluster.route(rank).heap();
        if (heap != null) {
            partition(rank, heap).add(hash, key, delta);
        }
        return heap != null;
    }

    /** Starts an operation. Any failure arrives through the future, which the network's thread never completes. */
    public <T extends @Nullable Object> CompletableFuture<T> applyAsync(
            KeyOp op, byte[] key, byte[] value, Function<byte @Nullable [], T> decoder) {
        try {
            long hash = hash(key);
            int rank = placement.rankOf(hash);
            Route route = cluster.route(rank);
            Heap heap = route.heap();
            if (heap != null) {
                return CompletableFuture.completedFuture(
                        decoder.apply(partition(rank, heap).apply(op, hash, key, value, NOTHING)));
            }
            FutureResult<T> result = new FutureResult<>(route, cluster.callbacks(), decoder);
            submit(route, rank, op, hash, key, value, result);
            return result;
        } catch (RuntimeException failure) {
            return CompletableFuture.failedFuture(failure);
        }
    }

    public Pipeline pipeline() {
        return new Pipeline(this, cluster);
    }

    public void destroy() {
        structure.destroy();
    }

    long hash(byte[] key) {
        return KeyHash.of(seed, key);
    }

    int rankOf(long hash) {
        return placement.rankOf(hash);
    }

    long count(int rank) {
        Route route = cluster.route(rank);
        Heap heap = route.heap();
        return heap != null
                ? partition(rank, heap).count()
                : Wire.getLong(route.call(MapService.ID, MapService.countRequest(structure.token(rank))));
    }

    Page page(int rank, long from, int mostItems, boolean withValues) {
        Route route = cluster.route(rank);
        Heap heap = route.heap();
        return heap != null
                ? partition(rank, heap).page(from, mostItems, withValues)
                : MapService.readPage(route.call(
                        MapService.ID, MapService.pageRequest(structure.token(rank), from, mostItems, withValues)));
    }

    long clearPage(int rank, long from) {
        Route route = cluster.route(rank);
        Heap heap = route.heap();
        return heap != null
                ? partition(rank, heap).clearPage(from, MapService.MOST_PAGE_ITEMS)
                : Wire.getLong(route.call(MapService.ID, MapService.clearRequest(structure.token(rank), from)));
    }

    Partition partition(int rank, Heap heap) {
        Pool pool = structure.pool(rank, heap);
        Partition partition = partitions[rank];
        if (partition == null || partition.pool() != pool) {
            partition = new Partition(pool, BucketGeometry.STANDARD);
            partitions[rank] = partition;
        }
        return partition;
    }

    void submit(Route route, int rank, KeyOp op, long hash, byte[] key, byte[] value, Completion completion) {
        ByteBuffer request = MapService.keyRequest(structure.token(rank), op, hash, key, value, NOTHING);
        int weight = MapService.weightOf(request);
        route.queue(MapService.ID, request, completion);
        route.dispatch(weight);
    }

    private byte @Nullable [] ship(
            Route route, int rank, KeyOp op, long hash, byte[] key, byte[] value, byte[] expected) {
        return MapService.call(route, structure.token(rank), op, hash, key, value, expected);
    }
}
