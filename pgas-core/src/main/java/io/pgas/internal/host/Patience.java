package io.pgas.internal.host;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/** Paces one wait for something that can only be polled: sleeps a little longer each time, until a deadline. */
public final class Patience {
    private static final long FIRST_PAUSE_NANOS = 200_000;
    private static final long LONGEST_PAUSE_NANOS = 20_000_000;

    /** A longer gap means that this process was stopped, which is not the other side's fault. */
    private static final long LONGEST_COUNTED_NANOS = 1_000_000_000;

    private long nanosLeft;
    private long pauseNanos = FIRST_PAUSE_NANOS;
    private long last = System.nanoTime();

    public Patience(Duration timeout) {
        nanosLeft = timeout.toNanos();
    }

    /** Sleeps, keeping the thread's interrupt flag, and then tells whether there is time left. */
    public boolean pause() {
        boolean interrupted = Thread.interrupted();
        LockSupport.parkNanos(pauseNanos);
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        pauseNanos = Math.min(pauseNanos + pauseNanos / 4, LONGEST_PAUSE_NANOS);
        return hasTimeLeft();
    }

    public boolean hasTimeLeft() {
        long now = System.nanoTime();
        nanosLeft -= Math.min(now - last, LONGEST_COUNTED_NANOS);
        last = now;
        return nanosLeft > 0;
    }
}
