package io.pgas.internal.rma;

import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.PgasException;
import io.pgas.internal.heap.WordOp;
import io.pgas.internal.route.Completion;
import io.pgas.internal.wire.Wire;
import io.pgas.testing.AnsweringRoute;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** A thread that flushes may run a codec before it gets back to its batch, and that codec may block. */
class HeldUpWaiterTest {
    private final PendingWord<Long> future = new PendingWord<>(Long::valueOf, Runnable::run);
    private AnsweringRoute route;
    private boolean doneDuringTheWait;

    @Test
    void aResultIsPublishedWithoutTheThreadThatFlushes() {
        flush(batch -> batch.succeeded(Wire.allocate(MemoryHandler.STATUS_BYTES + Long.BYTES)));
        assertTrue(doneDuringTheWait);
    }

    @Test
    void aFailureIsPublishedWithoutTheThreadThatFlushes() {
        flush(batch -> batch.failed(new PgasException("lost")));
        assertTrue(doneDuringTheWait);
    }

    private void flush(Consumer<Completion> ending) {
        route = new AnsweringRoute(ending.andThen(_ -> {
            route.runDeferred();
            doneDuringTheWait = future.isDone();
        }));
        Lane lane = new Lane(1, new KeptFailures(), Runnable::run);
        lane.addWord(route, WordOp.GET, 0, 0, 0, future);
        lane.await();
    }
}
