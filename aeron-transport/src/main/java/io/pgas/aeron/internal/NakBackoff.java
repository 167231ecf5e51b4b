package io.pgas.aeron.internal;

import io.aeron.driver.FeedbackDelayGenerator;
import java.util.concurrent.TimeUnit;

/** Asks for a gap at once, and again at growing intervals, so that a far or dead sender is not flooded. */
final class NakBackoff implements FeedbackDelayGenerator {
    private static final long FIRST_RETRY = TimeUnit.MICROSECONDS.toNanos(500);
    private static final long SLOWEST_RETRY = TimeUnit.MILLISECONDS.toNanos(100);

    private long retryDelay = FIRST_RETRY;

    @Override
    public long generateDelayNs() {
        retryDelay = FIRST_RETRY / 2;
        return 0;
    }

    @Override
    public long retryDelayNs() {
        retryDelay = Math.min(2 * retryDelay, SLOWEST_RETRY);
        return retryDelay;
    }

    /** Returns the interval that the latest NAK is waiting out. */
    long currentDelay() {
        return retryDelay;
    }
}
