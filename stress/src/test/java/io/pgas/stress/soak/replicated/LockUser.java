package io.pgas.stress.soak.replicated;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.pgas.Pgas;
import io.pgas.RankUnavailableException;
import io.pgas.collections.GlobalLock;
import io.pgas.collections.LockLostException;
import io.pgas.stress.soak.Watchdog;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;

/** One thread's use of one lock, which it notes in a {@link LockHistory}. */
final class LockUser {
    static final int LOCKS = 4;

    /** Shorter than most faults, so that holders do lose their locks. */
    private static final Duration LEASE = Duration.ofMillis(1500);

    private static final Duration BETWEEN_CHECKS = Duration.ofMillis(40);
    private static final int MOST_CHECKS = 75;

    private final Pgas pgas;
    private final int number;
    private final Path journal;
    private final Watchdog watchdog;
    private GlobalLock lock;

    LockUser(Pgas pgas, int number, Path journal, Watchdog watchdog) {
        this.pgas = pgas;
        this.number = number;
        this.journal = journal;
        this.watchdog = watchdog;
    }

    /** Tells whether it got the lock. Half of the locks are held briefly, and the others for up to two leases. */
    boolean holdOnce() {
        try {
            lock = lock != null ? lock : GlobalLock.open(pgas, "lock-" + number, LEASE);
            if (watchdog.time(this::tryLock) == 0) {
                return false;
            }
            try {
                hold(1 + ThreadLocalRandom.current().nextInt(number % 2 == 0 ? 2 : MOST_CHECKS));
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

    private void hold(int checks) {
        long granted = System.nanoTime();
        for (int check = 0; check < checks; check++) {
            long beforeCheck = System.nanoTime();
            LockHistory.append(journal, new LockHistory.Hold(number, lock.fencingToken(), granted, beforeCheck));
            LockSupport.parkNanos(BETWEEN_CHECKS.toNanos());
        }
    }
}
