package io.pgas.internal.runtime;

import io.pgas.internal.route.Deadline;
import io.pgas.internal.route.DeadlineExceededException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Runs the collectives that close a rank's windows, in order, on threads of their own.
 *
 * <p>A close cannot tell whether an exception is passing through it, and then the other ranks may never come. So the caller waits
 * only briefly. If the collective is still under way, the caller's next call waits for it instead, which keeps the close a barrier.
 */
final class WindowCloser {
    private final Routes routes;
    private final int rank;
    private CompletableFuture<Boolean> last = CompletableFuture.completedFuture(true);

    /** The first failure that no call has thrown. */
    private @Nullable Throwable failure;

    WindowCloser(Routes routes, int rank) {
        this.rank = rank;
        this.routes = routes;
    }

    void close(Runnable collective) {
        routes.checkOpen();
        CompletableFuture<Boolean> ended = new CompletableFuture<>();
        CompletableFuture<Boolean> earlier = enqueue(ended);
        boolean first = earlier.isDone();
        CallAdmission.startInternal("pgas-window-close", () -> {
            try {
                earlier.join();
                collective.run();
            } catch (RuntimeException | Error thrown) {
                keep(thrown);
            } finally {
                ended.complete(true);
            }
        });
        if (first && Closing.awaitBriefly(ended)) {
            throwFailure();
            return;
        }
        Delay delay = new Delay(ended);
        routes.delayCalls(delay);
        var _ = ended.thenRun(() -> {
            if (!hasFailure()) {
                delay.cancel();
            }
        });
    }

    /** Returns a future that completes when every close so far has ended. */
    synchronized CompletableFuture<Boolean> idle() {
        return last;
    }

    /** Throws, once, what a close has failed with. */
    synchronized void throwFailure() {
        Throwable thrown = failure;
        failure = null;
        switch (thrown) {
            case null -> {}
            case Error error -> throw error;
            default -> throw (RuntimeException) thrown.fillInStackTrace();
        }
    }

    private synchronized CompletableFuture<Boolean> enqueue(CompletableFuture<Boolean> next) {
        CompletableFuture<Boolean> earlier = last;
        last = next;
        return earlier;
    }

    private synchronized void keep(Throwable thrown) {
        if (failure == null) {
            failure = thrown;
        }
    }

    private synchronized boolean hasFailure() {
        return failure != null;
    }

    /** What the thread that left a close under way does before its calls. */
    private final class Delay implements Runnable {
        private final Thread caller = Thread.currentThread();
        private final CompletableFuture<?> ended;

        Delay(CompletableFuture<?> ended) {
            this.ended = ended;
        }

        @Override
        public void run() {
            Deadline deadline = Deadline.current();
            while (deadline != null && !Closing.await(ended, Duration.ofNanos(Deadline.OVERTIME_PARK_NANOS))) {
                if (deadline.hasPassed()) {
                    throw new DeadlineExceededException(rank);
                }
            }
            ended.join();
            cancel();
            throwFailure();
        }

        void cancel() {
            routes.cancelDelay(caller, this);
        }
    }
}
