package io.pgas;

/**
 * A call needed a rank that has died, has left, or did not answer by the deadline. In a job a lost rank stays lost; in
 * a service the same handles work again once the rank is back.
 */
public final class RankUnavailableException extends PgasException {
    private static final long serialVersionUID = 1;

    /** What became of the operation that failed. There will be no other constants. */
    public enum Outcome {
        /** It had no effect and never will, so it is safe to repeat. */
        NOT_APPLIED,
        /** It was, or may yet be, applied at most once. */
        UNKNOWN
    }

    /** The rank that is unavailable. */
    private final int rank;

    /** What became of the operation. */
    private final Outcome outcome;

    /** Creates an exception whose message is "rank", the rank's number, and {@code reason}. */
    public RankUnavailableException(int rank, Outcome outcome, String reason) {
        super("rank " + rank + " " + reason);
        this.rank = rank;
        this.outcome = outcome;
    }

    /** Returns the rank that is unavailable. */
    public int rank() {
        return rank;
    }

    /** Returns what became of the operation. */
    public Outcome outcome() {
        return outcome;
    }
}
