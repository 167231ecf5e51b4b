package io.pgas.collections.history;

import static io.pgas.testing.model.Call.result;

import io.pgas.Pgas;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalMap;
import io.pgas.collections.internal.map.MapKind;
import io.pgas.collections.internal.names.Catalog;
import io.pgas.collections.internal.names.Registration;
import io.pgas.collections.internal.partition.BucketGeometry;
import io.pgas.collections.internal.partition.KeyHash;
import io.pgas.collections.internal.partition.Partition;
import io.pgas.collections.internal.partition.PartitionRelocator;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.pool.Pools;
import io.pgas.internal.route.Cluster;
import io.pgas.testing.SlowPeeks;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Collectors;

/** One caller's ways of reading a map's partition on rank 0, and of making it grow, shrink and move. */
final class MovingMap {
    /** Enough to need two chunks of buckets. */
    private static final int PASSING_KEYS = 220;

    private static final Duration PAUSE = Duration.ofNanos(200_000);

    private final GlobalMap<Long, Long> map;
    private final SplittableRandom random = new SplittableRandom();
    private final Map<Long, Long> passing;

    // Null where the heap is not mapped.
    private final Heap heap;
    private Pool pool;
    private Partition slowReader;
    private long seed;

    MovingMap(Pgas pgas, GlobalMap<Long, Long> map, boolean missesReuse) {
        this.map = map;
        this.passing = random.longs(Long.MIN_VALUE, 0)
                .filter(key -> map.rankOf(key) == 0)
                .limit(PASSING_KEYS)
                .boxed()
                .collect(Collectors.toMap(key -> key, key -> key));
        this.heap = ((Cluster) pgas).route(0).heap();
        if (heap != null) {
            Registration part = new Catalog(Pools.of(heap))
                    .list().stream()
                            .filter(each -> each.descriptor().name().equals(map.name()))
                            .findAny()
                            .orElseThrow();
            seed = part.descriptor().id();
            pool = Pools.of(heap).open(part.token(), MapKind.INSTANCE.poolKind());
            slowReader = new Partition(SlowPeeks.open(heap, pool, PAUSE, missesReuse), BucketGeometry.STANDARD);
        }
    }

    /** Reads into a buffer, in a batch, or slowly. */
    long get(long key) {
        int way = random.nextInt(heap == null ? 2 : 3);
        if (way == 0) {
            byte[] buffer = new byte[Long.BYTES];
            return map.getInto(key, buffer) < 0 ? 0 : Codec.LONG.decode(buffer);
        }
        if (way == 1) {
            return result(map.getAll(List.of(key, -key - 1)).get(key));
        }
        byte[] bytes = Codec.LONG.encode(key);
        byte[] value = slowReader.get(KeyHash.of(seed, bytes), bytes);
        // A control may find bytes of any length.
        return value == null ? 0 : value.length == Long.BYTES ? Codec.LONG.decode(value) : -1;
    }

    /** Now and then makes the table grow and shrink again, or moves every block. */
    long stir() {
        if (heap != null && random.nextInt(4) == 0) {
            map.putAll(passing);
            compactNowAndThen();
            passing.keySet().forEach(map::remove);
            compactNowAndThen();
        }
        return 0;
    }

    /** Moves an entry as no compaction may: it stores what it has read, whatever has become of the entry since. */
    long moveCarelessly(long key) {
        Long value = map.get(key);
        if (value != null) {
            map.replace(key, value);
        }
        return 0;
    }

    private void compactNowAndThen() {
        if (random.nextBoolean()) {
            Pools.of(heap).compact(pool, new PartitionRelocator(pool, BucketGeometry.STANDARD));
        }
    }
}
