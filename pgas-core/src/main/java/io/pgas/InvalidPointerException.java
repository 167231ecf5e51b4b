package io.pgas;

/**
 * A pointer was null, stale, out of range, misaligned or made up. The access had no effect, unless its segment was
 * detached in the middle of a long transfer.
 */
public final class InvalidPointerException extends PgasException {
    private static final long serialVersionUID = 1;

    /** Creates an exception whose message says what is wrong with the pointer. */
    public InvalidPointerException(String message) {
        super(message);
    }
}
