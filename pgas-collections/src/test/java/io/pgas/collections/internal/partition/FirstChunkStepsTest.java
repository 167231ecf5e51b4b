package io.pgas.collections.internal.partition;

import static io.pgas.collections.internal.partition.Partition.NOTHING;
import static io.pgas.collections.internal.partition.SharedPartition.bytes;
import static io.pgas.collections.internal.partition.SharedPartition.hash;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.internal.pool.Pool;
import io.pgas.testing.steps.ArrayWorld;
import io.pgas.testing.steps.EveryStep;
import io.pgas.testing.steps.EveryStep.Fate;
import io.pgas.testing.steps.EveryStep.Scene;
import io.pgas.testing.steps.Participant;
import org.junit.jupiter.api.Test;

/** A partition's growth out of its root, which here has several levels, unlike that of {@link BucketGeometry#TINY}. */
class FirstChunkStepsTest {
    private static final BucketGeometry GEOMETRY = new BucketGeometry(3, 3);
    private static final int KIND = 2;
    private static final int ADDED = 16;

    @Test
    void aRemovalFromASmallMapEndsThoughTheMapOutgrowsItsRootMeanwhile() {
        EveryStep.check(Fate.FROZEN, () -> {
            ArrayWorld world = new ArrayWorld(1, 96);
            Pool pool = world.join(0).pools(0).create(KIND);
            Partition others = new Partition(pool, GEOMETRY);
            Participant victim = world.join(0);
            Partition own = new Partition(victim.pools(0).open(pool.token(), KIND), GEOMETRY);
            apply(others, KeyOp.SET, 0);
            return new Scene(
                    victim,
                    () -> apply(own, KeyOp.DELETE, 0),
                    () -> {
                        for (long key = 1; key <= ADDED; key++) {
                            apply(others, KeyOp.SET, key);
                        }
                        assertTrue(others.directory.level() > 0, "it has outgrown its root");
                    },
                    () -> assertEquals(ADDED, others.count()));
        });
    }

    private static void apply(Partition partition, KeyOp op, long key) {
        partition.apply(op, hash(key), bytes(key), NOTHING, NOTHING);
    }
}
