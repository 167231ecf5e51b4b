package io.pgas.stress.sim;

/** A broken promise, whose name starts the message. It is an error so that the code under test cannot swallow it. */
final class Violation extends AssertionError {
    private static final long serialVersionUID = 1;

    Violation(String message) {
        super(message);
    }

    @SuppressWarnings("AnnotateFormatMethod") // Error Prone's annotations are not a dependency.
    static void unless(boolean kept, String format, Object... arguments) {
        if (!kept) {
            throw new Violation(String.format(format, arguments));
        }
    }
}
