package io.pgas.internal.rma;

import io.pgas.internal.route.Route;
import java.util.concurrent.locks.LockSupport;

/** Paces one wait for another rank's write. An interrupt does not end the wait; closing this sets the flag again. */
public final class WaitPacer implements AutoCloseable {
    private static final long LIVENESS_CHECK_NANOS = 50_000_000;

    private final long start = System.nanoTime();
    private long lastLivenessCheck = start;
    private boolean interrupted;

    long elapsedNanos() {
        return System.nanoTime() - start;
    }

    /** Tells whether to ask now if the awaited rank is still there. Short waits never do, since that may open a connection. */
    public boolean isLivenessCheckDue() {
        long now = System.nanoTime();
        if (now - lastLivenessCheck < LIVENESS_CHECK_NANOS) {
            return false;
        }
        lastLivenessCheck = now;
        return true;
    }

    /** Sleeps until an event count advances, for at most {@code nanos}, and not past the next liveness check. */
    public void sleep(Route route, int event, int ticket, long nanos) {
        interrupted |= Thread.interrupted();
        try {
            route.awaitEvent(event, ticket, Math.min(nanos, LIVENESS_CHECK_NANOS));
        } catch (InterruptedException kept) {
            interrupted = true;
        }
    }

    /** Sleeps for up to {@code nanos}, where there is no event count to wait for. */
    void pause(long nanos) {
        interrupted |= Thread.interrupted();
        LockSupport.parkNanos(nanos);
    }

    @Override
    public void close() {
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
