package io.pgas.collections.internal.shard;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.RankUnavailableException;
import io.pgas.RankUnavailableException.Outcome;
import io.pgas.collections.internal.shard.ShardHandler.Target;
import io.pgas.internal.route.Completion;
import java.lang.System.Logger.Level;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Reverses an operation whose caller had given up. It is sent again for as long as it certainly has had no effect. */
record Undo(Target target, ByteBuffer request) implements Completion {
    private static final long RETRY_MILLIS = 100;

    void send() {
        target.route().post(target.handler(), request, this);
    }

    @Override
    public void succeeded(ByteBuffer reply) {}

    @Override
    public void failed(RuntimeException failure) {
        if (failure instanceof OutOfGlobalMemoryException
                || (failure instanceof RankUnavailableException lost && lost.outcome() == Outcome.NOT_APPLIED)) {
            CompletableFuture.delayedExecutor(RETRY_MILLIS, TimeUnit.MILLISECONDS, Runnable::run)
                    .execute(this::send);
        } else {
            System.getLogger("io.pgas")
                    .log(
                            Level.WARNING,
                            "what a poll took after it had ended may not have gone back: a queue's element is then"
                                    + " lost, and a job waits for the end of its lease",
                            failure);
        }
    }
}
