package io.pgas.collections.internal.partition;

import static io.pgas.collections.internal.partition.Partition.NOTHING;
import static io.pgas.collections.internal.partition.SharedPartition.bytes;
import static io.pgas.collections.internal.partition.SharedPartition.hash;
import static io.pgas.collections.internal.partition.TimedPartition.ENTRY_BYTES;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.testing.steps.EveryStep;
import io.pgas.testing.steps.EveryStep.Fate;
import io.pgas.testing.steps.EveryStep.Scene;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Expiry and eviction, with the caller frozen or killed at each access while time passes and others go on. */
class ExpiryStepsTest {
    private static final long LIFETIME = 80_000;

    /** The longest that an entry lasts after a read. */
    private static final long RENEWED = LIFETIME + LIFETIME / 8;

    private static final Policy AFTER_WRITE = new Policy(LIFETIME, 0, 0);
    private static final Policy AFTER_ACCESS = new Policy(0, LIFETIME, 0);
    private static final int CAPACITY = 3;
    private static final Policy BOUNDED = new Policy(0, 0, CAPACITY * ENTRY_BYTES);

    @ParameterizedTest
    @EnumSource(Fate.class)
    void aLateRenewalEitherKeepsTheEntryOrFindsItGone(Fate fate) {
        EveryStep.check(fate, () -> lateRenewal(TimedPartition.create(AFTER_ACCESS, 1), map -> map.get(0) != null));
        EveryStep.check(
                fate,
                () -> lateRenewal(
                        TimedPartition.create(AFTER_ACCESS, 1),
                        map -> !map.contents().isEmpty()));
    }

    @Test
    void catchesARenewalThatIsAReadAndAWrite() {
        assertThrows(
                AssertionError.class,
                () -> EveryStep.check(Fate.FROZEN, () -> {
                    TimedPartition others = TimedPartition.create(AFTER_ACCESS, 1);
                    long deadline = others.map().linkedBlocks().getFirst() + Nodes.OPTIONAL_WORDS;
                    others.map().world().heap(0).tearSwapsAt(address -> address == deadline);
                    return lateRenewal(others, map -> !map.contents().isEmpty());
                }));
    }

    /** The victim reads at the last moment, and the others look just after it. */
    private static Scene lateRenewal(TimedPartition others, Predicate<SharedPartition> look) {
        others.clocks().advance(RENEWED);
        TimedPartition victim = others.join();
        AtomicBoolean wasSeen = new AtomicBoolean();
        return new Scene(
                victim.participant(),
                () -> victim.map().get(0),
                () -> {
                    others.clocks().advance(1);
                    wasSeen.set(look.test(others.map()));
                },
                () -> assertEquals(wasSeen.get(), others.map().get(0) != null));
    }

    @ParameterizedTest
    @EnumSource(Fate.class)
    void aRenewalOutlivesAMoveOfItsNode(Fate fate) {
        for (boolean victimMoves : new boolean[] {true, false}) {
            EveryStep.check(fate, () -> {
                TimedPartition others = TimedPartition.create(AFTER_ACCESS, 1);
                others.clocks().advance(LIFETIME);
                TimedPartition victim = others.join();
                Runnable move = (victimMoves ? victim : others).map()::compact;
                Runnable read = () ->
                        assertEquals(0, (victimMoves ? others : victim).map().get(0));
                return new Scene(victim.participant(), victimMoves ? move : read, victimMoves ? read : move, () -> {
                    others.clocks().advance(victimMoves || victim.participant().isAlive() ? LIFETIME : 0);
                    assertEquals(0, others.map().get(0));
                });
            });
        }
    }

    @ParameterizedTest
    @EnumSource(Fate.class)
    void anAdditionNeverBuildsOnAValueThatOthersHaveSeenExpire(Fate fate) {
        EveryStep.check(fate, () -> {
            TimedPartition others = TimedPartition.create(AFTER_WRITE, 3);
            others.clocks().advance(LIFETIME);
            TimedPartition victim = others.join();
            AtomicBoolean hadExpired = new AtomicBoolean();
            return new Scene(
                    victim.participant(),
                    () -> victim.partition().add(hash(2), bytes(2), 10),
                    () -> {
                        others.clocks().advance(1);
                        hadExpired.set(others.map().get(2) == null);
                    },
                    () -> {
                        Long sum = others.map().get(2);
                        assertEquals(
                                !hadExpired.get()
                                        ? Long.valueOf(12)
                                        : victim.participant().isAlive() ? Long.valueOf(10) : null,
                                sum);
                        assertEndsEmpty(others, victim);
                    });
        });
    }

    @ParameterizedTest
    @EnumSource(Fate.class)
    void aPassAndAWriteAtOnceLeaveNoDeadlineUnnoticed(Fate fate) {
        for (boolean victimReaps : new boolean[] {true, false}) {
            EveryStep.check(fate, () -> {
                TimedPartition others = TimedPartition.create(AFTER_WRITE, 2);
                others.clocks().advance(LIFETIME + 1);
                TimedPartition victim = others.join();
                Runnable reap = (victimReaps ? victim : others)::reap;
                Runnable write = () -> (victimReaps ? others : victim)
                        .partition()
                        .store(KeyOp.SET, hash(7), bytes(7), bytes(7), NOTHING, Lifetime.own(5));
                return new Scene(
                        victim.participant(),
                        victimReaps ? reap : write,
                        victimReaps ? write : reap,
                        () -> assertEndsEmpty(others, victim));
            });
        }
    }

    @ParameterizedTest
    @EnumSource(Fate.class)
    void aWriteThatOverlapsANewPolicyComesUnderIt(Fate fate) {
        for (boolean victimWrites : new boolean[] {true, false}) {
            EveryStep.check(fate, () -> {
                TimedPartition others = TimedPartition.create(Policy.NONE, 2);
                TimedPartition victim = others.join();
                TimedPartition opener = victimWrites ? others : victim;
                Runnable write = () -> (victimWrites ? victim : others).map().set(1, 5);
                Runnable open = () -> {
                    opener.partition().setPolicy(AFTER_WRITE, 1);
                    opener.reap();
                };
                return new Scene(victim.participant(), victimWrites ? write : open, victimWrites ? open : write, () -> {
                    others.partition().setPolicy(AFTER_WRITE, 1);
                    sweepIfKilled(others, victim);
                    others.assertCountsAreExact();
                    assertEquals(0, others.map().get(0));
                    assertTrue(others.map().get(1) == 5 || (victimWrites && fate == Fate.KILLED));
                    assertEndsEmpty(others, victim);
                });
            });
        }
    }

    @ParameterizedTest
    @EnumSource(Fate.class)
    void theBoundHoldsWhoeverStopsAndItsRoomComesBackAfterADeath(Fate fate) {
        EveryStep.check(fate, () -> eviction(TimedPartition.create(BOUNDED, CAPACITY)));
    }

    @Test
    void catchesAReservationThatIsAReadAndAWrite() {
        assertThrows(
                AssertionError.class,
                () -> EveryStep.check(Fate.FROZEN, () -> {
                    TimedPartition others = TimedPartition.create(BOUNDED, CAPACITY);
                    long weight = others.partition().root.address(Root.WEIGHT);
                    others.map().world().heap(0).tearSwapsAt(address -> address == weight);
                    return eviction(others);
                }));
    }

    private static Scene eviction(TimedPartition others) {
        TimedPartition victim = others.join();
        Runnable writes = () -> LongStream.range(20, 23).forEach(key -> {
            others.map().set(key, key);
            Map<Long, Long> contents = others.map().contents();
            assertTrue(contents.containsKey(key) && contents.size() <= CAPACITY, contents::toString);
        });
        return new Scene(victim.participant(), () -> victim.map().set(10, 10), writes, () -> {
            assertTrue(others.map().contents().size() <= CAPACITY);
            others.map().assertSound();
            sweepIfKilled(others, victim);
            others.assertCountsAreExact();
            others.map().set(30, 30);
            assertEquals(CAPACITY, others.map().contents().size());
        });
    }

    /** Lets every lifetime pass. One pass must then free everything, with nobody reading. */
    private static void assertEndsEmpty(TimedPartition others, TimedPartition victim) {
        sweepIfKilled(others, victim);
        others.clocks().advance(LIFETIME + 1);
        others.reap();
        assertEquals(0, others.partition().countUnlessExpired());
        assertEquals(0, others.partition().statistics().weighedBytes());
    }

    private static void sweepIfKilled(TimedPartition others, TimedPartition victim) {
        if (!victim.participant().isAlive()) {
            others.recount();
        }
    }
}
