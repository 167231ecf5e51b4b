package io.pgas.collections.sweep;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.collections.internal.names.Catalog;
import io.pgas.collections.internal.names.Structure;
import io.pgas.collections.internal.sweep.ClusterSweep;
import io.pgas.collections.sweep.Subject.Bag;
import io.pgas.internal.pool.Guard;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.pool.Tally;
import io.pgas.internal.pool.Tally.Item;
import io.pgas.testing.steps.ArrayWorld;
import io.pgas.testing.steps.EveryStep;
import io.pgas.testing.steps.EveryStep.Fate;
import io.pgas.testing.steps.EveryStep.Scene;
import io.pgas.testing.steps.Participant;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A sweep after a kill at every step, beside an operation frozen at every step, and itself frozen or killed. */
class SweepStepsTest {
    /** A sweep takes thousands of steps, so by default it is interrupted at only some. */
    private static final int STRIDE = Integer.getInteger("pgas.sweep.stride", 41);

    @ParameterizedTest
    @EnumSource
    void afterAKillAtEveryStepASweepLeavesNoLeak(Subject subject) {
        Tally recovered = new Tally();
        for (int items : new int[] {0, 3}) {
            EveryStep.check(
                    Fate.KILLED, () -> addAndTake(subject, items, stage -> recovered.addAll(stage.sweepCompletely())));
        }
        assertTrue(recovered.get(Item.BLOCKS) > 0 && recovered.get(Item.SLABS) > 0, recovered::toString);
        assertEquals(subject == Subject.MAP, recovered.get(Item.MISCOUNTS) > 0);
        assertEquals(subject == Subject.LIST, recovered.get(Item.LIST_NODES) > 0);
        assertEquals(subject == Subject.LIST, recovered.get(Item.LIST_SLOTS) > 0);
    }

    @ParameterizedTest
    @EnumSource
    void aSweepAtEveryStepOfAFrozenOperationTakesNothingThatItNeeds(Subject subject) {
        Tally recovered = new Tally();
        Consumer<Stage> sweep = stage -> recovered.addAll(stage.sweep(stage.survivor));
        // Churn reuses what was wrongly freed, but also makes the frozen caller look again.
        for (Consumer<Stage> meanwhile : List.of(sweep, sweep.andThen(Stage::churn))) {
            EveryStep.check(Fate.FROZEN, () -> addAndTake(subject, 3, meanwhile));
        }
        assertEquals(0, recovered.get(Item.BYTES) + recovered.get(Item.MISCOUNTS) + recovered.get(Item.LIST_SLOTS));
        assertTrue(recovered.obstacles().getFirst().contains("stopped process"), recovered::toString);
    }

    @ParameterizedTest
    @EnumSource
    void aSweeperThatIsFrozenOrKilledStopsNobodyAndCorruptsNothing(Subject subject) {
        List<Integer> deaths = leakyDeaths(subject);
        for (Fate fate : Fate.values()) {
            int steps = EveryStep.check(fate, STRIDE, () -> sweepAfterDeaths(subject, deaths));
            assertTrue(steps > 500, "steps: " + steps);
        }
    }

    @ParameterizedTest
    @EnumSource
    void creatingAndDestroyingLeaveNothingThatASweepDoesNotRecover(Fate fate) {
        ArrayWorld undisturbed = new ArrayWorld(2, 32);
        Participant only = undisturbed.join(0);
        Subject.LIST.open(only).destroy();
        long sound = Stage.bytesBesideGuards(undisturbed, only);
        Tally recovered = new Tally();
        EveryStep.check(fate, () -> {
            ArrayWorld world = new ArrayWorld(2, 32);
            Participant sweeper = world.join(0);
            Participant victim = world.join(-1);
            return new Scene(
                    victim,
                    () -> Subject.LIST.open(victim).destroy(),
                    () -> recovered.addAll(Stage.sum(ClusterSweep.run(sweeper, Duration.ZERO))),
                    () -> {
                        for (int rank = 0; rank < 2; rank++) {
                            new Catalog(sweeper.pools(rank))
                                    .list()
                                    .forEach(part -> assertFalse(Structure.listed(sweeper, part.descriptor())
                                                    .isRemnant(0)
                                            || Structure.listed(sweeper, part.descriptor())
                                                    .isRemnant(1)));
                        }
                        Subject.LIST.open(sweeper).destroy();
                        assertEquals(sound, Stage.bytesBesideGuards(world, sweeper));
                    });
        });
        assertTrue(recovered.get(Item.POOLS) > 0, recovered::toString);
    }

    @Test
    void aFullHeapLendsItsSealedSlabsToWritersAndTheSweepLeavesThemAlone() {
        Tally recovered = new Tally();
        EveryStep.check(Fate.FROZEN, STRIDE, () -> {
            Stage stage = new Stage(Subject.QUEUE, 3);
            Bag bag = stage.bag(stage.survivor);
            Participant sweeper = stage.world.join(-1);
            // A tiny heap starts with two guards, and tidying holds both. A third brings another page of them.
            Pool anchor = stage.survivor.pools(0).anchor();
            try (Guard _ = anchor.enter();
                    Guard _ = anchor.enter();
                    Guard _ = anchor.enter()) {
                stage.world.heap(0).limitTo(stage.world.reservedBytes());
            }
            return new Scene(sweeper, () -> recovered.addAll(stage.sweep(sweeper)), () -> addOrFail(stage, bag), () -> {
                stage.world.heap(0).limitTo(Long.MAX_VALUE);
                stage.checkWholeAndWithoutLeak();
            });
        });
        assertTrue(recovered.isEmpty(), recovered::toString);
        assertTrue(recovered.obstacles().getFirst().contains("so full"), recovered::toString);
    }

    @Test
    void aPoolWhoseReachableBlocksAreUnknownKeepsThemAll() {
        ArrayWorld world = new ArrayWorld(1, 32);
        Participant owner = world.join(0);
        Pool pool = owner.pools(0).create(120);
        try (Guard guard = pool.enter()) {
            guard.allocate(16);
        }
        assertTrue(Stage.sum(ClusterSweep.run(world.join(-1), Duration.ZERO)).isEmpty());
        assertEquals(1, pool.usage().blocks());
    }

    private static void addOrFail(Stage stage, Bag bag) {
        try {
            stage.add(bag);
        } catch (OutOfGlobalMemoryException full) {
            throw new AssertionError("the sweeper kept a writer from the last free block", full);
        }
    }

    private static Scene addAndTake(Subject subject, int items, Consumer<Stage> meanwhile) {
        Stage stage = new Stage(subject, items);
        Participant victim = stage.world.join(-1);
        Bag bag = stage.bag(victim);
        return new Scene(
                victim,
                () -> {
                    stage.add(bag);
                    stage.take(bag);
                    stage.take(bag);
                },
                () -> meanwhile.accept(stage),
                stage::checkWholeAndWithoutLeak);
    }

    /** Finds steps at which callers, killed one after another, leave one leak of each sort that the subject has. */
    private static List<Integer> leakyDeaths(Subject subject) {
        List<Integer> deaths = new ArrayList<>();
        long sorts = 0;
        for (int step = 0; step < 300 && deaths.size() < 4; step++) {
            deaths.add(step);
            Tally tally = afterDeaths(subject, deaths).sweepCompletely();
            long found =
                    Stream.of(Item.values()).filter(item -> tally.get(item) > 0).count();
            if (found > sorts) {
                sorts = found;
            } else {
                deaths.removeLast();
            }
        }
        assertTrue(sorts >= 3, "sorts of leak: " + sorts);
        return deaths;
    }

    private static Stage afterDeaths(Subject subject, List<Integer> deaths) {
        Stage stage = new Stage(subject, 2);
        deaths.forEach(stage::killAfter);
        return stage;
    }

    private static Scene sweepAfterDeaths(Subject subject, List<Integer> deaths) {
        Stage stage = afterDeaths(subject, deaths);
        Participant sweeper = stage.world.join(-1);
        return new Scene(
                sweeper,
                () -> stage.sweep(sweeper),
                () -> {
                    stage.churn();
                    stage.sweep(stage.survivor);
                },
                () -> {
                    stage.sweepCompletely();
                    stage.checkWholeAndWithoutLeak();
                });
    }
}
