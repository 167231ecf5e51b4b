package io.pgas.stress.waiting;

import static org.junit.jupiter.api.Assertions.assertThrows;

import io.pgas.stress.harness.Await;
import java.util.Arrays;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** A call on a thread of its own. */
record Running<T>(Thread thread, FutureTask<T> task) {
    static <T> Running<T> start(Callable<T> call) {
        return start(Thread.ofPlatform().daemon(), call);
    }

    static <T> Running<T> start(Thread.Builder threads, Callable<T> call) {
        FutureTask<T> task = new FutureTask<>(call);
        return new Running<>(threads.start(task), task);
    }

    /** Returns once the thread has parked, or has ended. */
    Running<T> parked() {
        Await.until(() -> thread.getState() == Thread.State.TIMED_WAITING || task.isDone(), () -> "the thread parks");
        return this;
    }

    T result() throws InterruptedException, ExecutionException {
        Await.until(task::isDone, () -> "the call ends, from " + Arrays.toString(thread.getStackTrace()));
        return task.get();
    }

    Throwable failure() {
        return assertThrows(ExecutionException.class, this::result).getCause();
    }

    Throwable interrupt() {
        thread.interrupt();
        return failure();
    }
}
