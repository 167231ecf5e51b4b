package io.pgas.cli.internal.service;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A question that may hang. Those who ask while it is open share its answer, so it never has more than one thread. */
final class SharedAnswer<T> {
    private final Supplier<T> question;
    private final Duration timeout;
    private @Nullable CompletableFuture<T> latest;

    SharedAnswer(Supplier<T> question, Duration timeout) {
        this.question = question;
        this.timeout = timeout;
    }

    /** Returns the answer; or what {@code onFailure} makes of the reason for a failure, which is {@code late} after the timeout. */
    T get(String late, Function<String, T> onFailure) throws InterruptedException {
        try {
            return open().get(timeout.toNanos(), TimeUnit.NANOSECONDS);
        } catch (TimeoutException _) {
            return onFailure.apply(late);
        } catch (ExecutionException failure) {
            Throwable cause = failure.getCause();
            return onFailure.apply(
                    String.valueOf(cause == null || cause.getMessage() == null ? cause : cause.getMessage()));
        }
    }

    private synchronized CompletableFuture<T> open() {
        if (latest == null || latest.isDone()) {
            latest = CompletableFuture.supplyAsync(question, Thread::startVirtualThread);
        }
        return latest;
    }
}
