package io.pgas.internal.route;

import io.pgas.RouteKind;
import io.pgas.internal.heap.Heap;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The way to one rank's heap. Operations that one thread starts on a route are applied in that order. Each is applied once
 * if it completes normally, and at most once otherwise. Only {@link #awaitBell} heeds interrupts; the rest keep the flag.
 */
public interface Route {
    /** The longest request or reply of a service. */
    int MAX_MESSAGE_BYTES = 64 << 20;

    RouteKind kind();

    /** Returns the heap if it is in this process's address space, where callers run algorithms on it themselves. */
    @Nullable
    Heap heap();

    /**
     * Runs a {@link Service} on the heap, in one round trip where it is not mapped. Sends the bytes that remain in {@code
     * request} and returns the reply, little-endian. Throws what the service threw.
     */
    ByteBuffer call(int service, ByteBuffer request);

    /**
     * Starts a {@link #call} and waits only while too much is in flight. The request's bytes must stay unchanged until the
     * completion has been told.
     */
    void submit(int service, ByteBuffer request, Completion completion);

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
