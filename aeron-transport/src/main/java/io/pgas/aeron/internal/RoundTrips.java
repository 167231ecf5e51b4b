package io.pgas.aeron.internal;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

/**
 * Measures a stream's round trip with Aeron's echo frames, one for each quarter of a term, and tells from it whether the term is
 * too short for the path. An echo is sent ahead of data, so the least time is that of empty queues.
 */
final class RoundTrips {
    /** A later answer gains little from being watched for. */
    private static final long WATCH = MILLISECONDS.toNanos(4);

    private static final long GIVE_UP = MILLISECONDS.toNanos(500);
    private static final long LONG_DELAY = MICROSECONDS.toNanos(500);
    private static final int ENOUGH_SAMPLES = 8;

    private final int termLength;
    private long least;
    private long latest;
    private int samples;
    private boolean awaited;
    private long askedAt;
    private long askedPosition;
    private boolean fillsTerm;

    RoundTrips(int termLength) {
        this.termLength = termLength;
    }

    /** Tells whether to send an echo frame now, with the time in it. */
    boolean shouldAsk(long position, long now) {
        if (position - askedPosition < termLength / 4 || (awaited && now - askedAt < GIVE_UP)) {
            return false;
        }
        if (samples >= ENOUGH_SAMPLES && least >= LONG_DELAY) {
            // Half a term may be in flight, and the protocol above uses half of that.
            fillsTerm |= (double) (position - askedPosition) * least / (now - askedAt) >= termLength / 8.0;
        }
        awaited = true;
        askedAt = now;
        askedPosition = position;
        return true;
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
}
