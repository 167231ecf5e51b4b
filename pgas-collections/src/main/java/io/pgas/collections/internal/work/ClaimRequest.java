package io.pgas.collections.internal.work;

/**
 * What a caller wants to claim. The limit travels with each request and is not stored, so a redeploy can change it.
 *
 * @param maxAttempts the attempt that is a job's last
 * @param deadLetter whether to claim a dead letter instead of a job; the limit then plays no part
 */
public record ClaimRequest(long leaseMillis, long maxAttempts, boolean deadLetter) {
    public static final long NO_LIMIT = Long.MAX_VALUE;

    public static ClaimRequest ofJob(long leaseMillis, long maxAttempts) {
        return new ClaimRequest(leaseMillis, maxAttempts, false);
    }

    public static ClaimRequest ofDeadLetter(long leaseMillis) {
        return new ClaimRequest(leaseMillis, NO_LIMIT, true);
    }

    Index index() {
        return deadLetter ? Index.DEAD_LETTERS : Index.JOBS;
    }
}
