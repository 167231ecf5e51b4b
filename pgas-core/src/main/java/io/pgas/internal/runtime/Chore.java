package io.pgas.internal.runtime;

import java.lang.System.Logger.Level;

/**
 * Periodic work that must outlive any failure, such as a moment without Java heap: if its thread ended, the process would stay up
 * and notice nothing. The first failure in a row is a warning.
 */
final class Chore implements Runnable {
    private final Runnable work;
    private boolean failing;

    Chore(Runnable work) {
        this.work = work;
    }

    @Override
    public void run() {
        try {
            work.run();
            failing = false;
        } catch (RuntimeException | Error failure) {
            report(failure);
        }
    }

    private void report(Throwable failure) {
        try {
            System.getLogger("io.pgas").log(failing ? Level.DEBUG : Level.WARNING, failure.getMessage(), failure);
            failing = true;
        } catch (Error _) {
            // Logging takes memory too.
        }
    }
}
