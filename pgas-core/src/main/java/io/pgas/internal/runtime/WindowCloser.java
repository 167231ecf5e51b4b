package io.pgas.internal.runtime;

import io.pgas.PgasException;
import io.pgas.internal.collective.Collectives;
import io.pgas.internal.config.Settings;
import io.pgas.internal.heap.SegmentAllocator;
import io.pgas.internal.route.Deadline;
import io.pgas.internal.route.DeadlineExceededException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs the collectives that close a rank's windows, on threads of their own. Those of one team stay in order, and so do those of
 * one thread. Others do not wait for each other, since another rank may have begun them in the opposite order.
 *
 * <p>A close cannot tell whether an exception is passing through it, and then the other ranks may never come. So the caller waits
 * only briefly. If the collective is still under way, what the close would have ordered waits for it instead, which keeps it a barrier:
 * the calls of that thread and of the threads that it starts afterwards, and the detaching of segments. Other threads' calls go on,
 * since the late ranks may depend on them.
 */
final class WindowCloser {
    private final Routes routes;
    private final Settings settings;
    private final SegmentAllocator segments;

    /** The close that a thread's next call must wait for. */
    @SuppressWarnings("ThreadLocalUsage") // A thread may use several ranks.
    private final ThreadLocal<@Nullable CompletableFuture<?>> awaited = new InheritableThreadLocal<>();

    private boolean delaying;

    /** The latest close of each group that has one under way. It ends after the group's earlier ones. */
    private final Map<Collectives, CompletableFuture<?>> latest = new HashMap<>();

    /** The first failure that no call has thrown. */
    private @Nullable Throwable failure;

    WindowCloser(Routes routes, Settings settings, SegmentAllocator segments) {
        this.settings = settings;
        this.segments = segments;
        this.routes = routes;
    }

    void close(Collectives group, Runnable collective) {
        routes.checkOpen();
        CompletableFuture<Boolean> ended = new CompletableFuture<>();
        CompletableFuture<?> earlier = enqueue(group, ended);
        boolean first = earlier.isDone();
        CallAdmission.startInternal("pgas-window-close", () -> {
            try {
                earlier.join();
                collective.run();
            } catch (RuntimeException | Error thrown) {
                keep(thrown);
            } finally {
                forget(group, ended);
                ended.complete(true);
                stopDelayingIfIdle();
            }
        });
        if (first && Closing.awaitBriefly(ended)) {
            throwFailure();
            return;
        }
        awaited.set(ended);
        segments.deferDetachingUntil(idle());
        startDelaying();
    }

    /** Returns a future that completes when every close so far has ended. */
    synchronized CompletableFuture<?> idle() {
        return CompletableFuture.allOf(latest.values().toArray(CompletableFuture<?>[]::new));
    }

    /** Throws, once, what a close has failed with. */
    synchronized void throwFailure() {
        Throwable thrown = failure;
        failure = null;
        stopDelayingIfIdle();
        // Not a switch on the type, which every rank would take milliseconds to link.
        if (thrown instanceof Error error) {
            throw error;
        } else if (thrown != null) {
            throw (RuntimeException) thrown.fillInStackTrace();
        }
    }

    /** Returns what a close must wait for. */
    private synchronized CompletableFuture<?> enqueue(Collectives group, CompletableFuture<?> next) {
        return CompletableFuture.allOf(Stream.of(latest.put(group, next), awaited.get())
                .filter(Objects::nonNull)
                .toArray(CompletableFuture<?>[]::new));
    }

    private synchronized void forget(Collectives group, CompletableFuture<?> ended) {
        latest.remove(group, ended);
    }

    private synchronized void keep(Throwable thrown) {
        if (failure == null) {
            failure = thrown;
        }
    }

    private synchronized void startDelaying() {
        delaying = true;
        routes.delayCalls(this::awaitClose);
        stopDelayingIfIdle();
    }

    private synchronized void stopDelayingIfIdle() {
        if (delaying && latest.isEmpty() && failure == null) {
            delaying = false;
            routes.delayCalls(null);
        }
    }

    /**
     * Runs before a call. One that is made while closing or unlocking something may have an exception on its way out, which an
     * endless wait would hide. So the library's own do not wait, and the program's wait only until the timeout.
     */
    private void awaitClose() {
        CompletableFuture<?> ended = awaited.get();
        if (ended == null) {
            return;
        }
        String cleaner = classCleaningUp();
        if (cleaner.startsWith("io.pgas.internal.") || cleaner.startsWith("io.pgas.collections.")) {
            return;
        }
        Deadline deadline = Deadline.current();
        while (deadline != null && !Closing.await(ended, Duration.ofNanos(Deadline.OVERTIME_PARK_NANOS))) {
            if (deadline.hasPassed()) {
                throw new DeadlineExceededException(settings.rank());
            }
        }
        if (!cleaner.isEmpty() && !Closing.await(ended, settings.timeout())) {
            throw new PgasException("a call that " + cleaner + " makes while closing has waited for PGAS_TIMEOUT, but"
                    + " not every rank has closed the window that this rank closed before it; if they are only slow,"
                    + " call fence() before closing the window");
        }
        ended.join();
        awaited.remove();
        throwFailure();
    }

    /** Returns the class of the innermost {@code close} or {@code unlock} method on the stack; empty if there is none. */
    private static String classCleaningUp() {
        return StackWalker.getInstance()
                .walk(frames -> frames.filter(
                                frame -> List.of("close", "unlock").contains(frame.getMethodName()))
                        .map(StackWalker.StackFrame::getClassName)
                        .findFirst()
                        .orElse(""));
    }
}
