package io.pgas.collections.sweep;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.collections.sweep.Subject.Bag;
import io.pgas.internal.pool.Guard;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.pool.Sweep;
import io.pgas.internal.pool.Tally;
import io.pgas.internal.pool.Tally.Item;
import io.pgas.internal.pool.Tracer;
import io.pgas.testing.Fiber;
import io.pgas.testing.steps.ArrayWorld;
import io.pgas.testing.steps.Participant;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Sweepers and workers that take turns of random length, access by access, so that a seed replays a failure. */
class SweepRacesTest {
    private static final int SEEDS = Integer.getInteger("pgas.sweep.seeds", 12);
    private static final Duration PATIENCE = Duration.ofMinutes(1);
    private static final int KIND = 120;
    private static final int KILLS = 3;
    private static final int MOST_TURNS = 200_000;

    /** Runs participants' tasks interleaved. */
    private static final class Turns {
        private record Task(Participant participant, Fiber fiber) {}

        private final Random random;
        private final List<Task> running = new ArrayList<>();

        Turns(Random random) {
            this.random = random;
        }

        void start(Participant participant, Runnable work) {
            running.add(new Task(participant, new Fiber(() -> {
                work.run();
                running.removeIf(task -> task.participant.equals(participant));
            })));
        }

        void finish() {
            for (int turn = 0; !running.isEmpty(); turn++) {
                assertTrue(turn < MOST_TURNS, "somebody never finishes");
                Task task = running.get(random.nextInt(running.size()));
                task.participant.after(1 + random.nextInt(1 << random.nextInt(8)), Fiber::suspend);
                task.fiber.resume();
            }
        }
    }

    /** Says that nothing in a pool is linked, which is true of a block only once it has been unlinked. */
    private record NothingLinked(long token) implements Sweep.Structures {
        @Override
        public Tracer tracer(Pool pool) {
            return (_, _) -> {};
        }

        @Override
        public Set<Long> namedTokens() {
            return Set.of(token);
        }
    }

    @ParameterizedTest
    @EnumSource
    void twoSweepersAmongWorkersRecoverOnlyWhatTheDeadLeaked(Subject subject) {
        Tally recovered = new Tally();
        forEachSeed(SEEDS, random -> {
            Stage stage = new Stage(subject, 4);
            boolean death = random.nextBoolean();
            for (int kill = 0; death && kill < KILLS; kill++) {
                stage.killAfter(random.nextInt(80));
            }
            Turns turns = new Turns(random);
            List<Tally> tallies = new ArrayList<>();
            for (int index = 0; index < 2; index++) {
                Participant sweeper = stage.world.join(-1);
                turns.start(sweeper, () -> tallies.add(Stage.sum(subject.sweep(sweeper, PATIENCE))));
                Participant worker = stage.world.join(-1);
                Bag bag = stage.bag(worker);
                turns.start(worker, () -> work(stage, bag, () -> tallies.size() == 2));
            }
            turns.finish();
            Tally total = Stage.sum(tallies);
            recovered.addAll(total);
            if (death) {
                stage.sweepCompletely();
            } else {
                assertEquals(0, total.get(Item.BYTES) + total.get(Item.MISCOUNTS) + total.get(Item.LIST_SLOTS));
            }
            stage.checkWholeAndWithoutLeak();
        });
        assertTrue(recovered.get(Item.BLOCKS) > 0, recovered::toString);
    }

    @Test
    void aRetiredBlockThatPassesFromHazardToHazardIsNotTakenForLeaked() {
        forEachSeed(5 * SEEDS, random -> assertEquals(0, sweepAmongProbers(random, true)));
    }

    @Test
    void theControlThatDropsItsBlockInsteadOfRetiringItIsCaught() {
        assertThrows(
                AssertionError.class,
                () -> forEachSeed(SEEDS, random -> assertEquals(0, sweepAmongProbers(random, false))));
    }

    /** Returns how many blocks a sweep frees while three callers keep probing one that is no longer linked. */
    private static long sweepAmongProbers(Random random, boolean retires) {
        ArrayWorld world = new ArrayWorld(1, 24);
        Pool pool = world.join(0).pools(0).create(KIND);
        Turns turns = new Turns(random);
        Tally tally = new Tally();
        boolean[] swept = {false};
        try (Guard remover = pool.enter()) {
            long block = remover.allocate(16);
            for (int index = 0; index < 3; index++) {
                Participant prober = world.join(-1);
                Pool same = prober.pools(0).open(pool.token(), KIND);
                Guard first = same.enter();
                first.probe(0, block);
                turns.start(prober, () -> {
                    first.close();
                    while (!swept[0]) {
                        try (Guard guard = same.enter()) {
                            for (int look = 0; look < 5; look++) {
                                guard.probe(0, block);
                            }
                        }
                    }
                });
            }
            if (retires) {
                remover.retire(block);
            }
        }
        Participant sweeper = world.join(-1);
        turns.start(sweeper, () -> {
            Sweep.run(sweeper.pools(0), new NothingLinked(pool.token()), PATIENCE, tally);
            swept[0] = true;
        });
        turns.finish();
        return tally.get(Item.BLOCKS);
    }

    private static void work(Stage stage, Bag bag, BooleanSupplier done) {
        while (!done.getAsBoolean()) {
            stage.add(bag);
            while (!stage.take(bag)) {
                Fiber.suspend();
            }
        }
    }

    private static void forEachSeed(int seeds, Consumer<Random> trial) {
        for (int seed = 0; seed < seeds; seed++) {
            try {
                trial.accept(new Random(new SplittableRandom(seed).nextLong()));
            } catch (RuntimeException | AssertionError failure) {
                throw new AssertionError("with seed " + seed + ": " + failure, failure);
            }
        }
    }
}
