package io.pgas.internal.reclaim;

import io.pgas.internal.cluster.RankRecord;

/**
 * The word that names a process which protects segments over Aeron. It is negative, and so differs from every mapper's number.
 *
 * <pre>
 * bit 63: set    52 to 62: rank + 1    20 to 51: bits of its heap's UUID    0 to 19: incarnation
 * </pre>
 *
 * A client has bits of its own UUID in all of the last two fields.
 */
public final class RemoteHolder {
    private static final int RANK_SHIFT = 52;
    private static final int INCARNATION_BITS = 20;
    private static final long INCARNATIONS = 1L << INCARNATION_BITS;

    private RemoteHolder() {}

    public static long of(RankRecord process) {
        long identity = process.uuid().getLeastSignificantBits() & ((1L << RANK_SHIFT) - 1);
        if (process.rank() >= 0) {
            identity = (identity & -INCARNATIONS) | (process.incarnation() % INCARNATIONS);
        }
        return Long.MIN_VALUE | ((process.rank() + 1L) << RANK_SHIFT) | identity;
    }

    /** Returns the holder's rank, or -1 for a client. */
    public static int rank(long holder) {
        return (int) ((holder & Long.MAX_VALUE) >>> RANK_SHIFT) - 1;
    }

    /** Tells whether a rank's record is of a later start on the holder's heap, which cannot happen while the holder lives. */
    public static boolean isSucceededBy(long holder, RankRecord latest) {
        long successor = of(latest);
        long starts = (successor - holder) & (INCARNATIONS - 1);
        return (successor ^ holder) >>> INCARNATION_BITS == 0 && starts != 0 && starts < INCARNATIONS / 2;
    }
}
