package io.pgas.internal.function;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The future of a call, or one that derives from it. A handler that waits for one lets the dispatcher go on meanwhile. */
final class Answer<T extends @Nullable Object> extends CompletableFuture<T> {
    private final Dispatcher dispatcher;
    private final Function<byte @Nullable [], T> decoder;
    private final boolean mayBeAHandlers;

    Answer(Dispatcher dispatcher, Function<byte @Nullable [], T> decoder) {
        this.dispatcher = dispatcher;
        this.decoder = decoder;
        this.mayBeAHandlers = dispatcher.isRunningOnThisThread() || ForkJoinTask.inForkJoinPool();
    }

    /** Tells whether a handler made the call, or a pool that runs handlers' parallel streams and asynchronous stages. */
    boolean mayBeAHandlers() {
        return mayBeAHandlers;
    }

    void receive(Message message, int sender) {
        try {
            switch (message.kind()) {
                case Message.RESULT -> complete(decoder.apply(message.payload()));
                case Message.NULL_RESULT -> complete(decoder.apply(null));
                default -> completeExceptionally(message.toException(sender));
            }
        } catch (RuntimeException | Error undecodable) {
            completeExceptionally(undecodable);
        }
    }

    @Override
    public <U extends @Nullable Object> CompletableFuture<U> newIncompleteFuture() {
        return new Answer<U>(dispatcher, _ -> {
            throw new IllegalStateException("a derived future has no ticket");
        });
    }

    @Override
    public T join() {
        try (var _ = dispatcher.beforeWaitingFor(this)) {
            return super.join();
        }
    }

    @Override
    public T get() throws InterruptedException, ExecutionException {
        try (var _ = dispatcher.beforeWaitingFor(this)) {
            return super.get();
        }
    }

    @Override
    public T get(long timeout, TimeUnit unit) throws InterruptedException, ExecutionException, TimeoutException {
        try (var _ = dispatcher.beforeWaitingFor(this)) {
            return super.get(timeout, unit);
        }
    }
}
