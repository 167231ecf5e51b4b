package io.pgas;

/** A call needed a rank that has died, has left, or did not answer by the deadline. */
public final class RankUnavailableException extends PgasException {
    private static final long serialVersionUID = 1;

    /** What became of the operation that failed. */
    public enum Outcome {
        /** It had no effect and never will, so it is safe to repeat. */
        NOT_APPLIED,
        /** It was, or may yet be, applied at most once. */
        UNKNOWN
    }

    private final int rank;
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
