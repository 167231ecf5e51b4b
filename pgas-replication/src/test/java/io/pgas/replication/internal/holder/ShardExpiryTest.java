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
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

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

    enum Emptying {
        UPKEEP,
        SIZE,
        CLEAR,
        LOWER_BOUND
    }

    @ParameterizedTest
    @CsvSource({"UPKEEP,false", "UPKEEP,true", "SIZE,false", "CLEAR,true", "LOWER_BOUND,true"})
    void aFullHolderStillFreesEntries(Emptying way, boolean hasFeed) {
        clocks.attachTo(shard.ownHeap());
        ByteMap map = open(new Policy(HOUR, 0, 0), hasFeed);
        Random random = new Random(1);
        byte[] value = new byte[hasFeed ? 1000 : Long.BYTES];
        for (long key = 0; key < (hasFeed ? 1000 : COUNT); key++) {
            random.nextBytes(value);
            map.apply(KeyOp.SET, Codec.LONG.encode(key), value, NOTHING);
        }
        shard.isFull = true;
        switch (way) {
            case UPKEEP, SIZE -> clocks.advance(2 * HOUR);
            case CLEAR -> map.everyRank().clear();
            case LOWER_BOUND -> open(new Policy(HOUR, 0, 64), hasFeed);
        }
        if (way == Emptying.UPKEEP || way == Emptying.LOWER_BOUND) {
            keepUpFor(20_000);
            shard.longestEntry = 0;
            assertEquals(0, map.everyRank().size());
            assertTrue(shard.longestEntry < 100, "the count had to free entries");
        }
        assertEquals(0, map.everyRank().size());
    }

    private ByteMap open(Policy policy, boolean hasFeed) {
        return new ByteMap(shard.cluster(), "map", Codec.LONG, Codec.LONG, policy, hasFeed);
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
