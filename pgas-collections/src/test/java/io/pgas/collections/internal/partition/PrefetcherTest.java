package io.pgas.collections.internal.partition;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import io.pgas.internal.pool.Guard;
import io.pgas.internal.pool.Pool;
import io.pgas.testing.steps.ArrayWorld;
import org.junit.jupiter.api.Test;

class PrefetcherTest {
    @Test
    void onAFullHeapItMakesDoWithTheGuardsThatStalledOperationsLeave() {
        ArrayWorld world = new ArrayWorld(1, 24);
        Pool pool = world.join(0).pools(0).create(1);
        world.heap(0).limitTo(world.reservedBytes());
        Prefetcher prefetcher = new Prefetcher(pool, BucketGeometry.TINY);
        long[] hashes = new long[8];

        try (Guard _ = pool.enter()) {
            assertDoesNotThrow(() -> prefetcher.fetch(hashes, hashes.length));
            try (Guard _ = pool.enter()) {
                assertDoesNotThrow(() -> prefetcher.fetch(hashes, hashes.length));
            }
        }
    }
}
