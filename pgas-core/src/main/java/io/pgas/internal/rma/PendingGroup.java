package io.pgas.internal.rma;

import io.pgas.internal.route.Pending;
import io.pgas.internal.route.Route;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** The future of several operations that have no result of their own, and the listener of each. */
final class PendingGroup extends Pending<@Nullable Void> implements ResultListener {
    /** Counts the operations in flight, and one more while their starter is at work. */
    private final AtomicLong unfinished = new AtomicLong(1);

    private final AtomicReference<@Nullable RuntimeException> firstFailure = new AtomicReference<>();
    private final Map<Route, Batch> lastBatches = new ConcurrentHashMap<>();
    private boolean closed;

    PendingGroup(Executor callbacks) {
        super(callbacks);
    }

    void checkOpen() {
        if (closed) {
            throw new IllegalStateException("track() has returned, so its operations can no longer be added to");
        }
    }

    /** Counts an operation that will end by {@link #succeeded} or {@link #failed}. */
    void expect() {
        unfinished.incrementAndGet();
    }

    void note(RuntimeException failure) {
        firstFailure.compareAndSet(null, failure);
    }

    /** Says that no more operations will be started. */
    void close() {
        closed = true;
        if (unfinished.decrementAndGet() == 0) {
            completeWithOutcome();
        }
    }

    /** Counts an operation as ended. */
    void finishOne() {
        unfinished.decrementAndGet();
    }

    @Override
    public void onPacked(Batch batch) {
        lastBatches.put(batch.route(), batch);
    }

    @Override
    public void succeeded(ByteBuffer reply) {
        finishOne();
    }

    @Override
    public void failed(RuntimeException failure) {
        note(failure);
        finishOne();
    }

    @Override
    public Pending<?> future() {
        return this;
    }

    @Override
    protected boolean hasOutcome() {
        return unfinished.get() == 0;
    }

    @Override
    protected void completeWithOutcome() {
        RuntimeException failure = firstFailure.get();
        if (failure == null) {
            complete(null);
        } else {
            completeExceptionally(failure);
        }
        lastBatches.clear();
    }

    @Override
    protected void drive() {
        lastBatches.values().forEach(Batch::await);
    }
}
