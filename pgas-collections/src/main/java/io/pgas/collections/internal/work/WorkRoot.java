package io.pgas.collections.internal.work;

/**
 * The stored form of the root of a work queue's partition. All zero is an empty one. Each of the two lanes has 1,024 bytes of
 * this form. The words with a star are shared, and lie in the first.
 *
 * <pre>
 *   0  the sentinel   a job's link and order
 *  16  clock offset * what turns the host's clock into the partition's time
 *  24  latest time  * the highest that anybody has read
 *  32  extra pages    how many of the table's last pages are closing:32 | how many it has beyond the first:32
 *  40  tickets        numbers the revisions of bounds
 *  48  head           an order up to which every job has been claimed; the next job may have been too
 *  56  has transfers  1 once a job has had its last attempt, or has been resubmitted
 *  64  boot         * the boot that the clock offset belongs to, or 0 until a job has been delayed
 *  72  date offset  * what turns the partition's time into the date, as of the last delay
 * 136  turn           the slot of the last job that was delivered again, plus one:63 | whether a new job comes first:1
 * 144  dead turn      the same, for dead letters
 * 152  lane turn    * which lane is asked first
 * 256  tail           the last job or the one before it, or a vacancy: see the {@code NodeChain}
 * 264  room           an order up to which the table is known to be large enough
 * 320  workers      * the processes that wait for a job
 * 328  takers       * those that wait for a dead letter
 * 384  acknowledged   settled:  count:63 | 0        counting:  the job's address:63 | 1
 * 512  the first page of the {@link ClaimTable}
 * </pre>
 */
final class WorkRoot {
    static final int SENTINEL = 0;
    static final int CLOCK_OFFSET = 16;
    static final int LATEST_TIME = 24;
    static final int EXTRA_PAGES = 32;
    static final int TICKETS = 40;
    static final int HEAD = 48;
    static final int HAS_TRANSFERS = 56;
    static final int BOOT = 64;
    static final int DATE_OFFSET = 72;
    static final int TURN = 136;
    static final int DEAD_TURN = 144;
    static final int LANE_TURN = 152;
    static final int TAIL = 256;
    static final int ROOM = 264;
    static final int WORKERS = 320;
    static final int DEAD_LETTER_TAKERS = 328;
    static final int ACKNOWLEDGED = 384;
    static final int FIRST_PAGE = 512;
    static final int LANE_BYTES = 1024;

    private WorkRoot() {}

    static long turnAfterRedelivery(long slot) {
        return (slot + 1) << 1 | 1;
    }

    static long turnAfterNewJob(long turn) {
        return turn & ~1L;
    }

    static boolean isNewJobsTurn(long turn) {
        return (turn & 1) != 0;
    }

    static long lastSlot(long turn) {
        return (turn >>> 1) - 1;
    }

    static long settled(long count) {
        return count << 1;
    }

    static long counting(long job) {
        return job << 1 | 1;
    }

    static boolean isCounting(long acknowledged) {
        return (acknowledged & 1) != 0;
    }

    /** Returns the count of a settled word, or the job of one that is counting. */
    static long content(long acknowledged) {
        return acknowledged >>> 1;
    }
}
