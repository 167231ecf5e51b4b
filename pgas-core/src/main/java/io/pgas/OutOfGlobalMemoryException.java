package io.pgas;

/**
 * A heap could not grow. The step that needed the room changed nothing, and the data that the heap holds stays usable.
 * A bulk operation on a collection may have done other steps, and its message then says how many.
 */
public final class OutOfGlobalMemoryException extends PgasException {
    private static final long serialVersionUID = 1;

    /** Creates an exception whose message names the heap and the sizes. */
    public OutOfGlobalMemoryException(String message) {
        super(message);
    }
}
