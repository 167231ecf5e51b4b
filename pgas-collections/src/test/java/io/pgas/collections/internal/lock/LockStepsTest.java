package io.pgas.collections.internal.lock;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.collections.internal.names.Placement;
import io.pgas.collections.internal.names.Structure;
import io.pgas.collections.internal.shard.Shard;
import io.pgas.testing.steps.ArrayWorld;
import io.pgas.testing.steps.EveryStep;
import io.pgas.testing.steps.EveryStep.Fate;
import io.pgas.testing.steps.EveryStep.Scene;
import io.pgas.testing.steps.Participant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The lock's algorithm in made-up time, with a process frozen or killed at each of its steps. */
class LockStepsTest {
    private static final long LEASE = 6000;
    private static final String TWO_HOLDERS = "two processes rely on the lock";

    /** What the victim is doing. */
    enum Move {
        ACQUIRE,
        TAKE_FROM_THE_DEAD,
        ACQUIRE_AFTER_A_REBOOT,
        JOIN_THE_LINE,
        TAKE_ITS_TURN,
        RENEW,
        RELEASE
    }

    @ParameterizedTest
    @EnumSource
    void nobodyIsHeldUpForLongAndNoTwoRelyOnTheLock(Move move) {
        for (Fate fate : Fate.values()) {
            for (long pause : List.of(0L, LEASE / 2, 2 * LEASE)) {
                assertTrue(EveryStep.check(fate, () -> scene(move, pause, false)) > 4);
            }
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"ACQUIRE", "TAKE_ITS_TURN"})
    void aLeaseThatIsTimedFromTheReplyIsCaught(Move move) {
        AssertionError caught = assertThrows(
                AssertionError.class, () -> EveryStep.check(Fate.FROZEN, () -> scene(move, 2 * LEASE, true)));
        assertTrue(caught.getMessage().contains(TWO_HOLDERS), caught::getMessage);
    }

    @ParameterizedTest
    @ValueSource(longs = {-1_000_000, -1, LEASE, 1_000_000})
    void anotherHostsClockAndDateNeitherEndALeaseNorLowerAToken(long difference) {
        Stage stage = new Stage();
        assertTrue(stage.join().acquire(false));
        stage.moveToAnotherHost(difference);
        Member rival = stage.join();
        assertFalse(rival.acquire(false));
        stage.now += LEASE;
        assertFalse(rival.acquire(false));
        stage.now++;
        assertTrue(rival.acquire(false));
    }

    @Test
    void aStepOfTheDateEndsNoLease() {
        Stage stage = new Stage();
        assertTrue(stage.join().acquire(false));
        stage.dateOffset += 1_000_000;
        assertFalse(stage.join().acquire(false));
    }

    @Test
    void aRenewalThatIsAnsweredLateDoesNotBringALostLeaseBack() {
        Lease lease = new Lease(Bid.of(1, false), 0, LEASE);
        lease.renewed(nanos(LEASE / 2), nanos(LEASE));
        assertEquals(0, lease.nanosLeft(nanos(LEASE)));
        assertNotNull(lease.loss());
    }

    @Test
    void aFreeLockIsKeptForTheFirstWaiterUntilItSeemsDead() {
        Stage stage = new Stage();
        Member holder = stage.join();
        Member dead = stage.join();
        Member live = stage.join();
        assertTrue(holder.acquire(true));
        assertFalse(dead.acquire(true) || live.acquire(true));
        holder.release();
        assertEquals(0, dead.nanosUntilTurn());
        assertEquals(nanos(LeasedLock.FIRST_TURN_MILLIS), live.nanosUntilTurn());
        assertFalse(live.acquire(true) || holder.acquire(false));

        stage.now += LeasedLock.FIRST_TURN_MILLIS;
        assertFalse(holder.acquire(false));
        assertTrue(live.acquire(true));
        live.release();
        assertTrue(holder.acquire(false), "the dead waiter is passed over only once");
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 63, 64, 65, 100})
    void processesThatAlwaysComeBackAllGetTurns(int count) {
        Stage stage = new Stage();
        List<Member> processes = Stream.generate(stage::join).limit(count).toList();
        Member holder = processes.getFirst();
        processes.forEach(process -> process.acquire(true));
        for (int turn = 1; turn < 4 * count; turn++) {
            holder.release();
            assertFalse(holder.acquire(true));
            // The same processes are always the slowest to wake.
            List<Member> woken = processes.stream()
                    .filter(process -> process.nanosUntilTurn() == 0)
                    .toList();
            List<Member> winners =
                    woken.stream().filter(process -> process.acquire(true)).toList();
            assertEquals(1, winners.size());
            holder = winners.getFirst();
            // Those who share the winner's place enter their tickets again.
            processes.stream()
                    .filter(process -> process.bid.isInLine() && process.nanosUntilTurn() == 0)
                    .forEach(process -> assertFalse(process.acquire(true)));
            if (count <= WaitingLine.SIZE) {
                assertEquals(List.of(processes.get(turn % count)), woken);
            }
        }
        assertNull(processes.stream()
                .filter(process -> process.grants == 0)
                .findAny()
                .orElse(null));
    }

    private static Scene scene(Move move, long pause, boolean timesFromTheReply) {
        Stage stage = new Stage();
        Member earlier = stage.join();
        assertTrue(earlier.acquire(true));
        if (move == Move.ACQUIRE_AFTER_A_REBOOT) {
            stage.moveToAnotherHost(3 * LEASE);
        }
        Member victim = stage.join();
        Member rival = stage.join();
        victim.timesFromTheReply = timesFromTheReply;
        switch (move) {
            case ACQUIRE -> earlier.release();
            case TAKE_FROM_THE_DEAD -> stage.now += LEASE + 1;
            case ACQUIRE_AFTER_A_REBOOT, JOIN_THE_LINE -> {}
            case TAKE_ITS_TURN, RENEW, RELEASE -> {
                assertFalse(victim.acquire(true));
                earlier.release();
                assertTrue(move == Move.TAKE_ITS_TURN || victim.acquire(true));
                stage.now += LEASE / 6;
            }
        }
        Runnable operation = switch (move) {
            case RENEW -> victim::renew;
            case RELEASE -> victim::release;
            default -> () -> victim.acquire(true);
        };
        Runnable meanwhile = () -> {
            stage.now += pause;
            rival.acquire(true);
        };
        return new Scene(victim.participant, operation, meanwhile, () -> {
            if (rival.lease != null) {
                assertTrue(rival.renew(), "the victim has taken the lock from its holder");
                rival.release();
            }
            stage.now += LEASE + 2 * LeasedLock.FIRST_TURN_MILLIS;
            assertTrue(rival.acquire(true), "the lock is stuck");
        });
    }

    private static long nanos(long millis) {
        return MILLISECONDS.toNanos(millis);
    }

    /** One lock, the true time in milliseconds, and the clocks of the host that has the lock's heap. */
    private static final class Stage {
        final ArrayWorld world = new ArrayWorld(1, 64);
        final List<Member> processes = new ArrayList<>();
        long now = 5_000_000;
        long dateOffset;
        long lastToken;
        private LockClock clock = new LockClock(1, () -> now, this::date);

        /** Only processes that join from now on may call. */
        void moveToAnotherHost(long difference) {
            dateOffset += difference;
            clock = new LockClock(clock.id() + 1, () -> now + difference, this::date);
        }

        Member join() {
            Participant participant = world.join(0);
            var _ = participant.heap(0).attachment(LockClock.class, _ -> clock);
            processes.add(new Member(this, participant));
            return processes.getLast();
        }

        void checkExclusion() {
            assertTrue(processes.stream().filter(Member::reliesOnTheLock).count() <= 1, TWO_HOLDERS);
        }

        private long date() {
            return nanos(now + dateOffset);
        }
    }

    private static final class Member {
        final Stage stage;
        final Participant participant;
        final Shard<LeasedLock> shard;
        boolean timesFromTheReply;
        Bid bid;
        Lease lease;
        int grants;

        Member(Stage stage, Participant participant) {
            this.stage = stage;
            this.participant = participant;
            this.shard = Structure.open(participant, "it", LockKind.INSTANCE, List.of(), Placement.on(0), LEASE)
                    .shard(LockOperations.TABLE, 0);
            shard.open(null);
        }

        boolean acquire(boolean waits) {
            long sentAt = stage.now;
            long tokenBefore = stage.lastToken;
            long claim = 1000L * stage.processes.indexOf(this) + grants + 1;
            bid = shard.get(LockOperations.ACQUIRE, bid != null && bid.isInLine() ? bid : Bid.of(claim, waits));
            if (bid.isGranted()) {
                grants++;
                lease = new Lease(bid, nanos(timesFromTheReply ? stage.now : sentAt), LEASE);
                stage.checkExclusion();
                assertTrue(bid.token() > tokenBefore, "a token has not risen");
                for (Member other : stage.processes) {
                    assertTrue(
                            !other.reliesOnTheLock() || other.bid.token() >= bid.token(),
                            "an earlier holder has a greater token");
                }
                stage.lastToken = Math.max(stage.lastToken, bid.token());
            }
            return bid.isGranted();
        }

        boolean renew() {
            long sentAt = stage.now;
            boolean isRenewed = shard.get(LockOperations.RENEW, bid);
            if (isRenewed) {
                lease.renewed(nanos(sentAt), nanos(stage.now));
            }
            stage.checkExclusion();
            return isRenewed;
        }

        void release() {
            lease = null;
            shard.run(LockOperations.LEAVE, bid);
        }

        long nanosUntilTurn() {
            return shard.mapped().watchForTurn(bid.ticket()).nanosUntilTrue().getAsLong();
        }

        boolean reliesOnTheLock() {
            return lease != null && lease.nanosLeft(nanos(stage.now)) > 0;
        }
    }
}
