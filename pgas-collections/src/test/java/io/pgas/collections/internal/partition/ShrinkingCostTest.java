package io.pgas.collections.internal.partition;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.testing.ManualClocks;
import io.pgas.testing.steps.ArrayWorld;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class ShrinkingCostTest {
    private static final long LIFETIME = 1000;

    @Test
    void theBucketsOfExpiredEntriesGoInLinearTime() {
        long few = accessesToShrink(250);
        long many = accessesToShrink(2000);

        assertTrue(many < 16 * few, () -> "eight times the entries took " + many + " accesses, not 8 times " + few);
    }

    private static long accessesToShrink(int keys) {
        ArrayWorld world = new ArrayWorld(1, 4096);
        TimedPartition timed =
                new TimedPartition(SharedPartition.createIn(world, world.join(0)), new ManualClocks()).join();
        timed.partition().setPolicy(new Policy(LIFETIME, 0, 0), 1);
        for (long key = 0; key < keys; key++) {
            timed.map().set(key, key);
        }
        timed.clocks().advance(2 * LIFETIME);
        timed.reap();
        AtomicLong accesses = new AtomicLong();
        timed.participant().beforeEachStep(accesses::incrementAndGet);

        timed.map().compact();

        long taken = accesses.get();
        assertEquals(Map.of(), timed.map().contents());
        return taken;
    }
}
