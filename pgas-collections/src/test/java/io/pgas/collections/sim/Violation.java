package io.pgas.collections.sim;

/**
 * A broken promise, whose name starts the message. The code under test turns even an error into the failure of one call, so the first
 * of a run is remembered.
 */
final class Violation extends AssertionError {
    private static final long serialVersionUID = 1;

    private static final ThreadLocal<Violation> FIRST = new ThreadLocal<>();

    Violation(String message) {
        super(message);
        if (FIRST.get() == null) {
            FIRST.set(this);
        }
    }

    static void forgetFirst() {
        FIRST.remove();
    }

    static boolean hasOccurred() {
        return FIRST.get() != null;
    }

    static void throwFirst() {
        Violation first = FIRST.get();
        if (first != null) {
            throw first;
        }
    }

    @SuppressWarnings("AnnotateFormatMethod") // Error Prone's annotations are not a dependency.
    static void unless(boolean kept, String format, Object... arguments) {
        if (!kept) {
            throw new Violation(String.format(format, arguments));
        }
    }
}
