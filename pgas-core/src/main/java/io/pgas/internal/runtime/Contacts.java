package io.pgas.internal.runtime;

import io.pgas.internal.route.Deadline;
import io.pgas.internal.route.DeadlineExceededException;
import io.pgas.internal.route.Route;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntFunction;

/**
 * First contact for callers with a deadline. It runs on a thread for each rank, and goes on when they leave, so a rank that never
 * appears is waited for only once, and is still found to be absent after the cluster's timeout.
 */
final class Contacts {
    private record Contact(long start, CompletableFuture<Route> route) {}

    private final IntFunction<Route> contact;
    private final Executor threads;
    private final Map<Integer, Contact> underWay = new ConcurrentHashMap<>();

    Contacts(IntFunction<Route> contact, Executor threads) {
        this.contact = contact;
        this.threads = threads;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Unparking does not throw.
    Route await(int rank, Deadline deadline) {
        Contact joined = join(rank);
        Thread caller = Thread.currentThread();
        try {
            for (boolean first = true; !joined.route.isDone(); first = false) {
                if (deadline.hasPassed() && System.nanoTime() - joined.start >= deadline.graceNanos()) {
                    throw new DeadlineExceededException(rank);
                }
                if (first) {
                    joined.route.whenComplete((_, _) -> LockSupport.unpark(caller));
                }
                deadline.park();
            }
        } finally {
            deadline.restoreInterrupt();
        }
        if (!joined.route.isCompletedExceptionally()) {
            return joined.route.resultNow();
        }
        if (joined.route.exceptionNow() instanceof Error error) {
            throw error;
        }
        throw (RuntimeException) joined.route.exceptionNow();
    }

    private Contact join(int rank) {
        Contact fresh = new Contact(System.nanoTime(), new CompletableFuture<>());
        Contact earlier = underWay.putIfAbsent(rank, fresh);
        if (earlier != null) {
            return earlier;
        }
        try {
            threads.execute(() -> make(rank, fresh));
        } catch (RuntimeException | Error noThread) {
            // The rank has closed, which the contact then reports, or the system has no thread to spare.
            make(rank, fresh);
        }
        return fresh;
    }

    private void make(int rank, Contact made) {
        try {
            Route route;
            try {
                route = contact.apply(rank);
            } finally {
                underWay.remove(rank);
            }
            made.route.complete(route);
        } catch (RuntimeException | Error failure) {
            made.route.completeExceptionally(failure);
        }
    }
}
