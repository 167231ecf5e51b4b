package io.pgas.internal.route;

import java.nio.ByteBuffer;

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
}
