package io.pgas.internal.route;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A user's future. Completing one runs its dependent actions, so the network's thread only records the outcome, and another thread
 * publishes it.
 */
public abstract class Pending<T extends @Nullable Object> extends CompletableFuture<T> {
    private static final long HAND_OVER_NANOS = 20_000;

    /** A race on this costs only a needless thread. */
    private boolean handedOver;

    /** Tells whether the outcome has been recorded. */
    protected abstract boolean hasOutcome();

    /** Completes this with the recorded outcome. */
    protected abstract void completeWithOutcome();

    /** Drives the network until the outcome has been published. */
    protected abstract void drive();

    /**
     * Publishes the outcome if there is one, and returns false if it has left that to a thread of its own. It does so for dependent
     * actions, which may block and must not hold up a flush or the other futures.
     */
    public final boolean publish(Executor callbacks) {
        if (isDone() || !hasOutcome()) {
            return true;
        }
        if (getNumberOfDependents() == 0) {
            completeWithOutcome();
            return true;
        }
        if (!handedOver) {
            handedOver = true;
            callbacks.execute(this::completeWithOutcome);
        }
        return false;
    }

    /** Waits for a thread that {@link #publish} started, but not for the dependent actions. */
    public final void awaitPublished() {
        while (handedOver && !isDone()) {
            LockSupport.parkNanos(HAND_OVER_NANOS);
        }
    }

    @Override
    public final T join() {
        if (!isDone()) {
            drive();
        }
        return super.join();
    }

    @Override
    public final T get() throws InterruptedException, ExecutionException {
        completeIfKnown();
        return super.get();
    }

    @Override
    public final T get(long timeout, TimeUnit unit) throws InterruptedException, ExecutionException, TimeoutException {
        completeIfKnown();
        return super.get(timeout, unit);
    }

    /** The caller may be a dependent action that was added so late that it runs on the thread which should publish this. */
    private void completeIfKnown() {
        if (!isDone() && hasOutcome()) {
            completeWithOutcome();
        }
    }
}
