package io.pgas.internal.runtime;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** The waits of closing a window or a job, none of which heeds interrupts. */
final class Closing {
    /** How long a close waits for other ranks before it goes on in the background. */
    private static final Duration GRACE = Duration.ofSeconds(1);

    private Closing() {}

    static boolean awaitBriefly(CompletableFuture<?> future) {
        return await(future, GRACE);
    }

    /** Tells whether a future has completed, in any way, within the timeout. */
    static boolean await(CompletableFuture<?> future, Duration timeout) {
        long start = System.nanoTime();
        boolean interrupted = false;
        while (!future.isDone() && System.nanoTime() - start < timeout.toNanos()) {
            try {
                future.get(timeout.toNanos() - (System.nanoTime() - start), TimeUnit.NANOSECONDS);
            } catch (InterruptedException _) {
                interrupted = true;
            } catch (ExecutionException | TimeoutException _) {
                // The loop's condition tells which.
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        return future.isDone();
    }
}
