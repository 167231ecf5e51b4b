package io.pgas.aeron.internal;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

/**
 * Measures a stream's round trip with Aeron's echo frames, one for each quarter of a term, and tells from it whether the term is
 * too short for the path. That echo is sent ahead of data, so the least time is that of empty queues.
 */
final class RoundTrips {
    /** A later answer gains little from being watched for. */
    private static final long WATCH = MILLISECONDS.toNanos(4);

    private static final long FIRST_PATIENCE = MILLISECONDS.toNanos(500);
    private static final long LONG_DELAY = MICROSECONDS.toNanos(500);
    private static final int ENOUGH_SAMPLES = 8;

    private final int termLength;
    private long least;
    private long latest;
    private int samples;
    private boolean awaited;
    private long askedAt;
    private long periodStart;
    private long periodPosition;
    private boolean fillsTerm;

    RoundTrips(int termLength) {
        this.termLength = termLength;
    }

    /** Tells whether to send an echo frame now, with the time in it. */
    boolean shouldAsk(long position, long now) {
        long sent = position - periodPosition;
        if (sent < termLength / 4 || (awaited && now - askedAt < (samples == 0 ? FIRST_PATIENCE : patience()))) {
            return false;
        }
        if (samples >= ENOUGH_SAMPLES && least >= LONG_DELAY) {
            // Half a term may be in flight, and the protocol above uses half of that.
            fillsTerm |= (double) sent * least / (now - periodStart) >= termLength / 8.0;
        }
        periodStart = now;
        periodPosition = position;
        onAsking(now);
        return true;
    }

    /** Notes an echo frame that is sent for another reason. */
    void onAsking(long now) {
        awaited = true;
        askedAt = now;
    }

    /** Tells whether what was sent just ahead of an echo frame, at that time, may still be on its way. */
    boolean mayBeInFlight(long sentAt, long now) {
        return awaited && askedAt == sentAt && now - sentAt < patience();
    }

    void onEcho(long time, long now) {
        if (awaited && time == askedAt) {
            awaited = false;
            latest = now - time;
            least = samples == 0 ? latest : Math.min(least, latest);
            samples = Math.min(samples + 1, ENOUGH_SAMPLES);
        }
    }

    boolean isAnswerNear(long now) {
        return awaited && now - askedAt < WATCH;
    }

    /** Returns the shortest round trip, or 0 before the first. */
    long least() {
        return least;
    }

    long queueDelay() {
        return latest - least;
    }

    /** Tells whether the path's delay, and not its speed, has held the stream back. */
    boolean needsLongerTerms() {
        return fillsTerm;
    }

    private long patience() {
        return 2 * latest + WATCH;
    }
}
