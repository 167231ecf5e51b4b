package io.pgas.collections.internal.map;

import static io.pgas.collections.internal.partition.Partition.NOTHING;

import io.pgas.collections.Codec;
import io.pgas.collections.internal.codec.Sought;
import io.pgas.collections.internal.events.Follower;
import io.pgas.collections.internal.names.Placement;
import io.pgas.collections.internal.names.Structure;
import io.pgas.collections.internal.partition.KeyHash;
import io.pgas.collections.internal.partition.KeyOp;
import io.pgas.collections.internal.partition.Partition;
import io.pgas.collections.internal.partition.Policy;
import io.pgas.collections.internal.shard.KeyOperation;
import io.pgas.collections.internal.shard.Pipeline;
import io.pgas.collections.internal.shard.Shard;
import io.pgas.internal.route.Cluster;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A map from bytes to bytes across the ranks. A key belongs to one shard, so operations on one key are as linearizable as they are
 * in its {@link Partition}.
 */
public final class ByteMap {
    private final Cluster cluster;
    private final Structure structure;
    private final Placement placement;
    private final long seed;
    private final Shard<Partition>[] shards;
    private final @Nullable ReadCounter reads;

    /** Opens the map of that name as it is, creating it if there is none. */
    public ByteMap(Cluster cluster, String name, Codec<?> keyCodec, Codec<?> valueCodec) {
        this(cluster, name, keyCodec, valueCodec, null, false);
    }

    /** Does the same, and gives the map the policy if there is one. */
    public ByteMap(
            Cluster cluster,
            String name,
            Codec<?> keyCodec,
            Codec<?> valueCodec,
            @Nullable Policy policy,
            boolean needsFeed) {
        boolean hasPolicy = policy != null && !policy.equals(Policy.NONE);
        if (policy != null) {
            policy.requireRoomInEach(cluster.size());
        }
        this.cluster = cluster;
        this.structure = Structure.open(
                cluster,
                name,
                MapKind.INSTANCE,
                List.of(keyCodec, valueCodec),
                Placement.everywhere(cluster.size()),
                (hasPolicy ? MapKind.COUNTS_READS : 0) | (needsFeed ? MapKind.HAS_FEED : 0));
        if (needsFeed && !hasFeed()) {
            throw new IllegalArgumentException(describeLackOfFeed());
        }
        this.placement = structure.descriptor().placement();
        this.seed = structure.descriptor().id();
        if (policy == null) {
            this.shards = structure.shards(MapOperations.TABLE);
        } else {
            PolicySetter setter = new PolicySetter(structure, policy);
            setter.setWhereReachable();
            this.shards = structure.shards(MapOperations.TABLE, setter::token);
        }
        boolean countsReads = hasPolicy || (structure.descriptor().parameter() & MapKind.COUNTS_READS) != 0;
        this.reads = countsReads ? new ReadCounter(shards, cluster.callbacks()) : null;
    }

    /** Counts a user's read as a hit or a miss, if the map has a policy. */
    public void countRead(boolean isHit) {
        if (reads != null) {
            reads.count(isHit);
        }
    }

    public int rankOf(byte[] key) {
        return cluster.nominalRank(shardNumber(key));
    }

    public PartitionRange everyRank() {
        return new PartitionRange(this, placement.firstRank(), placement.endRank(), 1);
    }

    /** Returns the partitions whose nominal rank is the caller's. A client has none. */
    public PartitionRange ownRank() {
        int rank = cluster.ranks().rank();
        int step = cluster.ranks().size();
        return new PartitionRange(this, rank, rank < 0 || rank >= step ? rank : placement.endRank(), step);
    }

    public byte @Nullable [] get(byte[] key) {
        long hash = hash(key);
        return shardOf(hash).run(MapOperations.GET, hash, key, NOTHING, NOTHING);
    }

    /** As {@link Partition#get(long, byte[], byte[], int)}. */
    public int get(byte[] key, byte[] buffer, int offset) {
        long hash = hash(key);
        Shard<Partition> shard = shardOf(hash);
        Partition partition = shard.mapped();
        if (partition != null) {
            return partition.get(hash, key, buffer, offset);
        }
        byte[] value = shard.run(MapOperations.GET, hash, key, NOTHING, NOTHING);
        if (value != null && value.length <= buffer.length - offset) {
            System.arraycopy(value, 0, buffer, offset, value.length);
        }
        return value == null ? Partition.ABSENT : value.length;
    }

    public byte @Nullable [] apply(KeyOp op, byte[] key, byte[] value, byte[] expected) {
        long hash = hash(key);
        return shardOf(hash).run(MapOperations.of(op), hash, key, value, expected);
    }

    /**
     * Applies {@code REMOVE_IF} or {@code REPLACE_IF} if the key's value matches, and tells whether it did. It takes
     * effect at the one operation that finds bytes which match, or else at the read that finds others. It repeats only
     * if its first guess at the bytes was wrong, or somebody else has changed the key.
     */
    public boolean applyIf(KeyOp op, byte[] key, byte[] value, Sought<?> expected) {
        return applyIf(MapOperations.of(op), key, value, expected, 0);
    }

    public void set(byte[] key, byte[] value, long lifetimeMillis) {
        run(MapOperations.SET_TIMED, key, value, NOTHING, lifetimeMillis);
    }

    public byte @Nullable [] putIfAbsent(byte[] key, byte[] value, long lifetimeMillis) {
        return run(MapOperations.PUT_IF_ABSENT_TIMED, key, value, NOTHING, lifetimeMillis);
    }

    /** As {@link #applyIf(KeyOp, byte[], byte[], Sought)}. */
    public boolean replace(byte[] key, byte[] value, Sought<?> expected, long lifetimeMillis) {
        return applyIf(MapOperations.REPLACE_IF_TIMED, key, value, expected, lifetimeMillis);
    }

    private boolean applyIf(
            KeyOperation<Partition> operation, byte[] key, byte[] value, Sought<?> expected, long lifetimeMillis) {
        byte[] stored = expected.bytes();
        while (run(operation, key, value, stored, lifetimeMillis) == null) {
            stored = expected.hasOneEncoding() ? null : get(key);
            if (stored == null || !expected.matches(stored)) {
                return false;
            }
        }
        return true;
    }

    /** Takes a lifetime of 0 for an operation that has none. */
    private byte @Nullable [] run(
            KeyOperation<Partition> operation, byte[] key, byte[] value, byte[] expected, long lifetimeMillis) {
        long hash = hash(key);
        byte[] last = lifetimeMillis == 0 ? expected : MapOperations.withLifetime(lifetimeMillis, expected);
        return shardOf(hash).run(operation, hash, key, value, last);
    }

    public long add(byte[] key, long delta) {
        long hash = hash(key);
        return shardOf(hash).run(MapOperations.ADD, hash, delta, key);
    }

    /** Tells whether an operation on a key takes no trip. */
    public boolean isMapped(byte[] key) {
        return shardOf(hash(key)).isMapped();
    }

    /** As {@link Shard#runAsync}. */
    public <T extends @Nullable Object> CompletableFuture<T> applyAsync(
            KeyOp op, byte[] key, byte[] value, Function<byte @Nullable [], T> decoder) {
        long hash = hash(key);
        return shardOf(hash).<T>runAsync(MapOperations.of(op), hash, key, value, decoder);
    }

    public Pipeline pipeline() {
        return new Pipeline(cluster.size());
    }

    /** As {@link Pipeline#update}. */
    public void update(Pipeline pipeline, KeyOp op, byte[] key, byte[] value) {
        long hash = hash(key);
        pipeline.update(shardOf(hash), MapOperations.of(op), hash, key, value);
    }

    public KeyBatch batch() {
        return new KeyBatch(this);
    }

    public Follower<?> follow(Follower.Listener<?> listener) {
        if (!hasFeed()) {
            throw new IllegalStateException(describeLackOfFeed());
        }
        String subject = structure.descriptor().toString();
        return Follower.start(
                cluster, subject, placement.firstRank(), List.of(shards), MapOperations.CHANGES, listener);
    }

    public void destroy() {
        structure.destroy();
    }

    int shardNumber(byte[] key) {
        return placement.rankOf(hash(key));
    }

    Shard<Partition> shard(int rank) {
        return shards[rank];
    }

    Shard<Partition> shardOf(long hash) {
        return shards[placement.rankOf(hash)];
    }

    long hash(byte[] key) {
        return KeyHash.of(seed, key);
    }

    private boolean hasFeed() {
        return (structure.descriptor().parameter() & MapKind.HAS_FEED) != 0;
    }

    private String describeLackOfFeed() {
        return structure.descriptor() + " was created without a change feed; create a map with changeFeed() under"
                + " another name and copy the entries, or destroy this one first";
    }
}
