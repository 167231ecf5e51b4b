package io.pgas.internal.network;

import io.pgas.RouteKind;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.memory.EventCounts;
import io.pgas.internal.memory.EventWatcher;
import io.pgas.internal.protocol.Call;
import io.pgas.internal.protocol.Messages;
import io.pgas.internal.route.Completion;
import io.pgas.internal.route.Deadline;
import io.pgas.internal.route.Exchange;
import io.pgas.internal.route.LocalCopy;
import io.pgas.internal.route.Reply;
import io.pgas.internal.route.Route;
import io.pgas.internal.route.Subscriber;
import io.pgas.internal.wire.Wire;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The route to a rank whose progress thread applies what it is sent. */
public final class NetworkRoute implements Route {
    /** Submitting waits beyond this many bytes in flight, where a request counts as at least {@link #LEAST_LOAD}. */
    private static final long MOST_LOAD = 2 << 20;

    private static final int LEAST_LOAD = 512;

    /** The weight of the operations that share a datagram in a burst: enough to pay for it, few enough to keep both ends busy. */
    private static final int DATAGRAM_WEIGHT = 128;

    /** The longest request and reply for which a blocking call allocates nothing. */
    private static final int KEPT_BYTES = 512;

    private final int rank;
    private final Progress progress;
    private final TimedCalls timed;
    private final Supplier<@Nullable LocalCopy> localCopy;
    private final AtomicLong load = new AtomicLong();
    private final AtomicLong requests = new AtomicLong();
    private final AtomicReference<@Nullable KeptExchange> spare = new AtomicReference<>();
    private final AtomicBoolean hasKeptExchange = new AtomicBoolean();
    private final AtomicReferenceArray<@Nullable CompletableFuture<Boolean>> advances =
            new AtomicReferenceArray<>(EventCounts.COUNT);

    // The weight dispatched since the queued calls were last taken. A race only moves the end of a datagram.
    private int unsentWeight;
    private int drainCountSeen;

    public NetworkRoute(int rank, Progress progress) {
        this(rank, progress, () -> null);
    }

    /** Makes the route to a replicated shard. */
    public NetworkRoute(int rank, Progress progress, Supplier<@Nullable LocalCopy> localCopy) {
        this.localCopy = localCopy;
        this.rank = rank;
        this.progress = progress;
        this.timed = new TimedCalls(rank, this, progress);
    }

    @Override
    public RouteKind kind() {
        return RouteKind.AERON;
    }

    @Override
    public @Nullable Heap heap() {
        return null;
    }

    @Override
    public ByteBuffer call(int handler, ByteBuffer request) {
        Deadline deadline = Deadline.current();
        if (deadline != null) {
            return timed.call(handler, request, deadline, NOTHING_TO_UNDO);
        }
        timed.awaitSettled();
        count(request.remaining());
        Reply reply = new Reply();
        progress.enqueue(new Call(rank, handler, request, reply));
        return await(reply);
    }

    @Override
    public ByteBuffer call(int handler, ByteBuffer request, Deadline deadline, @Nullable Consumer<ByteBuffer> undo) {
        return timed.call(handler, request, deadline, undo);
    }

    @Override
    public Exchange exchange(int requestBytes) {
        timed.awaitSettled();
        KeptExchange kept = requestBytes > KEPT_BYTES ? null : spare.getAndSet(null);
        if (kept != null) {
            return kept;
        }
        // A route keeps one reusable exchange. Threads that find it in use get one that is thrown away.
        return requestBytes <= KEPT_BYTES && !hasKeptExchange.getAndSet(true)
                ? new KeptExchange()
                : Exchange.fresh(this, requestBytes);
    }

    @Override
    public void post(int handler, ByteBuffer request, Completion completion) {
        count(request.remaining());
        start(handler, request, null, completion);
        progress.handOver();
    }

    @Override
    public void subscribe(int handler, ByteBuffer request, @Nullable Subscriber subscriber, Runnable onFailure) {
        Completion ending = new Completion() {
            @Override
            public void succeeded(ByteBuffer reply) {
                if (subscriber != null) {
                    boolean othersWait = Messages.othersWait(reply);
                    if (!subscriber.wake(othersWait) && othersWait) {
                        subscribe(handler, request, null, onFailure);
                    }
                }
            }

            @Override
            public void failed(RuntimeException failure) {
                onFailure.run();
            }
        };
        // No part of the load, since it may last, and a drain does not wait for it.
        int kind = subscriber == null ? Messages.RELAY : Messages.SUBSCRIBE;
        count(request.remaining());
        progress.enqueue(new Call(rank, kind, Messages.subscription(handler, request), ending));
        progress.handOver();
    }

    @Override
    public void queue(int handler, ByteBuffer request, Completion completion) {
        queue(handler, request, null, completion);
    }

    @Override
    public void sendPiece(int handler, ByteBuffer request, @Nullable MemorySegment rest, Completion completion) {
        queue(handler, request, rest, completion);
        progress.push();
    }

    private void queue(int handler, ByteBuffer request, @Nullable MemorySegment rest, Completion completion) {
        if (load.get() > MOST_LOAD) {
            drain();
        }
        count(request.remaining());
        start(handler, request, rest, completion);
    }

    @Override
    public void dispatch(int weight) {
        if (weight == URGENT) {
            progress.handOver();
            return;
        }
        int drainCount = progress.drainCount();
        int unsent = (drainCount == drainCountSeen ? unsentWeight : 0) + weight;
        drainCountSeen = drainCount;
        unsentWeight = unsent < DATAGRAM_WEIGHT ? unsent : 0;
        progress.dispatch(weight, unsent >= DATAGRAM_WEIGHT);
    }

    @Override
    public void defer(Runnable publication, Executor callbacks) {
        progress.defer(publication, callbacks);
    }

    @Override
    public ByteBuffer await(Reply reply) {
        progress.await(reply);
        return reply.get();
    }

    @Override
    public void drain() {
        if (timed.hasUnsettled()) {
            // Undoing a call starts another.
            awaitEarlierCalls();
        }
        awaitEarlierCalls();
    }

    private void awaitEarlierCalls() {
        if (load.get() != 0) {
            Reply passed = new Reply();
            progress.enqueue(Call.marker(rank, passed));
            progress.await(passed);
        }
    }

    @Override
    public void awaitEvent(int event, int ticket, long nanos) throws InterruptedException {
        CompletableFuture<Boolean> advance = nextAdvance(event);
        // A failure wakes the waiter too, whose next call then meets its cause.
        post(Messages.WATCH, Messages.watch(event, ticket), new Completion() {
            @Override
            public void succeeded(ByteBuffer reply) {}

            @Override
            public void failed(RuntimeException failure) {
                onAdvanced(event);
            }
        });
        EventWatcher.awaitQuietly(advance, Math.min(nanos, EventCounts.RECHECK_NANOS));
    }

    @Override
    public @Nullable LocalCopy localCopy() {
        return load.get() == 0 ? localCopy.get() : null;
    }

    @Override
    public long requestsSent() {
        return requests.get();
    }

    /** Wakes the threads that wait on one of the peer's event counts. */
    public void onAdvanced(int event) {
        CompletableFuture<Boolean> advance = advances.getAndSet(event, null);
        if (advance != null) {
            advance.complete(true);
        }
    }

    private CompletableFuture<Boolean> nextAdvance(int event) {
        CompletableFuture<Boolean> fresh = new CompletableFuture<>();
        CompletableFuture<Boolean> shared = advances.compareAndExchange(event, null, fresh);
        return shared == null ? fresh : shared;
    }

    /** Queues a call as part of the load, however great that is. */
    void start(int handler, ByteBuffer request, @Nullable MemorySegment rest, Completion completion) {
        int weight = Math.max(request.remaining(), LEAST_LOAD);
        Call call = new Call(rank, handler, request, rest, new Counted(completion, weight));
        load.addAndGet(weight);
        progress.enqueue(call);
    }

    /** Counts a request that is about to be sent, or refuses it. */
    void count(int requestBytes) {
        if (requestBytes > MAX_MESSAGE_BYTES) {
            throw new IllegalArgumentException(
                    "a request of " + requestBytes + " bytes is over the limit of " + MAX_MESSAGE_BYTES);
        }
        requests.incrementAndGet();
    }

    /** Goes from thread to thread through {@link #spare}, and only when the network has done with it. */
    private final class KeptExchange implements Exchange {
        private final ByteBuffer request = Wire.allocate(KEPT_BYTES);
        private final Reply reply = Reply.reusable(KEPT_BYTES);
        private Call call = new Call(rank, 0, request, reply);
        private boolean unanswered;

        @Override
        public ByteBuffer request() {
            return request;
        }

        @Override
        public ByteBuffer call(int handler) {
            request.flip();
            call = call.again(handler);
            requests.incrementAndGet();
            unanswered = true;
            progress.enqueue(call);
            ByteBuffer result = await(reply);
            unanswered = false;
            return result;
        }

        @Override
        public void close() {
            if (unanswered) {
                // After an error the call may still be under way, or be told of its failure again.
                hasKeptExchange.set(false);
                return;
            }
            request.clear();
            reply.reset();
            spare.setRelease(this);
        }
    }

    /** Takes a call off the load only after its completion has run, which is what lets {@link #drain} trust a load of zero. */
    private final class Counted implements Completion {
        private final Completion completion;
        private int weight;

        Counted(Completion completion, int weight) {
            this.completion = completion;
            this.weight = weight;
        }

        @Override
        public void onSending() {
            completion.onSending();
        }

        @Override
        public void succeeded(ByteBuffer reply) {
            try {
                completion.succeeded(reply);
            } catch (RuntimeException unreadable) {
                completion.failed(unreadable);
            }
            unload();
        }

        @Override
        public void failed(RuntimeException failure) {
            try {
                completion.failed(failure);
            } finally {
                unload();
            }
        }

        /** Takes the call off the load once, though a completion that throws is told a second time. */
        private void unload() {
            load.addAndGet(-weight);
            weight = 0;
        }
    }
}
