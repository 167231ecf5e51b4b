package io.pgas.testing;

import static java.util.Objects.requireNonNull;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.Arrays;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** A call on a thread of its own. */
public record Running<T>(Thread thread, FutureTask<T> task) {
    public static <T> Running<T> start(Callable<T> call) {
        return start(Thread.ofPlatform().daemon(), call);
    }

    public static <T> Running<T> start(Thread.Builder threads, Callable<T> call) {
        FutureTask<T> task = new FutureTask<>(call);
        return new Running<>(threads.start(task), task);
    }

    /** Returns once the thread has parked, or has ended. */
    public Running<T> parked() {
        Await.until(() -> thread.getState() == Thread.State.TIMED_WAITING || task.isDone(), () -> "the thread parks");
        return this;
    }

    public T result() throws InterruptedException, ExecutionException {
        Await.until(task::isDone, () -> "the call ends, from " + Arrays.toString(thread.getStackTrace()));
        return task.get();
    }

    public Throwable failure() {
        return requireNonNull(
                assertThrows(ExecutionException.class, this::result).getCause());
    }

    public Throwable interrupt() {
        thread.interrupt();
        return failure();
    }
}
