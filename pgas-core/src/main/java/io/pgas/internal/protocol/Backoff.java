package io.pgas.internal.protocol;

/** Paces something that is repeated until it is answered: soon at first, then ever more rarely. */
final class Backoff {
    private static final long LONGEST_NANOS = 200_000_000;

    private final Timer timer;
    private long interval = Timer.SOON_NANOS;
    private long due;

    /** Starts out due. */
    Backoff(Timer timer) {
        this.timer = timer;
    }

    /** Starts over with the shortest wait. */
    void restart() {
        interval = Timer.SOON_NANOS;
        due = timer.now() + interval;
        timer.wakeIn(interval);
    }

    /** Tells whether it is time for the next try, and sets the timer for the one after. */
    boolean isDue() {
        boolean isDue = timer.now() >= due;
        if (isDue) {
            interval = Math.min(interval * 2, LONGEST_NANOS);
            due = timer.now() + interval;
        }
        timer.wakeIn(due - timer.now());
        return isDue;
    }
}
