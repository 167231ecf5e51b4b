package io.pgas.internal.memory;

import io.pgas.PgasException;

/** The error for stored words that no sequence of operations and deaths can have left. */
public final class Damage {
    private static final String BEFORE = "a heap is damaged: ";
    private static final String AFTER = "; destroy the structure, or restore the heap from a copy";

    private Damage() {}

    /** Returns the exception to throw, given what is wrong as a clause. */
    public static PgasException found(String clause) {
        return new PgasException(BEFORE + clause + AFTER);
    }

    /** Throws that exception unless {@code sound}. The clause is a constant, so that a hot path builds no string. */
    public static void require(boolean sound, String clause) {
        if (!sound) {
            throw found(clause);
        }
    }

    /** Tells whether a failure is this error. */
    public static boolean is(RuntimeException failure) {
        String message = String.valueOf(failure.getMessage());
        return message.startsWith(BEFORE) && message.endsWith(AFTER);
    }

    /** Returns what is wrong, from whatever reading damaged words has thrown. */
    public static String clauseOf(RuntimeException failure) {
        String message = String.valueOf(failure.getMessage());
        return is(failure)
                ? message.substring(BEFORE.length(), message.length() - AFTER.length())
                : failure instanceof PgasException ? message : failure.toString();
    }
}
