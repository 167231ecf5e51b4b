package io.pgas.testing;

/** An action that runs once: when asked, or else when the JVM exits, as it does after Ctrl-C. */
final class Cleanup {
    private final Runnable action;
    private final Thread hook;

    Cleanup(Runnable action) {
        this.action = action;
        hook = new Thread(action, "harness cleanup");
        Runtime.getRuntime().addShutdownHook(hook);
    }

    void run() {
        if (claim()) {
            // A test that timed out is interrupted, and must still leave nothing behind.
            boolean interrupted = Thread.interrupted();
            try {
                action.run();
            } finally {
                if (interrupted) {
                    Thread.currentThread().interrupt();
                }
            }
        }
    }

    private boolean claim() {
        try {
            return Runtime.getRuntime().removeShutdownHook(hook);
        } catch (IllegalStateException alreadyExiting) {
            return false;
        }
    }
}
