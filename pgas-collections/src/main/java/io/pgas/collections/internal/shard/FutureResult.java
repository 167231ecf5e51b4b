package io.pgas.collections.internal.shard;

import io.pgas.internal.route.Completion;
import io.pgas.internal.route.Pending;
import io.pgas.internal.route.Reply;
import io.pgas.internal.route.Route;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The future of a shipped operation. The network's thread records the outcome; codecs and dependent actions run on another.
 *
 * <p>The first thread to join drives the network. It sets {@code waiter} and then reads {@code ended}, and the network's thread
 * does the reverse, so one of them sees the other. Whoever claims the decoder completes the future, so a value is decoded once.
 */
final class FutureResult<T extends @Nullable Object> extends Pending<T> implements Completion, Runnable {
    private static final VarHandle WAITER = field("waiter", Reply.class);
    private static final VarHandle CLAIMED = field("claimed", boolean.class);

    private final Route route;
    private final Function<byte @Nullable [], T> decoder;

    // Published by the write of ended.
    private byte @Nullable [] value;
    private @Nullable RuntimeException failure;

    private volatile boolean ended;
    private volatile @Nullable Reply waiter;

    @SuppressWarnings("UnusedVariable") // Through its handle.
    private volatile boolean claimed;

    FutureResult(Route route, Executor callbacks, Function<byte @Nullable [], T> decoder) {
        super(callbacks);
        this.route = route;
        this.decoder = decoder;
    }

    @Override
    public void succeeded(ByteBuffer reply) {
        value = KeyOperation.readResult(reply);
        end();
        route.defer(this, callbacks());
    }

    @Override
    public void failed(RuntimeException cause) {
        failure = cause;
        end();
        handOver();
    }

    /** Publishes the outcome. */
    @Override
    public void run() {
        publish();
    }

    @Override
    protected boolean hasOutcome() {
        return ended;
    }

    @Override
    protected void completeWithOutcome() {
        if (!CLAIMED.compareAndSet(this, false, true)) {
            return;
        }
        if (failure != null) {
            completeExceptionally(failure);
            return;
        }
        byte[] bytes = value;
        value = null;
        try {
            complete(decoder.apply(bytes));
        } catch (RuntimeException | Error undecodable) {
            completeExceptionally(undecodable);
        }
    }

    @Override
    protected void drive() {
        if (!ended) {
            Reply woken = Reply.ofFuture();
            if (WAITER.compareAndSet(this, (Reply) null, woken) && !ended) {
                route.await(woken);
            }
        }
        publish();
    }

    private void end() {
        ended = true;
        Reply waiting = waiter;
        if (waiting != null) {
            waiting.wake();
        }
    }

    private static VarHandle field(String name, Class<?> type) {
        try {
            return MethodHandles.lookup().findVarHandle(FutureResult.class, name, type);
        } catch (ReflectiveOperationException impossible) {
            throw new LinkageError(name, impossible);
        }
    }
}
