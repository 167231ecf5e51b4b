package io.pgas.internal.runtime;

import java.lang.System.Logger.Level;
import java.util.concurrent.locks.LockSupport;

/**
 * Repeats some work on a thread of its own. It outlives any failure, such as a moment without Java heap: if the thread ended, the
 * process would stay up and notice nothing. The first failure in a row is a warning.
 */
final class PeriodicTask {
    private final long intervalNanos;
    private final Runnable work;
    private final Thread thread;
    private volatile boolean stopped;
    private boolean failing;

    PeriodicTask(String threadName, long intervalNanos, Runnable work) {
        this.intervalNanos = intervalNanos;
        this.work = work;
        this.thread = Thread.ofPlatform().name(threadName).daemon().unstarted(this::run);
    }

    void start() {
        thread.start();
    }

    /** Does the work on the calling thread, unless this has been stopped. */
    synchronized void runNow() {
        if (!stopped) {
            work.run();
        }
    }

    /** Once this returns, the work is not under way and never runs again. */
    synchronized void stop() {
        stopped = true;
        LockSupport.unpark(thread);
    }

    private void run() {
        while (!stopped) {
            LockSupport.parkNanos(intervalNanos);
            try {
                runNow();
                failing = false;
            } catch (RuntimeException | Error failure) {
                report(failure);
            }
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
