package io.pgas.collections.events;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.collections.Codec;
import io.pgas.collections.internal.events.Batch;
import io.pgas.collections.internal.events.EventBlocks;
import io.pgas.collections.internal.events.EventLog;
import io.pgas.collections.internal.events.Position;
import io.pgas.collections.internal.names.Placement;
import io.pgas.collections.internal.names.Structure;
import io.pgas.collections.internal.sweep.HeapSweep;
import io.pgas.collections.internal.topic.TopicKind;
import io.pgas.internal.pool.Guard;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.pool.StructureCheck;
import io.pgas.testing.steps.ArrayWorld;
import io.pgas.testing.steps.EveryStep;
import io.pgas.testing.steps.EveryStep.Fate;
import io.pgas.testing.steps.EveryStep.Scene;
import io.pgas.testing.steps.Participant;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Stops a user of a log that retains three events at each step, while another appends, moves and reads. */
class EventLogStepsTest {
    private static final int RETAINED = 3;
    private static final int RETAINED_BYTES = RETAINED * 136;
    private static final long VICTIMS = 1000;

    /** More than the log has slots. */
    private static final int LAP = 66;

    enum Act {
        APPEND,
        ANNOUNCE,
        READ,
        MOVE
    }

    @ParameterizedTest
    @EnumSource
    void aStoppedCallerBlocksNoWriterAndEachEventIsReadOnceOrCountedAsMissed(Act act) {
        for (Fate fate : Fate.values()) {
            for (int before : List.of(0, RETAINED + 1)) {
                for (int meanwhile : List.of(1, LAP)) {
                    assertTrue(EveryStep.check(fate, () -> new Trial(before).scene(act, meanwhile)) > 2);
                }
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
                    return trial.scene(Act.APPEND, 1);
                }));
    }

    @Test
    void anEventWithoutRoomIsReportedAfterThoseBeforeItAndWakesItsReader() {
        User user = new Trial(1).survivor;
        user.drain();
        long awaited = user.log.read(user.position).awaited();
        assertTrue(user.log.watch(awaited).nanosUntilTrue().getAsLong() > 0);
        user.log.countUnrecorded();
        assertEquals(0, user.log.watch(awaited).nanosUntilTrue().getAsLong());
        user.append(2);
        user.drain();
        assertEquals(List.of(1L, 2L, -1L), user.heard);
    }

    private static final class User {
        final Participant participant;
        final Pool pool;
        final EventLog log;

        /** Each event, and -1 for each that was missed. */
        final List<Long> heard = new ArrayList<>();

        Position position = new Position(0, 0);

        User(Participant participant) {
            this.participant = participant;
            Structure topic =
                    Structure.open(participant, "it", TopicKind.INSTANCE, List.of(), Placement.on(0), RETAINED_BYTES);
            pool = participant.pools(0).open(topic.token(0), TopicKind.INSTANCE.poolKind());
            log = new EventLog(pool, participant.heap(0).events(), 0);
        }

        void append(long event) {
            try (Guard guard = pool.enter()) {
                log.append(guard, Codec.LONG.encode(event), RETAINED_BYTES);
            }
        }

        void announce(long event) {
            try (Guard guard = pool.enter()) {
                log.settle(log.announce(guard, Codec.LONG.encode(event), RETAINED_BYTES), true);
            }
        }

        void move() {
            participant.pools(0).compact(pool, new EventBlocks(pool, 0));
        }

        void drain() {
            Batch batch;
            do {
                batch = log.read(position);
                LongStream.range(0, batch.missed()).forEach(_ -> heard.add(-1L));
                batch.events().forEach(event -> heard.add(Codec.LONG.decode(event)));
                LongStream.range(0, batch.missedAfter()).forEach(_ -> heard.add(-1L));
                position = batch.next();
            } while (batch.awaited() == Batch.NO_WAIT);
        }
    }

    private static final class Trial {
        final ArrayWorld world = new ArrayWorld(1, 96);
        final User survivor = new User(world.join(0));
        final User victim = new User(world.join(-1));
        long appended;
        boolean returned;

        Trial(int before) {
            append(before);
        }

        Scene scene(Act act, int meanwhile) {
            Runnable operation = () -> {
                switch (act) {
                    case APPEND -> victim.append(VICTIMS);
                    case ANNOUNCE -> victim.announce(VICTIMS);
                    case READ -> victim.drain();
                    case MOVE -> victim.move();
                }
                returned = true;
            };
            return new Scene(victim.participant, operation, () -> survive(meanwhile), () -> check(act));
        }

        private void append(int count) {
            for (int each = 0; each < count; each++) {
                survivor.append(++appended);
                survivor.drain();
            }
        }

        private void survive(int count) {
            survivor.move();
            append(count);
            survivor.participant.pools(0).tidy();
        }

        private void check(Act act) {
            survivor.drain();
            append(1);
            List<Long> others = new ArrayList<>(survivor.heard);
            boolean gotVictims = others.remove((Long) VICTIMS);
            if (act == Act.ANNOUNCE) {
                // Readers wait behind a pending event, and may be lapped meanwhile.
                assertTrue(gotVictims || !returned || others.contains(-1L), others::toString);
                List<Long> events = others.stream().filter(event -> event > 0).toList();
                assertEquals(events.stream().distinct().sorted().toList(), events);
                assertEquals(appended, events.getLast());
                assertTrue(others.size() >= appended && others.size() <= appended + 2, others::toString);
            } else {
                assertTrue(act == Act.APPEND ? gotVictims || !returned : !gotVictims, others::toString);
                assertEquals(LongStream.rangeClosed(1, appended).boxed().toList(), others);
            }
            for (int index = 0; index < victim.heard.size(); index++) {
                assertTrue(List.of(-1L, index + 1L).contains(victim.heard.get(index)), victim.heard::toString);
            }
            assertEquals(Math.min(RETAINED, survivor.position.number()), survivor.log.size());
            checkSweptAndSound();
        }

        private void checkSweptAndSound() {
            Participant participant = survivor.participant;
            assertEquals(
                    List.of(), HeapSweep.run(participant.heap(0), Duration.ZERO).obstacles());
            EventBlocks blocks = new EventBlocks(survivor.pool, 0);
            StructureCheck check = new StructureCheck(participant.pools(0));
            assertTrue(
                    check.check("it", survivor.pool, blocks),
                    () -> check.finish().toString());
            Set<Long> reached = new HashSet<>();
            try (Guard guard = survivor.pool.enter()) {
                blocks.trace(guard, reached::add);
            }
            participant.pools(0).tidy();
            assertEquals(reached.size(), survivor.pool.usage().blocks());
        }
    }
}
