package io.pgas.collections.events;

import static io.pgas.collections.internal.partition.Partition.NOTHING;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.collections.Codec;
import io.pgas.collections.internal.events.Batch;
import io.pgas.collections.internal.events.Position;
import io.pgas.collections.internal.map.MapKind;
import io.pgas.collections.internal.names.Placement;
import io.pgas.collections.internal.names.Structure;
import io.pgas.collections.internal.partition.BucketGeometry;
import io.pgas.collections.internal.partition.Change;
import io.pgas.collections.internal.partition.KeyHash;
import io.pgas.collections.internal.partition.KeyOp;
import io.pgas.collections.internal.partition.Partition;
import io.pgas.collections.internal.partition.Reaper;
import io.pgas.collections.internal.sweep.HeapSweep;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.pool.StructureCheck;
import io.pgas.testing.steps.ArrayWorld;
import io.pgas.testing.steps.EveryStep;
import io.pgas.testing.steps.EveryStep.Fate;
import io.pgas.testing.steps.EveryStep.Scene;
import io.pgas.testing.steps.Participant;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Stops a writer of one key at each step while another writes it too. The events must tell the key's true history. */
class ChangeFeedStepsTest {
    private static final int STRIDE = Integer.getInteger("pgas.steps.stride", 7);
    private static final byte[] KEY = Codec.LONG.encode(7L);

    /** As a value, this stands for a removal or an absent key. */
    private static final long NONE = 0;

    private static final long VICTIMS = 100;

    /** What the other writer stores. With the first, the key comes and goes while an insertion is under way. */
    private static final List<List<Long>> SCRIPTS = List.of(List.of(2L, NONE), List.of(NONE, 2L), List.of(2L));

    /** A write, and what it found. */
    private record Step(long from, long to) {}

    @ParameterizedTest
    @EnumSource
    void eventsAreInTheOrderOfTheChangesAndOnlyADeadWritersIsInDoubt(Fate fate) {
        for (long first : List.of(NONE, 1L)) {
            for (long victims : List.of(NONE, VICTIMS)) {
                for (List<Long> script : SCRIPTS) {
                    assertTrue(EveryStep.check(fate, STRIDE, () -> new Trial(first).scene(victims, script)) > 2);
                }
            }
        }
    }

    @Test
    void aCopyThatIsReadAfterSubscribingIsNotLeftStaleByAWriteThatWasUnderWay() {
        for (long first : List.of(NONE, 1L)) {
            for (long victims : List.of(NONE, VICTIMS)) {
                assertTrue(EveryStep.check(Fate.FROZEN, () -> new Trial(first).subscribing(victims)) > 2);
            }
        }
    }

    /** Otherwise one that polls for a key would keep it from being inserted, and fill the log with the writer's attempts. */
    @Test
    void callsThatChangeNothingNeverMakeAnInsertionStartAgain() {
        EveryStep.check(Fate.FROZEN, () -> {
            Trial trial = new Trial(NONE);
            Partition own = trial.partitionOf(trial.victim);
            Runnable poll = () -> {
                var _ = trial.survivors.get(trial.hash, KEY);
                var _ = trial.survivors.apply(KeyOp.REMOVE_IF, trial.hash, KEY, NOTHING, KEY);
            };
            return new Scene(
                    trial.victim,
                    () -> trial.write(own, VICTIMS),
                    poll,
                    () -> assertEquals(1, trial.survivors.changes().size()));
        });
    }

    @Test
    void aWriteThatEndsInAnErrorHoldsNoReaderUpAndIsNotPassedOver() {
        for (long first : List.of(NONE, 1L)) {
            for (long victims : List.of(NONE, VICTIMS)) {
                int step = 0;
                while (new Trial(first).failAndCheck(victims, step)) {
                    step++;
                }
                assertTrue(step > 2);
            }
        }
    }

    @Test
    void swapsThatAreAReadAndAWriteAreCaught() {
        assertThrows(
                AssertionError.class,
                () -> EveryStep.check(Fate.FROZEN, () -> {
                    Trial trial = new Trial(1);
                    trial.world.heap(0).tearSwaps();
                    return trial.scene(VICTIMS, List.of(2L));
                }));
    }

    private static long decode(byte[] value) {
        return value == null ? NONE : Codec.LONG.decode(value);
    }

    private static final class Trial {
        final ArrayWorld world = new ArrayWorld(1, 128);
        final Participant survivor = world.join(0);
        final Participant victim = world.join(-1);
        final Structure map = Structure.open(survivor, "it", MapKind.INSTANCE, List.of(), Placement.on(0), 0);
        final long hash = KeyHash.of(map.descriptor().id(), KEY);
        final Partition survivors = partitionOf(survivor);
        final List<Step> steps = new ArrayList<>();

        Position start;
        long copy;

        Trial(long first) {
            write(survivors, first);
        }

        Scene scene(long victims, List<Long> script) {
            Partition own = partitionOf(victim);
            return new Scene(
                    victim,
                    () -> write(own, victims),
                    () -> {
                        compact();
                        script.forEach(value -> write(survivors, value));
                    },
                    this::check);
        }

        Scene subscribing(long victims) {
            Partition own = partitionOf(victim);
            return new Scene(
                    victim,
                    () -> write(own, victims),
                    () -> {
                        start = survivors.changes().end();
                        copy = decode(survivors.get(hash, KEY));
                    },
                    () -> {
                        Batch batch = survivors.changes().read(start);
                        assertEquals(0, batch.missed() + batch.missedAfter());
                        for (byte[] event : batch.events()) {
                            Change change = Change.read(event);
                            copy = change.type() == Change.Type.PUT ? decode(change.value()) : NONE;
                        }
                        assertEquals(victims, copy);
                    });
        }

        /** Tells whether the write reached the step. */
        boolean failAndCheck(long victims, int step) {
            Partition own = partitionOf(victim);
            long before = decode(survivors.get(hash, KEY));
            Position position = survivors.changes().end();
            boolean[] isReached = {false};
            victim.after(step, () -> {
                isReached[0] = true;
                throw new OutOfMemoryError("planted");
            });
            try {
                write(own, victims);
            } catch (OutOfMemoryError _) {
                // Its process lives on.
            }
            Batch batch = survivors.changes().read(position);
            assertEquals(survivors.changes().size(), batch.next().number(), "readers are held up after step " + step);
            boolean isTold = batch.events().size() + batch.missed() + batch.missedAfter() > 0;
            assertTrue(isTold || decode(survivors.get(hash, KEY)) == before, "no word of a change after step " + step);
            return isReached[0];
        }

        private Partition partitionOf(Participant participant) {
            Pool pool = participant.pools(0).open(map.token(0), MapKind.INSTANCE.poolKind());
            return new Partition(pool, BucketGeometry.STANDARD, participant.heap(0), true);
        }

        private void compact() {
            survivor.pools(0).compact(survivors.pool(), MapKind.INSTANCE.relocator(survivors.pool(), survivor.heap(0)));
        }

        private void write(Partition partition, long value) {
            KeyOp op = value == NONE ? KeyOp.REMOVE : KeyOp.PUT;
            long old = decode(partition.apply(op, hash, KEY, Codec.LONG.encode(value), NOTHING));
            if (old != NONE || value != NONE) {
                steps.add(new Step(old, value));
            }
        }

        private void check() {
            assertEquals(
                    List.of(), HeapSweep.run(survivor.heap(0), Duration.ZERO).obstacles());
            var _ = new Reaper(survivors).step(0);
            assertEquals(survivors.page(0, 10, false).items().size(), survivors.count());
            assertEquals(0, survivors.statistics().expirations());
            StructureCheck check = new StructureCheck(survivor.pools(0));
            var tracer = MapKind.INSTANCE.tracer(survivors.pool(), survivor.heap(0), map.descriptor());
            assertTrue(
                    check.check("it", survivors.pool(), tracer),
                    () -> check.finish().toString());

            List<Step> told = new ArrayList<>();
            long missed = 0;
            long value = NONE;
            Position position = new Position(0, 0);
            for (long awaited = Batch.NO_WAIT; awaited == Batch.NO_WAIT; ) {
                Batch batch = survivors.changes().read(position);
                missed += batch.missed() + batch.missedAfter();
                for (byte[] event : batch.events()) {
                    Change change = Change.read(event);
                    boolean isPut = change.type() == Change.Type.PUT;
                    told.add(new Step(isPut ? value : decode(change.value()), isPut ? decode(change.value()) : NONE));
                    value = told.getLast().to;
                }
                position = batch.next();
                awaited = batch.awaited();
            }
            assertEquals(survivors.changes().end(), position);
            assertTrue(missed <= (victim.isAlive() ? 0 : 1), "a gap without a death");
            if (missed == 0) {
                assertEquals(decode(survivors.get(hash, KEY)), value);
                assertTrue(told.containsAll(steps), () -> "the events " + told + " are not the writes " + steps);
                assertTrue(told.size() <= steps.size() + (victim.isAlive() ? 0 : 1), told::toString);
            }
        }
    }
}
