package io.pgas.collections.map;

import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.collections.Codec;
import io.pgas.collections.internal.partition.BucketGeometry;
import io.pgas.collections.internal.partition.KeyOp;
import io.pgas.collections.internal.partition.Partition;
import io.pgas.internal.pool.Pool;
import io.pgas.testing.steps.ArrayWorld;
import io.pgas.testing.steps.Participant;
import org.junit.jupiter.api.Test;

/** A search that is kept going, by keys that leave behind it and come back ahead in the same blocks, reports no cycle. */
class LongWalkTest {
    private static final long HASH = 7;
    private static final int KEYS = 6;
    private static final int MOVES = 300;

    @Test
    void reusedBlocksAreNotTakenForACycle() {
        int longestWalk = 0;
        for (int period = 3; period < 14; period++) {
            ArrayWorld world = new ArrayWorld(1, 64);
            Pool pool = world.join(0).pools(0).create(2);
            Partition writer = new Partition(pool, BucketGeometry.TINY);
            for (long key = 0; key < KEYS; key++) {
                apply(writer, KeyOp.SET, key);
            }
            Participant reader = world.join(-1);
            Partition searched = new Partition(reader.pools(0).open(pool.token(), 2), BucketGeometry.TINY);
            int stepsPerMove = period;
            int[] steps = {0};
            reader.beforeEachStep(() -> {
                int move = ++steps[0] / stepsPerMove - 4;
                if (steps[0] % stepsPerMove == 0 && move >= 0 && move < MOVES) {
                    apply(writer, KeyOp.DELETE, move % KEYS);
                    apply(writer, KeyOp.SET, move % KEYS);
                }
            });
            assertNull(searched.get(HASH, Codec.LONG.encode(-1L)));
            longestWalk = Math.max(longestWalk, steps[0]);
        }
        assertTrue(longestWalk > MOVES, "the search was never kept going: " + longestWalk);
    }

    private static void apply(Partition map, KeyOp op, long key) {
        map.apply(op, HASH, Codec.LONG.encode(key), Partition.NOTHING, Partition.NOTHING);
    }
}
