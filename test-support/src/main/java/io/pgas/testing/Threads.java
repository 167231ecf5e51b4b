package io.pgas.testing;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** Runs parts of a test on other threads, and brings their failures back. */
public final class Threads {
    private Threads() {}

    /** Starts {@code task} on a platform thread of its own. */
    public static CompletableFuture<Void> start(Runnable task) {
        return CompletableFuture.runAsync(task, Thread.ofPlatform().daemon()::start);
    }

    /** Runs {@code task} on {@code count} threads at once, giving each its number, and waits for them. */
    public static void runAll(Thread.Builder kind, int count, IntConsumer task) {
        List<CompletableFuture<Void>> runs = IntStream.range(0, count)
                .mapToObj(number -> CompletableFuture.runAsync(() -> task.accept(number), kind::start))
                .toList();
        runs.forEach(Threads::finish);
    }

    /** Waits for a task, and throws what it threw. */
    public static void finish(CompletableFuture<?> task) {
        try {
            task.join();
        } catch (CompletionException failure) {
            if (failure.getCause() instanceof Error error) {
                throw error;
            }
            throw (RuntimeException) failure.getCause();
        }
    }
}
