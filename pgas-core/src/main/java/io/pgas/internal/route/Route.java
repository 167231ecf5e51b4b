package io.pgas.internal.route;

import io.pgas.RouteKind;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.wire.Wire;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The way to one rank's heap. Operations that one thread starts on a route are applied in that order. Each is applied once
 * if it completes normally, and at most once otherwise. Only {@link #awaitEvent} and a {@link Deadline} heed interrupts;
 * the rest keep the flag.
 */
public interface Route {
    /** The longest request or reply of a handler. */
    int MAX_MESSAGE_BYTES = 64 << 20;

    /** The weight, for {@link #dispatch}, of an operation that gains nothing by company or that somebody is waiting to see. */
    int URGENT = 0;

    /** The undo of a call that changes nothing, or nothing that matters once its caller has left. */
    Consumer<ByteBuffer> NOTHING_TO_UNDO = _ -> {};

    RouteKind kind();

    /** Returns the heap if it is in this process's address space, where callers run algorithms on it themselves. */
    @Nullable
    Heap heap();

    /**
     * Runs a {@link Handler} on the heap, in one round trip where it is not mapped. Sends the bytes that remain in {@code
     * request} and returns the reply, little-endian. Throws what the handler threw.
     */
    ByteBuffer call(int handler, ByteBuffer request);

    /**
     * Does the same, but gives up at a deadline.
     *
     * @param undo takes the reply if the request was applied and then given up. It runs like a {@link Completion}, before any later
     *     call is sent, and may {@link #post}. Null if the request cannot be undone.
     * @throws DeadlineExceededException if it gave up, with no lasting effect
     * @throws io.pgas.RankUnavailableException with an unknown outcome, if it gave up a request that had left and has no undo
     */
    default ByteBuffer call(int handler, ByteBuffer request, Deadline deadline, @Nullable Consumer<ByteBuffer> undo) {
        return call(handler, request);
    }

    /** Lends the buffers for a {@link #call} whose request has at most so many bytes, which can save allocating any. */
    default Exchange exchange(int requestBytes) {
        return Exchange.fresh(this, requestBytes);
    }

    /**
     * Starts a {@link #call} and never waits, so a completion may call it. The request's bytes must stay unchanged until the
     * completion has been told.
     */
    void post(int handler, ByteBuffer request, Completion completion);

    /**
     * Has the owner of a heap that is not mapped run {@link Handler#subscribe}. Never waits. The subscriber is woken like a {@link
     * Completion}, in no order with other calls; or else {@code onFailure} runs.
     */
    default void subscribe(int handler, ByteBuffer request, @Nullable Subscriber subscriber, Runnable onFailure) {
        onFailure.run();
    }

    /**
     * Does what {@link #post} does for a caller that pipelines. It waits while too much is in flight, and the caller must go on to
     * {@link #dispatch} or to wait on this route.
     */
    default void queue(int handler, ByteBuffer request, Completion completion) {
        post(handler, request, completion);
    }

    /**
     * Sees to it that an operation which was just queued, or added to a queued request, goes out with no further call.
     *
     * @param weight its work, where an operation on a word counts as 1; or {@link #URGENT}
     */
    default void dispatch(int weight) {}

    /**
     * Starts one of the requests of a long transfer, and sends it from this thread unless another is driving the network. The caller
     * must go on to wait on this route.
     *
     * @param rest the end of the request, in memory that any thread can read. It is borrowed until the completion has been told.
     */
    default void sendPiece(int handler, ByteBuffer request, @Nullable MemorySegment rest, Completion completion) {
        ByteBuffer end = rest == null ? Wire.allocate(0) : ByteBuffer.wrap(rest.toArray(ValueLayout.JAVA_BYTE));
        ByteBuffer whole = Wire.allocate(request.remaining() + end.remaining());
        post(handler, whole.put(request).put(end).flip(), completion);
    }

    /**
     * Runs code that completes users' futures, once the network has been let go: on a thread that waits with a {@link
     * Reply#ofFuture}, or else on {@code callbacks}. Only a completion that is being told of its success may call this.
     */
    default void defer(Runnable publication, Executor callbacks) {
        callbacks.execute(publication);
    }

    /** Waits for a reply that was started on this route, and returns or throws it as {@link #call} does. */
    ByteBuffer await(Reply reply);

    /** Waits until a call has ended in any way, for a caller that has another failure to report. */
    default void awaitEnd(Reply reply) {
        try {
            await(reply);
        } catch (RuntimeException _) {
            // The first failure is the one to report.
        }
    }

    /** Waits until everything started on this route so far has completed or failed, and its completion has been told. */
    void drain();

    /**
     * Sleeps until one of the heap's {@link io.pgas.internal.memory.EventCounts} no longer shows {@code ticket}, for at most
     * {@code nanos} and at most the event counts' recheck time. May return early. Virtual threads park.
     */
    void awaitEvent(int event, int ticket, long nanos) throws InterruptedException;

    /**
     * Returns the copy on this host of the replicated shard that this leads to. Returns null if there is none, or while operations are
     * in flight that a read must not overtake.
     */
    default @Nullable LocalCopy localCopy() {
        return null;
    }

    /** Returns how many requests this route has sent over the network. */
    default long requestsSent() {
        return 0;
    }
}
