package io.pgas.internal.heap;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.locks.LockSupport;

/**
 * A lock for sections that mostly last nanoseconds. Taking it is one CAS and leaving it one store, where a monitor or a
 * {@code ReentrantLock} needs a second atomic instruction to learn whom to wake. So nobody is woken: waiters queue on a
 * monitor, and the first of them polls, sleeping ever longer in between. Not reentrant. Later callers may overtake a
 * waiter until its sleeps are at their longest: a poll would seldom hit the gap between two long sections.
 */
final class BriefLock {
    private static final int SPINS = 64;
    private static final long SHORTEST_SLEEP_NANOS = 10_000;
    private static final long LONGEST_SLEEP_NANOS = 1_000_000;

    private static final VarHandle HELD;

    static {
        try {
            HELD = MethodHandles.lookup().findVarHandle(BriefLock.class, "held", boolean.class);
        } catch (ReflectiveOperationException missing) {
            throw new ExceptionInInitializerError(missing);
        }
    }

    private volatile boolean held;
    private volatile boolean waiterIsOverdue;

    /** Waits for the lock. An interrupt is kept for the caller. */
    void lock() {
        if (waiterIsOverdue || !tryLock()) {
            await();
        }
    }

    void unlock() {
        assert held;
        HELD.setRelease(this, false);
    }

    private boolean tryLock() {
        return (boolean) HELD.compareAndSet(this, false, true);
    }

    private synchronized void await() {
        boolean interrupted = false;
        for (long nanos = SHORTEST_SLEEP_NANOS; !poll(); nanos = Math.min(2 * nanos, LONGEST_SLEEP_NANOS)) {
            waiterIsOverdue = nanos == LONGEST_SLEEP_NANOS;
            interrupted |= Thread.interrupted();
            LockSupport.parkNanos(this, nanos);
        }
        waiterIsOverdue = false;
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private boolean poll() {
        for (int spin = 0; spin < SPINS; spin++) {
            if (!held && tryLock()) {
                return true;
            }
            Thread.onSpinWait();
        }
        return false;
    }
}
