package io.pgas.stress.jcstress;

import static io.pgas.collections.internal.partition.Partition.NOTHING;
import static io.pgas.stress.jcstress.Stage.FIRST_HOME;

import io.pgas.collections.Codec;
import io.pgas.collections.internal.map.MapKind;
import io.pgas.collections.internal.partition.BucketGeometry;
import io.pgas.collections.internal.partition.KeyHash;
import io.pgas.collections.internal.partition.KeyOp;
import io.pgas.collections.internal.partition.Page;
import io.pgas.collections.internal.partition.Partition;
import io.pgas.collections.internal.partition.PartitionRelocator;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.pool.Pools;
import io.pgas.internal.route.Cluster;
import io.pgas.testing.SlowPeeks;
import java.time.Duration;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;

/** A map's partition in the first home's heap, with tiny buckets, and what its races do. Each state has keys of its own. */
final class OnePartition {
    /** Enough to make the table grow and shrink by several levels. */
    private static final int KEYS = 13;

    /** Several times as many as a guard retires before it reuses any. */
    private static final int REPLACEMENTS = 100;

    private static final Duration PAUSE = Duration.ofNanos(30_000);

    private final Heap heap = Objects.requireNonNull(
            ((Cluster) FIRST_HOME).route(FIRST_HOME.rank()).heap());
    private final Pool pool = Pools.of(heap).create(MapKind.INSTANCE.poolKind());
    private final Partition map = new Partition(pool, BucketGeometry.TINY);
    private final Partition slowReader;
    private final AtomicLong usedKeys = new AtomicLong();

    OnePartition(boolean readerMissesReuse) {
        slowReader = new Partition(SlowPeeks.open(heap, pool, PAUSE, readerMissesReuse), BucketGeometry.TINY);
    }

    /** Gives the first keys themselves as values, for {@link #replace} and {@link #readSlowly}. */
    OnePartition filled() {
        replace();
        return this;
    }

    void replace() {
        LongStream.range(0, REPLACEMENTS).forEach(turn -> apply(KeyOp.SET, turn % KEYS, bytes(turn % KEYS)));
    }

    /** Tells whether a key was found with its own value. */
    boolean readSlowly() {
        byte[] value = slowReader.get(hash(1), bytes(1));
        return value != null && Codec.LONG.decode(value) == 1;
    }

    /** Inserts new keys, adds to them, reads them and removes them, and tells whether every result was right. */
    boolean growAndShrink() {
        long first = usedKeys.getAndAdd(KEYS);
        boolean right = true;
        for (long sum = 1; sum <= 8; sum++) {
            for (long key = first; key < first + KEYS; key++) {
                right &= map.add(hash(key), bytes(key), 1) == sum;
                right &= Arrays.equals(bytes(sum), map.get(hash(key), bytes(key)));
            }
        }
        for (long key = first; key < first + KEYS; key++) {
            right &= apply(KeyOp.DELETE, key, NOTHING) && map.get(hash(key), bytes(key)) == null;
        }
        return right;
    }

    void compact() {
        Pools.of(heap).compact(pool, new PartitionRelocator(pool, BucketGeometry.TINY));
    }

    /** Moves the entries as no compaction may: it stores what it has read, whatever has become of the entry since. */
    void moveCarelessly() {
        for (Page.Item item : map.page(0, 2 * KEYS, true).items()) {
            map.apply(KeyOp.REPLACE, item.hash(), item.key(), item.value(), NOTHING);
        }
    }

    private boolean apply(KeyOp op, long key, byte[] value) {
        return map.apply(op, hash(key), bytes(key), value, NOTHING) != null;
    }

    private static long hash(long key) {
        return KeyHash.of(0, bytes(key));
    }

    private static byte[] bytes(long number) {
        return Codec.LONG.encode(number);
    }
}
