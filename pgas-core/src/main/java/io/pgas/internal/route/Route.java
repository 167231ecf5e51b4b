package io.pgas.internal.route;

import io.pgas.RouteKind;
import io.pgas.internal.heap.Heap;
import java.nio.ByteBuffer;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * The way to one rank's heap. Operations that one thread starts on a route are applied in that order. Each is applied once
 * if it completes normally, and at most once otherwise. Only {@link #awaitBell} heeds interrupts; the rest keep the flag.
 */
public interface Route {
    /** The longest request or reply of a service. */
    int MAX_MESSAGE_BYTES = 64 << 20;

    /** The weight, for {@link #dispatch}, of an operation that gains nothing by company or that somebody is waiting to see. */
    int URGENT = 0;

    RouteKind kind();

    /** Returns the heap if it is in this process's address space, where callers run algorithms on it themselves. */
    @Nullable
    Heap heap();

    /**
     * Runs a {@link Service} on the heap, in one round trip where it is not mapped. Sends the bytes that remain in {@code
     * request} and returns the reply, little-endian. Throws what the service threw.
     */
    ByteBuffer call(int service, ByteBuffer request);

    /** Lends the buffers for a {@link #call} whose request has at most so many bytes, which can save allocating any. */
    default Exchange exchange(int requestBytes) {
        return Exchange.fresh(this, requestBytes);
    }

    /**
     * Starts a {@link #call} and waits only while too much is in flight. The request's bytes must stay unchanged until the
     * completion has been told.
     */
    void submit(int service, ByteBuffer request, Completion completion);

    /** Does what {@link #submit} does, except that the caller must go on to {@link #dispatch} or to wait on this route. */
    default void queue(int service, ByteBuffer request, Completion completion) {
        submit(service, request, completion);
    }

    /**
     * Sees to it that an operation which was just queued, or added to a queued request, goes out with no further call.
     *
     * @param weight its work, where an operation on a word counts as 1; or {@link #URGENT}
     */
    default void dispatch(int weight) {}

    /** Sends what is queued from this thread, unless another is driving the network. */
    default void push() {}

    /**
     * Runs code that completes users' futures, once the network has been let go: on a thread that waits with a {@link
     * Reply#ofFuture}, or else on {@code callbacks}. Only a completion that is being told of its success may call this.
     */
    default void defer(Runnable publication, Executor callbacks) {
        callbacks.execute(publication);
    }

    /** Waits for a reply that was submitted on this route, and returns or throws it as {@link #call} does. */
    ByteBuffer await(Reply reply);

    /** Waits until everything started on this route so far has completed or failed, and its completion has been told. */
    void drain();

    /**
     * Sleeps until one of the heap's {@link io.pgas.internal.memory.Bells} no longer shows {@code ticket}, for at most
     * {@code nanos} and at most the bells' recheck time. May return early. Virtual threads park.
     */
    void awaitBell(int bell, int ticket, long nanos) throws InterruptedException;

    /** Returns how many requests this route has sent over the network. */
    long requestsSent();
}
