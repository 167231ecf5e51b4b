package io.pgas.collections.internal.shard;

import io.pgas.PgasException;
import io.pgas.RankUnavailableException;
import io.pgas.RankUnavailableException.Outcome;
import io.pgas.internal.route.Completion;
import io.pgas.internal.route.PartialWork;
import io.pgas.internal.route.Route;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One thread's stream of operations on keys, which does not wait for their replies until it is closed. */
public final class Pipeline implements AutoCloseable {
    private final @Nullable Route[] undrained;
    private final AtomicReference<@Nullable RuntimeException> firstFailure = new AtomicReference<>();
    private final Receiver ofUpdates = new Receiver(null);
    private final AtomicLong applied = new AtomicLong();
    private final AtomicBoolean unknown = new AtomicBoolean();

    public Pipeline(int ranks) {
        this.undrained = new Route[ranks];
    }

    /** Starts an operation whose result is of no interest. */
    public <A> void update(Shard<A> shard, KeyOperation<A> operation, long hash, byte[] key, byte[] value) {
        start(shard, operation, hash, key, value, ofUpdates);
    }

    /** Starts an operation that changes nothing. If it has a result, {@code reader} gets that, on any thread, before the close returns. */
    public <A> void read(Shard<A> shard, KeyOperation<A> operation, long hash, byte[] key, Consumer<byte[]> reader) {
        start(shard, operation, hash, key, Shard.NO_BYTES, new Receiver(reader));
    }

    /** Tells whether an operation is already known to have failed. */
    public boolean hasFailed() {
        return firstFailure.get() != null;
    }

    /** Waits for every operation so far and throws the first failure among them. The pipeline can then be used again. */
    @Override
    public void close() {
        for (int rank = 0; rank < undrained.length; rank++) {
            Route route = undrained[rank];
            if (route != null) {
                undrained[rank] = null;
                route.drain();
            }
        }
        RuntimeException failure = firstFailure.getAndSet(null);
        long done = applied.getAndSet(0);
        boolean inDoubt = unknown.getAndSet(false);
        if (done > 0 && failure instanceof PgasException partial) {
            throw PartialWork.after(done + " of the batch's updates had been applied", partial);
        }
        if (inDoubt && failure instanceof RankUnavailableException lost && lost.outcome() != Outcome.UNKNOWN) {
            // This one had no effect, but another may have.
            throw PartialWork.failure(lost, "is unavailable, and other updates of the batch may have been applied");
        }
        if (failure != null) {
            throw failure;
        }
    }

    private static <A> void start(
            Shard<A> shard, KeyOperation<A> operation, long hash, byte[] key, byte[] value, Receiver receiver) {
        try {
            shard.start(operation, hash, key, value, receiver);
        } catch (RuntimeException failure) {
            receiver.failed(failure);
        }
    }

    /** Takes the outcome of one read, or those of all updates. */
    final class Receiver implements Completion {
        private final @Nullable Consumer<byte[]> reader;

        private Receiver(@Nullable Consumer<byte[]> reader) {
            this.reader = reader;
        }

        void expectReplyBy(int rank, Route route) {
            undrained[rank] = route;
        }

        @Override
        public void succeeded(ByteBuffer reply) {
            deliver(reader == null ? null : KeyOperation.readResult(reply));
        }

        @Override
        public void failed(RuntimeException failure) {
            firstFailure.compareAndSet(null, failure);
            if (reader == null
                    && failure instanceof RankUnavailableException lost
                    && lost.outcome() == Outcome.UNKNOWN) {
                unknown.set(true);
            }
        }

        void deliver(byte @Nullable [] result) {
            if (reader == null) {
                applied.incrementAndGet();
            } else if (result != null) {
                reader.accept(result);
            }
        }
    }
}
