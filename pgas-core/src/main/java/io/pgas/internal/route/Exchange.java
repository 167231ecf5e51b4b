package io.pgas.internal.route;

import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;

/** The buffers of one blocking call, which a route may use again once this is closed. It belongs to one thread. */
public interface Exchange extends AutoCloseable {
    /** Returns the little-endian buffer in which to put the request. */
    ByteBuffer request();

    /** Does what {@link Route#call} does with the bytes that were put, once. The reply is valid until this is closed. */
    ByteBuffer call(int handler);

    @Override
    default void close() {}

    /** Returns one that is not used again. */
    static Exchange fresh(Route route, int requestBytes) {
        ByteBuffer request = Wire.allocate(requestBytes);
        return new Exchange() {
            @Override
            public ByteBuffer request() {
                return request;
            }

            @Override
            public ByteBuffer call(int handler) {
                return route.call(handler, request.flip());
            }
        };
    }
}
