package io.pgas.internal.route;

/**
 * A call was given up at its {@link Deadline}, or not started because its rank is silent. It has no lasting effect. Whoever set the
 * deadline catches this, so users never see it.
 */
public final class DeadlineExceededException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public DeadlineExceededException(int rank) {
        super("rank " + rank + " did not answer in time", null, false, false);
    }
}
