package io.pgas.replication.internal.holder;

import static io.pgas.collections.internal.partition.Partition.NOTHING;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.collections.Codec;
import io.pgas.collections.internal.map.ByteMap;
import io.pgas.collections.internal.partition.KeyOp;
import io.pgas.collections.internal.partition.Policy;
import io.pgas.testing.ManualClocks;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** What the passing of time costs a replicated shard's primary. */
class ShardExpiryTest {
    private static final int COUNT = 20_000;
    private static final long HOUR = 3_600_000;

    private final ManualClocks clocks = new ManualClocks();
    private final LoneShard shard = new LoneShard();

    @Test
    void entriesThatExpireTogetherAreFreedInShortStepsAndAnIdleMapHasFew() {
        clocks.attachTo(shard.ownHeap());
        ByteMap map = new ByteMap(shard.cluster(), "map", Codec.LONG, Codec.LONG, new Policy(HOUR, 0, 0), false);
        LongStream.range(0, COUNT).mapToObj(Codec.LONG::encode).forEach(key -> map.apply(KeyOp.SET, key, key, NOTHING));
        long full = shard.copy.reservedBytes();
        keepUpFor(HOUR / 2);
        int idleSteps = keepUpFor(60_000);
        assertTrue(idleSteps <= 12, () -> idleSteps + " steps in an idle minute");

        clocks.advance(HOUR);
        shard.longestEntry = 0;
        keepUpFor(100 + COUNT / 40);
        assertTrue(shard.longestEntry < 640 << 10, () -> "an entry of " + shard.longestEntry + " bytes");
        assertEquals(0, keepUpFor(HOUR));
        // The first step of compaction only looks.
        shard.maintain();
        for (int steps = 0; shard.maintain(); steps++) {
            assertTrue(steps < 100, "compaction does not end");
        }
        assertTrue(
                shard.copy.reservedBytes() < full / 4,
                () -> shard.copy.reservedBytes() + " of " + full + " bytes are left");
        assertFalse(map.everyRank().items(false).hasNext());
    }

    /** Ticks as a holder does, and returns how many steps there were. */
    private int keepUpFor(long millis) {
        int steps = 0;
        for (long passed = 0; passed < millis; passed += 50) {
            clocks.advance(50);
            steps += shard.keepUp() ? 1 : 0;
        }
        return steps;
    }
}
