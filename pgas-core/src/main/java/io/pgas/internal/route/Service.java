package io.pgas.internal.route;

import java.nio.ByteBuffer;
import java.util.function.Supplier;

/**
 * Operations on one heap that can be shipped to its owner. A service is thread-safe, keeps nothing about its callers, never
 * blocks, runs no users' code, and validates every field of a request.
 */
@FunctionalInterface
public interface Service {
    /**
     * Applies one request and returns the buffer whose remaining bytes are the reply.
     *
     * <p>This library's exceptions, {@link IllegalArgumentException}, {@link IllegalStateException} and {@link
     * ArithmeticException} reach the caller with their type and message; any other arrives as a {@code PgasException}.
     *
     * @param request little-endian, from its position to its limit, backed by an array, and valid only during this call
     */
    ByteBuffer serve(ByteBuffer request);

    /**
     * May look at requests that are about to be served, to fetch into the cache together what they would miss one after another.
     * It changes nothing, so what it throws is ignored.
     *
     * @param requests gives the next of {@code count} requests, which is valid until it is asked again
     */
    default void foresee(int count, Supplier<ByteBuffer> requests) {}
}
