package io.pgas;

/** A heap could not grow. Nothing was changed, and the data that it holds stays usable. */
public final class OutOfGlobalMemoryException extends PgasException {
    private static final long serialVersionUID = 1;

    /** Creates an exception whose message names the heap and the sizes. */
    public OutOfGlobalMemoryException(String message) {
        super(message);
    }
}
