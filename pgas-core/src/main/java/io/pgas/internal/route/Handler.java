package io.pgas.internal.route;

import java.nio.ByteBuffer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Operations on one heap that can be shipped to its owner. A handler is thread-safe, keeps nothing about its callers but
 * their subscriptions, never blocks, runs no users' code, and validates every field of a request.
 */
@FunctionalInterface
public interface Handler {
    /**
     * Applies one request and returns the buffer whose remaining bytes are the reply.
     *
     * <p>A reply over {@link ReplyLimit#SHORT_BYTES} is sent without being copied, so it lies in a buffer of its own. Before a
     * handler makes one, and before it changes anything, it asks the {@link ReplyLimit}.
     *
     * <p>This library's exceptions, {@link IllegalArgumentException}, {@link IllegalStateException} and {@link
     * ArithmeticException} reach the caller with their type and message; any other arrives as a {@code PgasException}.
     *
     * @param request little-endian, from its position to its limit, perhaps off the Java heap, and valid only during this call
     */
    ByteBuffer serve(ByteBuffer request);

    /**
     * Does the same for a caller that copies the reply at once.
     *
     * @param room a cleared little-endian buffer on an array of at least 8 bytes, in which the reply may be made if it fits
     */
    default ByteBuffer serve(ByteBuffer request, ByteBuffer room) {
        return serve(request);
    }

    /**
     * Has a subscriber woken once the condition that a request names may hold. Without a subscriber, relays a wake-up to whoever is
     * next. The request is read as by {@link #serve}.
     */
    default void subscribe(ByteBuffer request, @Nullable Subscriber subscriber) {
        throw new IllegalArgumentException("this handler has nothing to wait for");
    }

    /** Returns 0 if the condition that a request for {@link #subscribe} names holds, or else how long it stays false by itself. */
    default long nanosUntilTrue(ByteBuffer request) {
        throw new IllegalArgumentException("this handler has nothing to wait for");
    }

    /** Returns a number for the structure that a request concerns, whose conditions it may change. Leaves the request's position. */
    default long subject(ByteBuffer request) {
        return 0;
    }

    /** Returns the {@linkplain #stripeOf stripes} of the keys whose entries a request may change. Leaves the request's position. */
    default long stripes(ByteBuffer request) {
        return -1;
    }

    /** Returns the one bit of 64 that stands for a key's hash. */
    static long stripeOf(long hash) {
        return 1L << hash;
    }

    /**
     * May look at requests that are about to be served, to fetch into the cache together what they would miss one after another.
     * It changes nothing, so what it throws is ignored.
     *
     * @param requests gives the next of {@code count} requests, which is valid until it is asked again
     */
    default void prefetch(int count, Supplier<ByteBuffer> requests) {}
}
