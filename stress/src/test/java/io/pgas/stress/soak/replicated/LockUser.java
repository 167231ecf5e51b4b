package io.pgas.stress.soak.replicated;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.pgas.Pgas;
import io.pgas.RankUnavailableException;
import io.pgas.collections.GlobalLock;
import io.pgas.collections.LockLostException;
import io.pgas.stress.soak.Watchdog;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** One thread's use of one lock, which it notes in a {@link LockHistory}. */
final class LockUser {
    static final int LOCKS = 4;

    /** Shorter than most faults, so that holders do lose their locks. */
    private static final Duration LEASE = Duration.ofMillis(1500);

    private static final Duration BETWEEN_CHECKS = Duration.ofMillis(40);

    /** Long enough for the others to take over from a holder that is cut off, even after a failover. */
    private static final int LONG_HOLD_CHECKS = 250;

    private final Pgas pgas;
    private final int number;
    private final String journals;
    private final Watchdog watchdog;
    private GlobalLock lock;

    LockUser(Pgas pgas, int number, String journals, Watchdog watchdog) {
        this.pgas = pgas;
        this.number = number;
        this.journals = journals;
        this.watchdog = watchdog;
    }

    /** Tells whether the service answered. One lock is held briefly, and the others for long unless the client is in a hurry. */
    boolean holdOnce(BooleanSupplier isInAHurry) {
        try {
            lock = lock != null ? lock : GlobalLock.open(pgas, "lock-" + number, LEASE);
            if (watchdog.time(this::tryLock) == 0) {
                // A rival may just be holding it for long, but nobody does so with the first lock.
                return number != 0;
            }
            try {
                hold(number == 0 ? 2 : LONG_HOLD_CHECKS, isInAHurry);
            } finally {
                lock.unlock();
            }
        } catch (RankUnavailableException _) {
            return false;
        } catch (LockLostException _) {
            // The history shows whether it was told in time.
        }
        return true;
    }

    private long tryLock() {
        try {
            return lock.tryLock(5, SECONDS) ? 1 : 0;
        } catch (InterruptedException unexpected) {
            throw new AssertionError(unexpected);
        }
    }

    private void hold(int checks, BooleanSupplier isInAHurry) {
        long granted = System.nanoTime();
        for (int check = 0; check == 0 || (check < checks && !isInAHurry.getAsBoolean()); check++) {
            long beforeCheck = System.nanoTime();
            LockHistory.append(journals, new LockHistory.Hold(number, lock.fencingToken(), granted, beforeCheck));
            LockSupport.parkNanos(BETWEEN_CHECKS.toNanos());
        }
    }
}
