package io.pgas.internal.network;

/**
 * Notices when the application pipelines: it starts many operations, waits for some, and goes straight on to start more. Such a
 * caller can send and receive for itself, and a progress thread that tried to help would only take a core from it.
 *
 * <p>Every thread of a rank updates this without a lock. A race only makes the guess worse, and no promise rests on the guess.
 */
final class Bursts {
    /** The least weight of operations between two waits that counts as a burst. */
    private static final int LEAST_WEIGHT = 16;

    /** A sliding window has short runs between its bursts. */
    private static final int WAITS_PER_BURST = 8;

    // A caller that stays away for longer than these allow is doing something else than starting operations.
    private static final long GRACE_NANOS = 50_000;
    private static final long NANOS_PER_WEIGHT = 500;

    /** A run of waits for requests counts after this long, so that the one tick by which its end may delay a peer is a fraction of it. */
    private static final long LEAST_RUN_NANOS = 2_000_000;

    private static final long LONGEST_GAP_NANOS = 100_000;

    private long weight;
    private long lastBurstWeight;
    private int credit;
    private long lastWaitEnd;
    private long runStart;
    private long lastWaitForRequest;

    Bursts(long now) {
        lastWaitEnd = now;
        runStart = now;
        lastWaitForRequest = now;
    }

    boolean areUnderWay() {
        return credit > 0;
    }

    /** Tells whether they are under way, or operations have been started that may turn out to be the first. */
    boolean mayBegin() {
        return credit > 0 || weight > 0;
    }

    void onStarted(int operationWeight) {
        weight += operationWeight;
    }

    /** Notes the start of a wait, which is either for operations that were started earlier or for a blocking call. */
    void onWait(long now, boolean forFutures) {
        if (weight >= LEAST_WEIGHT) {
            lastBurstWeight = weight;
        }
        // The results of a burst take time to use, just as its operations did to start.
        if (now - lastWaitEnd > GRACE_NANOS + (forFutures ? lastBurstWeight : weight) * NANOS_PER_WEIGHT) {
            credit = 0;
        } else if (weight >= LEAST_WEIGHT) {
            credit = WAITS_PER_BURST;
        } else if (credit > 0 && (weight > 0 || !forFutures)) {
            credit--;
        }
        weight = 0;
    }

    /** Notes the start of a wait for a peer's request, as in a collective. */
    void onWaitForRequest(long now) {
        if (now - lastWaitEnd > LONGEST_GAP_NANOS || now - lastWaitForRequest > LEAST_RUN_NANOS) {
            runStart = now;
        }
        lastWaitForRequest = now;
    }

    /** Tells whether such waits have followed each other closely for some time, and still do. */
    boolean areWaitingForRequests(long now) {
        return lastWaitForRequest - runStart >= LEAST_RUN_NANOS && now - lastWaitForRequest < 4 * LONGEST_GAP_NANOS;
    }

    void onWaitEnded(long now) {
        lastWaitEnd = now;
    }

    long nanosSinceWait(long now) {
        return now - lastWaitEnd;
    }
}
