package io.pgas.internal.host;

import io.pgas.internal.cluster.Countdown;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Paces one wait for something that can only be polled: sleeps a little longer each time, until a deadline. */
public final class Poller {
    private static final long FIRST_PAUSE_NANOS = 200_000;
    private static final long LONGEST_PAUSE_NANOS = 20_000_000;

    private final Countdown countdown;
    private long pauseNanos = FIRST_PAUSE_NANOS;

    public Poller(Duration timeout) {
        countdown = new Countdown(timeout.toNanos(), System::nanoTime);
    }

    /** Waits while a condition holds, for at most the timeout. */
    public static void awaitWhile(BooleanSupplier condition, Duration timeout) {
        Poller poller = new Poller(timeout);
        boolean inTime = true;
        while (inTime && condition.getAsBoolean()) {
            inTime = poller.pause();
        }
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
        return countdown.hasTimeLeft();
    }
}
