package io.pgas.collections.internal.map;

import static io.pgas.collections.internal.partition.Partition.NOTHING;

import io.pgas.PgasException;
import io.pgas.RankUnavailableException;
import io.pgas.RankUnavailableException.Outcome;
import io.pgas.collections.internal.partition.KeyOp;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.route.Cluster;
import io.pgas.internal.route.Completion;
import io.pgas.internal.route.PartialWork;
import io.pgas.internal.route.Route;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One thread's stream of operations, which does not wait for their replies until it is closed. */
public final class Pipeline implements AutoCloseable {
    private final ByteMap map;
    private final Cluster cluster;
    private final @Nullable Route[] undrained;
    private final AtomicReference<@Nullable RuntimeException> firstFailure = new AtomicReference<>();
    private final Reply ignored = new Reply(null);
    private final AtomicLong applied = new AtomicLong();
    private final AtomicBoolean unknown = new AtomicBoolean();

    Pipeline(ByteMap map, Cluster cluster) {
        this.map = map;
        this.cluster = cluster;
        this.undrained = new Route[cluster.size()];
    }

    /** Starts an operation whose result is of no interest. */
    public void send(KeyOp op, byte[] key, byte[] value) {
        start(op, key, value, ignored);
    }

    /** Starts a read. If the key is present, {@code receiver} gets its value, on any thread, before the close returns. */
    public void get(byte[] key, Consumer<byte[]> receiver) {
        start(KeyOp.GET, key, NOTHING, new Reply(receiver));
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

    private void start(KeyOp op, byte[] key, byte[] value, Reply reply) {
        long hash = map.hash(key);
        int rank = map.rankOf(hash);
        try {
            Route route = cluster.route(rank);
            Heap heap = route.heap();
            if (heap != null) {
                reply.deliver(map.partition(rank, heap).apply(op, hash, key, value, NOTHING));
            } else {
                undrained[rank] = route;
                map.submit(route, rank, op, hash, key, value, reply);
            }
        } catch (RuntimeException failure) {
            reply.failed(failure);
        }
    }

    private final class Reply implements Completion {
        private final @Nullable Consumer<byte[]> receiver;

        Reply(@Nullable Consumer<byte[]> receiver) {
            this.receiver = receiver;
        }

        @Override
        public void succeeded(ByteBuffer reply) {
            deliver(receiver == null ? null : MapService.readResult(reply));
        }

        @Override
        public void failed(RuntimeException failure) {
            firstFailure.compareAndSet(null, failure);
            if (receiver == null
                    && failure instanceof RankUnavailableException lost
                    && lost.outcome() == Outcome.UNKNOWN) {
                unknown.set(true);
            }
        }

        void deliver(byte @Nullable [] result) {
            if (receiver == null) {
                applied.incrementAndGet();
            } else if (result != null) {
                receiver.accept(result);
            }
        }
    }
}
