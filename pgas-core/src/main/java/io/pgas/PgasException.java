package io.pgas;

import org.jspecify.annotations.Nullable;

/** The root of this library's own exceptions. Its message names the cause and, where there is one, the remedy. */
public class PgasException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** Creates an exception without a cause. */
    public PgasException(String message) {
        super(message);
    }

    /** Creates an exception that {@code cause} led to. */
    public PgasException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
