package io.pgas.internal.pool;

import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.pgas.testing.Fiber;
import io.pgas.testing.steps.ArrayWorld;
import io.pgas.testing.steps.EveryStep;
import io.pgas.testing.steps.EveryStep.Fate;
import io.pgas.testing.steps.EveryStep.Scene;
import io.pgas.testing.steps.Participant;
import java.time.Duration;
import java.util.Set;
import java.util.function.LongConsumer;
import org.junit.jupiter.api.Test;

class LateSealTest {
    private static final PoolGeometry FOUR_GUARDS = new PoolGeometry(4096, 2, 1, 4, 1, 15);

    /** Reaches no block, and lets a test act on either side of the sealing. */
    private record AroundSealing(Runnable before, Runnable after) implements Sweep.Structures, Tracer {
        @Override
        public Tracer tracer(Pool pool) {
            before.run();
            return this;
        }

        @Override
        public Set<Long> namedTokens() {
            return Set.of();
        }

        @Override
        public void prepare(Guard guard) {
            after.run();
        }

        @Override
        public void trace(Guard guard, LongConsumer reached) {}
    }

    @Test
    void aSealAtEveryStepOfAnAllocationDoesNotKeepItFromAFullHeapsLastBlock() {
        EveryStep.check(Fate.FROZEN, () -> {
            ArrayWorld world = new ArrayWorld(1, 24, FOUR_GUARDS);
            Participant writer = world.join(0);
            Pool pool = writer.pools(0).create(1);
            long first = allocate(pool);
            // Its seal sends the writer the long way.
            Participant killed = world.join(-1);
            assertThrows(Participant.Killed.class, () -> sweep(killed, new AroundSealing(() -> {}, killed::kill)));
            Participant frozen = world.join(-1);
            Fiber sweeper = new Fiber(() -> sweep(frozen, new AroundSealing(Fiber::suspend, Fiber::suspend)));
            sweeper.resume();
            world.heap(0).limitTo(world.reservedBytes());
            return new Scene(writer, () -> assertNotEquals(first, allocate(pool)), sweeper::resume, sweeper::resume);
        });
    }

    private static long allocate(Pool pool) {
        try (Guard guard = pool.enter()) {
            return guard.allocate(16);
        }
    }

    private static void sweep(Participant sweeper, Sweep.Structures structures) {
        Sweep.run(sweeper.pools(0), structures, Duration.ZERO, new Tally());
    }
}
