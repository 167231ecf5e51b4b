package io.pgas.collections.internal.queue;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.RankUnavailableException;
import io.pgas.RankUnavailableException.Outcome;
import io.pgas.internal.route.Completion;
import io.pgas.internal.route.Route;
import java.lang.System.Logger.Level;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Returns to its queue an element whose poll had been given up. It is sent again for as long as it certainly has had no effect. */
record GiveBack(Route route, ByteBuffer request) implements Completion {
    private static final long RETRY_MILLIS = 100;

    void send() {
        route.post(QueueService.ID, request, this);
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
                    .log(Level.WARNING, "an element that came after its poll had ended may be lost", failure);
        }
    }
}
