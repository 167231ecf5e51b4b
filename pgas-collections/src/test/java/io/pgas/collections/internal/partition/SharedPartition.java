package io.pgas.collections.internal.partition;

import static io.pgas.collections.internal.partition.Partition.NOTHING;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import io.pgas.collections.Codec;
import io.pgas.internal.pool.Guard;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.pool.StructureCheck;
import io.pgas.testing.steps.ArrayWorld;
import io.pgas.testing.steps.Participant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One participant's handle on a partition from longs to longs, with tiny buckets, in an array heap. */
record SharedPartition(ArrayWorld world, Participant participant, Partition partition) {
    private static final int KIND = 2;
    private static final long SEED = 3;

    /** Makes one in a new world, where each key from 0 up is its own value. */
    static SharedPartition create(int keys) {
        ArrayWorld world = new ArrayWorld(1, 96);
        SharedPartition map = createIn(world, world.join(0));
        for (long key = 0; key < keys; key++) {
            map.set(key, key);
        }
        return map;
    }

    static SharedPartition createIn(ArrayWorld world, Participant participant) {
        return new SharedPartition(
                world, participant, new Partition(participant.pools(0).create(KIND), BucketGeometry.TINY));
    }

    static byte[] bytes(long number) {
        return Codec.LONG.encode(number);
    }

    static long hash(long key) {
        return KeyHash.of(SEED, bytes(key));
    }

    /** Returns a new participant's handle. */
    SharedPartition join() {
        Participant other = world.join(0);
        return new SharedPartition(
                world, other, new Partition(other.pools(0).open(pool().token(), KIND), BucketGeometry.TINY));
    }

    Pool pool() {
        return partition.pool();
    }

    Long get(long key) {
        byte[] value = partition.get(hash(key), bytes(key));
        return value == null ? null : Codec.LONG.decode(value);
    }

    void set(long key, long value) {
        partition.apply(KeyOp.SET, hash(key), bytes(key), bytes(value), NOTHING);
    }

    void remove(long key) {
        partition.apply(KeyOp.DELETE, hash(key), bytes(key), NOTHING, NOTHING);
    }

    void clear() {
        for (long from = partition.clearPage(0, 100); from != 0; ) {
            from = partition.clearPage(from, 100);
        }
    }

    /** Shrinks the table and moves every block. */
    void compact() {
        participant.pools(0).compact(pool(), new PartitionRelocator(pool(), BucketGeometry.TINY));
    }

    Map<Long, Long> contents() {
        Map<Long, Long> contents = new HashMap<>();
        long from = 0;
        do {
            Page page = partition.page(from, 3, true);
            for (Page.Item item : page.items()) {
                assertNull(contents.put(Codec.LONG.decode(item.key()), Codec.LONG.decode(item.value())), "twice");
            }
            from = page.next();
        } while (from != 0);
        return contents;
    }

    /** Returns the address of each entry, of the directory and of each chunk. */
    List<Long> linkedBlocks() {
        List<Long> blocks = new ArrayList<>();
        try (Guard guard = pool().enter()) {
            new PartitionTracer(pool(), BucketGeometry.TINY, SEED).trace(guard, blocks::add);
        }
        return blocks;
    }

    /** Returns how many blocks are in use, once all that were retired have been freed. */
    long usedBlocks() {
        participant.pools(0).tidy();
        return pool().usage().blocks();
    }

    /** Runs the check of a stored heap. */
    void assertSound() {
        StructureCheck check = new StructureCheck(participant.pools(0));
        check.check("the map", pool(), new PartitionTracer(pool(), BucketGeometry.TINY, SEED));
        assertEquals(List.of(), check.finish());
    }
}
