package io.pgas.collections.internal.partition;

import static io.pgas.collections.internal.partition.Partition.NOTHING;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.collections.Codec;
import io.pgas.internal.pool.Pool;
import io.pgas.testing.steps.ArrayWorld;
import io.pgas.testing.steps.EveryStep;
import io.pgas.testing.steps.EveryStep.Fate;
import io.pgas.testing.steps.EveryStep.Scene;
import io.pgas.testing.steps.Participant;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** An array heap refuses any access to a page that has been given back. */
class PrefetcherStepsTest {
    private static final int KIND = 2;

    /** The first three share a bucket. */
    private static final long[] HASHES = {1L << 40, 2L << 40, 3L << 40, 5L << 60, 9L << 60};

    @ParameterizedTest
    @EnumSource
    void itReadsNoFreedNodeWhereverTheEntriesGo(Fate fate) {
        int steps = EveryStep.check(fate, () -> {
            ArrayWorld world = new ArrayWorld(1, 128);
            Participant victim = world.join(0);
            Participant other = world.join(0);
            Pool pool = other.pools(0).create(KIND);
            Partition partition = new Partition(pool, BucketGeometry.TINY);
            for (long hash : HASHES) {
                partition.apply(KeyOp.SET, hash, Codec.LONG.encode(hash), new byte[1500], NOTHING);
            }
            Prefetcher prefetcher = new Prefetcher(victim.pools(0).open(pool.token(), KIND), BucketGeometry.TINY);
            return new Scene(
                    victim,
                    () -> prefetcher.fetch(HASHES, HASHES.length),
                    () -> {
                        assertEquals(0, partition.clearPage(0, 100));
                        other.pools(0).tidy();
                    },
                    () -> assertEquals(0, partition.count()));
        });
        assertTrue(steps > 10 * HASHES.length, "steps: " + steps);
    }
}
