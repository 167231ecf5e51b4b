package io.pgas.internal.rma;

import io.pgas.internal.rma.Transfer.Local;
import io.pgas.internal.route.Route;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** The non-blocking operations on their way to one rank over the network, as a sequence of {@link Batch}es. */
final class Lane {
    private static final int MOST_SMALL_BYTES = 1024;
    private static final int SMALL_TRANSFER_WEIGHT = 2;

    private final int rank;
    private final KeptFailures failures;
    private final Executor callbacks;

    /** Held while packing and while queueing, which keeps batches in order. The network's thread never takes it. */
    private final ReentrantLock packing = new ReentrantLock();

    private final Queue<Batch> outstanding = new ConcurrentLinkedQueue<>();
    private volatile long batchesQueued;
    private @Nullable Batch open;

    Lane(int rank, KeptFailures failures, Executor callbacks) {
        this.rank = rank;
        this.failures = failures;
        this.callbacks = callbacks;
    }

    void addWord(
            Route route, int operation, long pointer, long value, long expected, @Nullable ResultListener listener) {
        int resultBytes = Words.resultBytes(operation);
        packing.lock();
        try {
            Batch batch;
            do {
                batch = batchFor(route, Words.MOST_REQUEST_BYTES, resultBytes);
                Words.encode(batch.next(), operation, pointer, value, expected);
            } while (!commit(batch, resultBytes, listener));
        } finally {
            packing.unlock();
        }
        route.dispatch((operation & Words.SIGNAL) == 0 ? 1 : Route.URGENT);
    }

    void addPiece(Route route, Transfer transfer, Local local, long start, ResultListener listener) {
        // A piece after the first may yet be called off, and the others in its batch would go with it.
        boolean alone = transfer.bytes() > Transfer.PIECE_BYTES;
        packing.lock();
        try {
            if (alone) {
                open = null;
            }
            Batch batch;
            do {
                batch = batchFor(route, transfer.requestBytes(start), transfer.resultBytes(start));
                transfer.encode(batch.next(), local, start);
            } while (!commit(batch, transfer.resultBytes(start), listener));
        } finally {
            if (alone) {
                open = null;
            }
            packing.unlock();
        }
        boolean urgent = transfer.kind() == Transfer.PUT_SIGNAL || transfer.bytes() > MOST_SMALL_BYTES;
        route.dispatch(urgent ? Route.URGENT : SMALL_TRANSFER_WEIGHT);
    }

    /** Waits for the batches so far, and for their futures. */
    void await() {
        long last = batchesQueued;
        for (Batch batch : outstanding) {
            if (batch.number() > last) {
                return;
            }
            batch.await();
        }
    }

    void forget(Batch batch) {
        outstanding.remove(batch);
    }

    void keepForFlush(RuntimeException failure) {
        failures.keep(rank, failure);
    }

    Executor callbacks() {
        return callbacks;
    }

    private Batch batchFor(Route route, int requestBytes, int resultBytes) {
        Batch batch = open;
        if (batch != null && batch.route().equals(route) && batch.hasRoom(requestBytes, resultBytes)) {
            return batch;
        }
        open = null;
        return new Batch(this, route, batchesQueued + 1, Math.max(requestBytes, Batch.USUAL_BYTES));
    }

    private boolean commit(Batch batch, int resultBytes, @Nullable ResultListener listener) {
        if (!batch.commit(resultBytes, listener)) {
            open = null;
            return false;
        }
        if (open == null) {
            open = batch;
            batchesQueued = batch.number();
            outstanding.add(batch);
            try {
                batch.queue();
            } catch (RuntimeException notQueued) {
                batch.failed(notQueued);
            }
        }
        return true;
    }
}
