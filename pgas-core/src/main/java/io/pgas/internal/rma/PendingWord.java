package io.pgas.internal.rma;

import io.pgas.internal.route.Pending;
import java.nio.ByteBuffer;
import java.util.concurrent.Executor;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** The future of a word's previous value. */
final class PendingWord<T> extends Pending<T> implements ResultListener {
    private final LongFunction<T> boxing;

    /** Dropped once this is done, so that a future which is kept does not keep its batch. */
    private @Nullable Batch batch;

    // The end of the batch publishes these.
    private long previous;
    private @Nullable RuntimeException failure;

    PendingWord(LongFunction<T> boxing, Executor callbacks) {
        super(callbacks);
        this.boxing = boxing;
    }

    @Override
    public void onPacked(Batch batch) {
        this.batch = batch;
    }

    @Override
    public void succeeded(ByteBuffer reply) {
        previous = reply.getLong();
    }

    @Override
    public void failed(RuntimeException failure) {
        this.failure = failure;
    }

    @Override
    public Pending<?> future() {
        return this;
    }

    @Override
    protected boolean hasOutcome() {
        Batch current = batch;
        return current == null || current.hasEnded();
    }

    @Override
    protected void completeWithOutcome() {
        if (failure == null) {
            complete(boxing.apply(previous));
        } else {
            completeExceptionally(failure);
        }
        batch = null;
    }

    @Override
    protected void drive() {
        Batch current = batch;
        if (current != null) {
            current.await();
        }
    }
}
