package io.pgas;

import org.jspecify.annotations.Nullable;

/**
 * The root of this library's own exceptions. Its message names the cause and, where there is one, the remedy. It is
 * itself thrown for bad settings, an unusable system and collective calls that differ. Later releases may add
 * subclasses.
 */
public sealed class PgasException extends RuntimeException
        permits InvalidPointerException, OutOfGlobalMemoryException, RankUnavailableException, RemoteFunctionException {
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
