package io.pgas.internal.runtime;

import java.lang.Thread.UncaughtExceptionHandler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/**
 * Watches how a program ends while its rank, which it has closed, still serves the others.
 *
 * <p>An uncaught exception in the closing thread or in {@code main}, or an exit with a status other than 0, fails the job. Any exit
 * waits for the rank to have left, unless a signal asks for it.
 */
final class ExitWatch {
    private static final Duration SIGNAL_CHECK = Duration.ofMillis(100);

    private final CompletableFuture<?> left;
    private final Consumer<String> failJob;
    private final Thread closer = Thread.currentThread();
    private final Thread hook = new Thread(this::holdExit, "pgas-exit");

    private ExitWatch(CompletableFuture<?> left, Consumer<String> failJob) {
        this.left = left;
        this.failJob = failJob;
    }

    /** Watches until {@code left} completes. If the JVM is exiting already, it waits for that instead. */
    static void start(CompletableFuture<?> left, Consumer<String> failJob) {
        new ExitWatch(left, failJob).start();
    }

    /** Waits until the ranks that this thread has closed have left, so that their names and ports are free. */
    static void awaitEarlierCloses() {
        UncaughtExceptionHandler handler = Thread.currentThread().getUncaughtExceptionHandler();
        while (handler instanceof OnUncaught watching) {
            if (watching.watch().closer.equals(Thread.currentThread())) {
                watching.watch().left.join();
            }
            handler = watching.previous();
        }
    }

    private void start() {
        try {
            Runtime.getRuntime().addShutdownHook(hook);
        } catch (IllegalStateException exiting) {
            left.join();
            return;
        }
        List<Runnable> undo = new ArrayList<>();
        undo.add(watchThread(closer));
        for (Thread thread : Thread.getAllStackTraces().keySet()) {
            if (thread.getName().equals("main") && !thread.equals(closer)) {
                undo.add(watchThread(thread));
            }
        }
        undo.add(watchExitStatus());
        var _ = left.thenRun(() -> {
            undo.forEach(Runnable::run);
            try {
                Runtime.getRuntime().removeShutdownHook(hook);
            } catch (IllegalStateException exiting) {
                // The hook is running, and is about to return.
            }
        });
    }

    private Runnable watchThread(Thread thread) {
        UncaughtExceptionHandler previous = thread.getUncaughtExceptionHandler();
        if (previous == null) {
            // It has ended.
            return () -> {};
        }
        OnUncaught watching = new OnUncaught(this, previous);
        thread.setUncaughtExceptionHandler(watching);
        return () -> {
            if (watching.equals(thread.getUncaughtExceptionHandler())) {
                thread.setUncaughtExceptionHandler(previous);
            }
        };
    }

    /** A shutdown hook is not told the status, but {@link Runtime#exit} logs it. */
    private Runnable watchExitStatus() {
        Logger logger = Logger.getLogger("java.lang.Runtime");
        Handler handler = new Handler() {
            @Override
            public void publish(LogRecord entry) {
                String message = String.valueOf(entry.getMessage());
                String status = message.substring(message.lastIndexOf(' ') + 1);
                if (status.matches("-?[1-9]\\d*")) {
                    failJob.accept("it exited with status " + status);
                }
            }

            @Override
            public void flush() {}

            @Override
            public void close() {}
        };
        logger.addHandler(handler);
        if (!logger.isLoggable(Level.FINE)) {
            logger.setLevel(Level.FINE);
        }
        return () -> logger.removeHandler(handler);
    }

    private void holdExit() {
        while (!isSignalled() && !Closing.await(left, SIGNAL_CHECK)) {
            // A signal may also come after the exit has begun.
        }
    }

    /** The JDK handles SIGTERM, SIGINT and SIGHUP on a thread that stays in this class until the JVM halts. */
    private static boolean isSignalled() {
        return Thread.getAllStackTraces().values().stream()
                .flatMap(Arrays::stream)
                .anyMatch(frame -> frame.getClassName().startsWith("java.lang.Terminator"));
    }

    private record OnUncaught(ExitWatch watch, UncaughtExceptionHandler previous) implements UncaughtExceptionHandler {
        @Override
        public void uncaughtException(Thread thread, Throwable failure) {
            // First, since the handler that was there may well exit.
            if (!watch.left.isDone()) {
                watch.failJob.accept(failure.toString());
            }
            previous.uncaughtException(thread, failure);
        }
    }
}
