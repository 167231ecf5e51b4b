package io.pgas.collections.internal.map;

import io.pgas.internal.route.Completion;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Carries a shipped operation's outcome from the network's thread to one on which codecs and callbacks may run. */
final class FutureResult<T extends @Nullable Object> implements Completion {
    private final CompletableFuture<T> future = new CompletableFuture<>();
    private final Executor callbacks;
    private final Function<byte @Nullable [], T> decoder;

    FutureResult(Executor callbacks, Function<byte @Nullable [], T> decoder) {
        this.callbacks = callbacks;
        this.decoder = decoder;
    }

    CompletableFuture<T> future() {
        return future;
    }

    @Override
    public void succeeded(ByteBuffer reply) {
        byte[] result = MapService.readResult(reply);
        callbacks.execute(() -> {
            try {
                future.complete(decoder.apply(result));
            } catch (RuntimeException | Error undecodable) {
                future.completeExceptionally(undecodable);
            }
        });
    }

    @Override
    public void failed(RuntimeException failure) {
        callbacks.execute(() -> future.completeExceptionally(failure));
    }
}
