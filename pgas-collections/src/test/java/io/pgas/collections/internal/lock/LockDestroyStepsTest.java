package io.pgas.collections.internal.lock;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.collections.internal.names.Placement;
import io.pgas.collections.internal.names.Structure;
import io.pgas.testing.steps.ArrayWorld;
import io.pgas.testing.steps.EveryStep;
import io.pgas.testing.steps.EveryStep.Fate;
import io.pgas.testing.steps.EveryStep.Scene;
import io.pgas.testing.steps.Participant;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Stops or kills a lock's destroyer at each step, for longer than a lease, while another process tries for the lock. */
class LockDestroyStepsTest {
    private static final long LEASE = Lease.MOST_MILLIS;

    @ParameterizedTest
    @EnumSource
    void aLockNeverEndsUnderAHolderAndItsNameStaysUsable(Fate fate) {
        assertTrue(EveryStep.check(fate, () -> new Trial().scene()) > 10);
    }

    private static final class Trial {
        final ArrayWorld world = new ArrayWorld(1, 64);
        long now;
        boolean wasGranted;

        /** Whether the rival has been granted the first lock, and its lease still runs. */
        boolean isHeld;

        final Participant rival = join();
        final Participant victim = join();
        final Structure first = open(rival);

        Scene scene() {
            ProcessLock destroyer = new ProcessLock(victim, open(victim), new PendingLeaves());
            return new Scene(victim, destroyer::destroy, this::tryLater, () -> {
                assertFalse(isHeld && victim.isAlive(), "the name is free while the old lock is held");
                now += LEASE + 1;
                Structure next = open(rival);
                assertNotNull(attempt(next), "the name is stuck");
            });
        }

        private void tryLater() {
            now += LEASE + 1;
            try {
                wasGranted = attempt(first) != null;
                isHeld = wasGranted;
            } catch (IllegalStateException _) {
                // It has been destroyed.
            }
        }

        private Lease attempt(Structure lock) {
            return new LockCalls(rival, lock, new PendingLeaves()).begin(false).attempt(null);
        }

        /** A destroyer that reads the clock would wait for the rival's lease to end, so that ends at once. */
        private long millis() {
            now += wasGranted ? LEASE + 1 : 0;
            isHeld = false;
            return now;
        }

        private Participant join() {
            Participant participant = world.join(0);
            var _ = participant.heap(0).attachment(LockClock.class, _ -> new LockClock(1, this::millis, () -> 1));
            return participant;
        }

        private static Structure open(Participant participant) {
            return Structure.open(participant, "it", LockKind.INSTANCE, List.of(), Placement.on(0), LEASE);
        }
    }
}
