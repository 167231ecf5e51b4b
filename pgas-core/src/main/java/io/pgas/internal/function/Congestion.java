package io.pgas.internal.function;

/**
 * Decides when a rank's handlers have so much work pending that programs should stop calling. Only the flusher uses it.
 *
 * <p>A backlog of bytes drains without any program's help. Waiting handlers may not: they can depend on a call that another thread has
 * yet to make, such as an asynchronous stage, and congestion holds that thread back. So while none of them gets on, more are allowed
 * after each pause. The pauses double, so a rank that is only slow lets in few.
 */
final class Congestion {
    /** More than the programs' own backlog can be, which is half a ring for each rank. */
    private static final long MOST_BYTES = 12 << 20;

    private static final int MOST_HANDLERS = 1024;
    private static final long FIRST_PAUSE_NANOS = 100_000_000;

    private boolean holds;

    /** How many of the waiting handlers do not count. */
    private int excused;

    private long lastResumed;
    private long pauseStart;
    private long pauseNanos = FIRST_PAUSE_NANOS;

    /** Takes the bytes to pass on, the handlers that wait, and how many waits have ended; tells whether the rank is congested. */
    boolean update(long backlog, int waiting, long resumed, long now) {
        excused = Math.min(excused, waiting);
        if (resumed != lastResumed) {
            lastResumed = resumed;
            pauseNanos = FIRST_PAUSE_NANOS;
            pauseStart = now;
        } else if (!holds) {
            pauseStart = now;
        } else if (now - pauseStart > pauseNanos) {
            excused = waiting;
            pauseNanos *= 2;
            pauseStart = now;
        }
        // It ends at half the level at which it starts, since each change is a message to every rank.
        int scale = holds ? 2 : 1;
        holds = scale * backlog > MOST_BYTES || scale * (waiting - excused) > MOST_HANDLERS;
        return holds;
    }
}
