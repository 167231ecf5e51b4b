package io.pgas.collections.internal.map;

import io.pgas.collections.internal.partition.KeyOp;
import io.pgas.collections.internal.partition.Partition;
import io.pgas.collections.internal.partition.Prefetcher;
import io.pgas.collections.internal.shard.Pipeline;
import io.pgas.collections.internal.shard.Shard;

/**
 * A few keys of one map that one thread is about to work on. The memory of those whose partitions are mapped is {@linkplain
 * Prefetcher prefetched} together, and then the operations run in order, each on its own.
 */
public final class KeyBatch {
    /** The most keys in a batch. */
    public static final int CAPACITY = Prefetcher.MOST_KEYS;

    private final ByteMap map;
    private final Prefetcher prefetcher = new Prefetcher();
    private final long[] hashes = new long[CAPACITY];

    KeyBatch(ByteMap map) {
        this.map = map;
    }

    /** Gets the value of each key into the same place of {@code values}, by the time the pipeline has been closed. */
    public void getAll(Pipeline pipeline, byte[][] keys, int count, byte[][] values) {
        for (int index = 0; index < count && !pipeline.hasFailed(); index++) {
            long hash = hash(keys, index, count);
            Shard<Partition> shard = map.shardOf(hash);
            if (shard.wasMapped()) {
                byte[] value = shard.run(MapOperations.GET, hash, keys[index], Partition.NOTHING, Partition.NOTHING);
                if (value != null) {
                    values[index] = value;
                }
            } else {
                int place = index;
                pipeline.read(shard, MapOperations.GET, hash, keys[index], value -> values[place] = value);
            }
        }
    }

    public void setAll(Pipeline pipeline, byte[][] keys, int count, byte[][] values) {
        for (int index = 0; index < count && !pipeline.hasFailed(); index++) {
            long hash = hash(keys, index, count);
            pipeline.update(map.shardOf(hash), MapOperations.of(KeyOp.SET), hash, keys[index], values[index]);
        }
    }

    /** Waits for each addition, so it is for keys whose partitions are mapped. */
    public void addAll(byte[][] keys, int count, long[] deltas) {
        for (int index = 0; index < count; index++) {
            long hash = hash(keys, index, count);
            map.shardOf(hash).run(MapOperations.ADD, hash, deltas[index], keys[index]);
        }
    }

    /** Returns the hash of the next key, and prefetches if that is the first of a batch. */
    private long hash(byte[][] keys, int index, int count) {
        if (index % CAPACITY == 0) {
            prefetch(keys, index, Math.min(CAPACITY, count - index));
        }
        return hashes[index % CAPACITY];
    }

    private void prefetch(byte[][] keys, int first, int count) {
        for (int key = 0; key < count; key++) {
            hashes[key] = map.hash(keys[first + key]);
            Partition partition = map.shardOf(hashes[key]).lastMapped();
            if (partition != null) {
                prefetcher.add(partition, hashes[key]);
            }
        }
        prefetcher.fetch();
    }
}
