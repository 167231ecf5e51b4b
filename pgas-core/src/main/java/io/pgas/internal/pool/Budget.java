package io.pgas.internal.pool;

/** The work that one step of compaction may still do, counted in visits to blocks. One thread uses it. */
final class Budget {
    /** Moving a block costs this, and one more for each {@link #BYTES_PER_VISIT}. */
    private static final int VISITS_PER_MOVE = 8;

    private static final int BYTES_PER_VISIT = 16;

    private final boolean isLimited;
    private long left;

    Budget(long visits) {
        this.isLimited = visits != Long.MAX_VALUE;
        this.left = visits;
    }

    static Budget unlimited() {
        return new Budget(Long.MAX_VALUE);
    }

    boolean isLimited() {
        return isLimited;
    }

    boolean isSpent() {
        return left <= 0;
    }

    void spend(long visits) {
        left -= visits;
    }

    void spendOnMove(int bytes) {
        spend(VISITS_PER_MOVE + bytes / BYTES_PER_VISIT);
    }
}
