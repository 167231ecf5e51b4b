package io.pgas;

/**
 * A remote function did not return a result: its rank has no handler of that name and those codecs, or the handler or one of
 * its codecs threw. The message has the class and the message of what was thrown. The cause, if there is one, has that
 * exception's stack trace as its message.
 */
public final class RemoteFunctionException extends PgasException {
    private static final long serialVersionUID = 1;

    /** The rank that was called. */
    private final int rank;

    /** Creates an exception whose message is "rank", the rank's number, and {@code reason}. The trace may be empty. */
    public RemoteFunctionException(int rank, String reason, String trace) {
        super("rank " + rank + " " + reason, trace.isEmpty() ? null : new PgasException(trace));
        this.rank = rank;
    }

    /** Returns the rank that was called. */
    public int rank() {
        return rank;
    }
}
