package io.pgas.internal.protocol;

/**
 * An endpoint's clock, and the moment when its timers next need a look. The clock stands still while the process is paused, so a
 * rank that wakes from a long stop does not blame its peers for the silence.
 */
final class Timer {
    static final long SOON_NANOS = 2_000_000;

    private static final long LONGEST_STEP_NANOS = 1_000_000_000;

    private final long longestStep;
    private long lastReading;
    private long now;
    private long due;
    private boolean paused;

    Timer(long reading, long timeoutNanos) {
        longestStep = Math.min(LONGEST_STEP_NANOS, timeoutNanos / 2);
        lastReading = reading;
    }

    /** Moves to a new reading of the real clock, and tells whether the timers are due. They then set the next moment. */
    boolean advance(long reading) {
        paused = reading - lastReading > longestStep;
        now += Math.clamp(reading - lastReading, 0, longestStep);
        lastReading = reading;
        if (now < due) {
            return false;
        }
        due = now + longestStep / 2;
        return true;
    }

    /** Tells whether the process was paused between the last two readings. The timers are then due. */
    boolean wasPaused() {
        return paused;
    }

    long now() {
        return now;
    }

    long since(long moment) {
        return now - moment;
    }

    void wakeIn(long nanos) {
        due = Math.min(due, now + nanos);
    }

    long nanosUntilDue() {
        return Math.max(0, due - now);
    }
}
