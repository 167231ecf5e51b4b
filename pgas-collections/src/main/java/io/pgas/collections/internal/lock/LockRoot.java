package io.pgas.collections.internal.lock;

/**
 * The stored layout of a lock, which lies wholly in its pool's root, so that it works in a full heap. Any value of any word is
 * valid, and all zero is a free lock.
 *
 * <pre>
 *    0  the state: holder:40 | stamp:24. The holder is a claim, 0 if the lock is free, or {@link #SEALED}. The stamp is the time of
 *       the last grant, renewal or release, in milliseconds, and wraps around after 4.6 hours.
 *    8  the id of the {@link LockClock} that the stamp was read from
 *   16  the last fencing token
 *   24  the claim whose renewals are refused, or 0
 *   32  the {@link WaitingLine}: a bit for each place that is taken
 *   40  the place at which the line begins
 *   48  how many waiters have arrived
 *   64  for each place, a {@link io.pgas.collections.internal.shard.WaitingProcesses}
 *  576  for each place, its oldest ticket, or 0
 * </pre>
 */
final class LockRoot {
    static final int FORMAT = 1;

    static final int STATE = 0;
    static final int CLOCK_ID = 8;
    static final int TOKEN = 16;
    static final int REVOKED = 24;
    static final int PLACES = 32;
    static final int FRONT = 40;
    static final int ARRIVALS = 48;
    static final int SIGNALS = 64;
    static final int OLDEST = 576;

    static final int CLAIM_BITS = 40;
    static final long NOBODY = 0;

    /** The holder of a lock that is being destroyed. It is above every claim, and is never replaced. */
    static final long SEALED = (1L << CLAIM_BITS) - 1;

    private static final int STAMP_BITS = Long.SIZE - CLAIM_BITS;
    private static final long STAMP_MASK = (1L << STAMP_BITS) - 1;

    private LockRoot() {}

    static long state(long holder, long millis) {
        return holder << STAMP_BITS | (millis & STAMP_MASK);
    }

    static long holder(long state) {
        return state >>> STAMP_BITS;
    }

    /** Returns the milliseconds since a state's stamp. That is too few if the stamp has wrapped around, and never too many. */
    static long age(long state, long millis) {
        return (millis - state) & STAMP_MASK;
    }
}
