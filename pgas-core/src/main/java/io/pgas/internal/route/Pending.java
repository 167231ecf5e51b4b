package io.pgas.internal.route;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A user's future. Completing one runs its dependent actions, so the network's thread only records the outcome, and another thread
 * publishes it.
 *
 * <p>Threads wait for it on a list of its own. In {@link CompletableFuture}'s they would be woken only after the actions that were
 * added later, and would then help to run the rest, and any of those may block.
 */
public abstract class Pending<T extends @Nullable Object> extends CompletableFuture<T> {
    private static final VarHandle SLEEPERS = sleepersHandle();
    private static final long HAND_OVER_NANOS = 20_000;

    /** Bounds the delay after a completion that wakes nobody, such as {@link #obtrudeValue}. */
    private static final long LONGEST_SLEEP_NANOS = 100_000_000;

    private final Executor callbacks;

    /** A race on this costs only a needless task. */
    private boolean handedOver;

    private volatile @Nullable Queue<Thread> sleepers;

    protected Pending(Executor callbacks) {
        this.callbacks = callbacks;
    }

    protected final Executor callbacks() {
        return callbacks;
    }

    /** Tells whether the outcome has been recorded. */
    protected abstract boolean hasOutcome();

    /** Completes this with the recorded outcome. */
    protected abstract void completeWithOutcome();

    /** Drives the network until the outcome has been published. */
    protected abstract void drive();

    /**
     * Publishes the outcome if there is one, and returns false if it has left that to another thread. It does so for dependent
     * actions, which may block and must not hold up a flush or the other futures.
     */
    public final boolean publish() {
        if (isDone() || !hasOutcome()) {
            return true;
        }
        if (getNumberOfDependents() == 0) {
            completeWithOutcome();
            return true;
        }
        handOver();
        return false;
    }

    /** Waits for the thread that {@link #publish} has left this to, but not for the dependent actions. */
    public final void awaitPublished() {
        if (handedOver) {
            sleepUninterruptibly();
        }
    }

    @Override
    public final T join() {
        if (!isDone()) {
            drive();
            sleepUninterruptibly();
        }
        return super.join();
    }

    @Override
    public final T get() throws InterruptedException, ExecutionException {
        sleep(Long.MAX_VALUE);
        return super.get();
    }

    @Override
    public final T get(long timeout, TimeUnit unit) throws InterruptedException, ExecutionException, TimeoutException {
        if (!sleep(unit.toNanos(timeout))) {
            throw new TimeoutException();
        }
        return super.get();
    }

    @Override
    public final boolean complete(T value) {
        wakeSleepers();
        boolean completed = super.complete(value);
        wakeSleepers();
        return completed;
    }

    @Override
    public final boolean completeExceptionally(Throwable failure) {
        wakeSleepers();
        boolean completed = super.completeExceptionally(failure);
        wakeSleepers();
        return completed;
    }

    @Override
    public final boolean cancel(boolean mayInterruptIfRunning) {
        boolean cancelled = super.cancel(mayInterruptIfRunning);
        wakeSleepers();
        return cancelled;
    }

    /** Leaves publishing the recorded outcome to another thread. */
    protected final void handOver() {
        if (!handedOver) {
            handedOver = true;
            callbacks.execute(this::completeWithOutcome);
        }
    }

    private void sleepUninterruptibly() {
        boolean interrupted = false;
        while (!isDone()) {
            try {
                sleep(Long.MAX_VALUE);
            } catch (InterruptedException kept) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    /** Waits until this is done, and tells whether that was in time. Runs neither a codec nor a dependent action. */
    private boolean sleep(long nanos) throws InterruptedException {
        if (isDone()) {
            return true;
        }
        long start = System.nanoTime();
        SLEEPERS.compareAndSet(this, (Queue<?>) null, new ConcurrentLinkedQueue<Thread>());
        Queue<Thread> list = Objects.requireNonNull(sleepers);
        list.add(Thread.currentThread());
        try {
            long pause = HAND_OVER_NANOS;
            while (!isDone()) {
                if (Thread.interrupted()) {
                    throw new InterruptedException();
                }
                long left = Math.max(nanos, 0) - (System.nanoTime() - start);
                if (left <= 0) {
                    return false;
                }
                if (!hasOutcome()) {
                    LockSupport.parkNanos(this, Math.min(left, LONGEST_SLEEP_NANOS));
                    continue;
                }
                // One wake-up comes just before the completion, and the next only after the dependent actions.
                LockSupport.parkNanos(this, Math.min(left, pause));
                pause = Math.min(2 * pause, LONGEST_SLEEP_NANOS);
                if (!isDone()) {
                    // The caller may be an action that was added so late that it runs on the publishing thread.
                    handOver();
                }
            }
            return true;
        } finally {
            list.remove(Thread.currentThread());
        }
    }

    private void wakeSleepers() {
        Queue<Thread> list = sleepers;
        if (list != null) {
            list.forEach(LockSupport::unpark);
        }
    }

    private static VarHandle sleepersHandle() {
        try {
            return MethodHandles.lookup().findVarHandle(Pending.class, "sleepers", Queue.class);
        } catch (ReflectiveOperationException impossible) {
            throw new LinkageError("sleepers", impossible);
        }
    }
}
