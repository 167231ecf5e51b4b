package io.pgas.internal.rma;

import io.pgas.internal.route.Completion;
import io.pgas.internal.route.Pending;
import io.pgas.internal.route.Reply;
import io.pgas.internal.route.Route;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Operations for one rank that share a request to its {@link MemoryHandler}. The batch is queued with its first operation and takes
 * more until the network is ready for it.
 *
 * <p>One thread at a time packs: it writes an operation beyond the committed end, then commits it by a CAS. The network's thread
 * seals the same word, so it never waits for a packer; a packer that loses starts again in a new batch.
 *
 * <pre>
 * state:  63 sealed    40 to 59 operations    20 to 39 bytes of the reply    0 to 19 bytes of the request
 * </pre>
 */
final class Batch implements Completion {
    static final int MOST_OPERATIONS = 512;
    static final int USUAL_BYTES = 8 << 10;

    private static final long SEALED = Long.MIN_VALUE;
    private static final int FIELD_BITS = 20;
    private static final int FIELD = (1 << FIELD_BITS) - 1;
    private static final @Nullable ResultListener[] NO_LISTENERS = {};

    private final Lane lane;
    private final Route route;
    private final long number;
    private final ByteBuffer packing;
    private final ByteBuffer request;
    private final AtomicLong state = new AtomicLong(MemoryHandler.HEADER_BYTES);

    /** By operation. One without a listener has no result, and leaves its failure for a flush. Published by the CAS. */
    private volatile @Nullable ResultListener[] listeners = NO_LISTENERS;

    /** The state as the packer last saw it. */
    private long committed = MemoryHandler.HEADER_BYTES;

    // Only the thread that drives the network uses these.
    private int told;
    private @Nullable RuntimeException cancellation;

    /** A waiter joins this and then reads {@link #ended}, and the network's thread does the reverse. */
    private final Queue<Reply> waiters = new ConcurrentLinkedQueue<>();

    private volatile boolean ended;

    Batch(Lane lane, Route route, long number, int bytes) {
        this.lane = lane;
        this.route = route;
        this.number = number;
        this.packing = Wire.allocate(MemoryHandler.HEADER_BYTES + bytes);
        this.request = Wire.wrap(packing.array(), 0, packing.capacity());
    }

    Route route() {
        return route;
    }

    long number() {
        return number;
    }

    boolean hasRoom(int requestBytes, int resultBytes) {
        return requestBytes(committed) + requestBytes <= packing.capacity()
                && replyBytes(committed) + resultBytes < MemoryHandler.MOST_REPLY_BYTES
                && operations(committed) < MOST_OPERATIONS;
    }

    /** Returns where to write the next operation. */
    ByteBuffer next() {
        return packing.position(requestBytes(committed));
    }

    /** Adds the operation just written, or returns false if the batch has been sealed. */
    boolean commit(int resultBytes, @Nullable ResultListener listener) {
        int index = operations(committed);
        if (listener != null) {
            if (listeners.length == 0) {
                listeners = new ResultListener[MOST_OPERATIONS];
            }
            listeners[index] = listener;
            listener.onPacked(this);
        }
        long replyBytes = (long) replyBytes(committed) + MemoryHandler.STATUS_BYTES + resultBytes;
        long next = (index + 1L) << (2 * FIELD_BITS) | replyBytes << FIELD_BITS | packing.position();
        if (!state.compareAndSet(committed, next)) {
            return false;
        }
        committed = next;
        return true;
    }

    /** Queues the batch, waiting while too much is in flight. */
    void queue() {
        route.queue(MemoryHandler.ID, request, this);
    }

    @Override
    public void onSending() {
        long sealed = seal();
        ResultListener first = listener(0);
        cancellation = first == null ? null : first.cancellation();
        request.putInt(0, replyBytes(sealed))
                .limit(cancellation == null ? requestBytes(sealed) : MemoryHandler.HEADER_BYTES);
    }

    @Override
    public void succeeded(ByteBuffer reply) {
        if (cancellation != null) {
            failed(cancellation);
            return;
        }
        for (int count = operations(state.get()); told < count; told++) {
            RuntimeException refusal = MemoryHandler.readStatus(reply);
            ResultListener listener = listener(told);
            if (refusal != null) {
                tell(listener, refusal);
            } else if (listener != null) {
                listener.succeeded(reply);
            }
        }
        end(true);
    }

    @Override
    public void failed(RuntimeException failure) {
        for (int count = operations(seal()); told < count; told++) {
            tell(listener(told), failure);
        }
        end(false);
    }

    boolean hasEnded() {
        return ended;
    }

    /** Waits until the batch has ended and its futures are done, driving the network meanwhile. */
    void await() {
        if (!ended) {
            Reply woken = Reply.ofFuture();
            waiters.add(woken);
            if (!ended) {
                route.await(woken);
            }
        }
        if (!publishOutcomes()) {
            awaitPublished();
        }
    }

    private void end(boolean answered) {
        ended = true;
        // A waiter publishes, which saves it a switch of threads. But it may be held up in another future's codec.
        waiters.forEach(Reply::wake);
        if (!hasFutures()) {
            lane.forget(this);
        } else if (answered) {
            route.defer(this::publish, lane.callbacks());
        } else {
            lane.callbacks().execute(this::publish);
        }
    }

    private void publish() {
        if (!publishOutcomes()) {
            // Behind the dependent actions, which would otherwise wait for this thread while it waits for them.
            lane.callbacks().execute(this::awaitPublished);
        }
    }

    /**
     * Completes the futures, and returns false if it has left some to other threads. Several threads may do so at once, but never
     * the one that is driving the network.
     */
    private boolean publishOutcomes() {
        boolean allDone = true;
        for (int index = 0, count = listenerCount(); index < count; index++) {
            Pending<?> future = future(index);
            allDone &= future == null || future.publish();
        }
        if (allDone) {
            lane.forget(this);
        }
        return allDone;
    }

    private void awaitPublished() {
        for (int index = 0, count = listenerCount(); index < count; index++) {
            Pending<?> future = future(index);
            if (future != null) {
                future.awaitPublished();
            }
        }
        lane.forget(this);
    }

    private int listenerCount() {
        return listeners.length == 0 ? 0 : operations(state.get());
    }

    private boolean hasFutures() {
        for (int index = listenerCount(); index > 0; index--) {
            if (future(index - 1) != null) {
                return true;
            }
        }
        return false;
    }

    private void tell(@Nullable ResultListener listener, RuntimeException failure) {
        if (listener == null) {
            lane.keepForFlush(failure);
        } else {
            listener.failed(failure);
        }
    }

    private long seal() {
        return state.updateAndGet(current -> current | SEALED);
    }

    private @Nullable ResultListener listener(int index) {
        @Nullable ResultListener[] all = listeners;
        return all.length == 0 ? null : all[index];
    }

    private @Nullable Pending<?> future(int index) {
        ResultListener listener = listener(index);
        return listener == null ? null : listener.future();
    }

    private static int requestBytes(long state) {
        return (int) state & FIELD;
    }

    private static int replyBytes(long state) {
        return (int) (state >>> FIELD_BITS) & FIELD;
    }

    private static int operations(long state) {
        return (int) (state >>> (2 * FIELD_BITS)) & FIELD;
    }
}
