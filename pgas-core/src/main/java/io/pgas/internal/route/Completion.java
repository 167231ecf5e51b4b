package io.pgas.internal.route;

import java.nio.ByteBuffer;

/**
 * Learns how a submitted call ended, exactly once. It may run on the thread that drives the network, so it must not block,
 * start another call or run users' code.
 */
public interface Completion {
    /** Takes the reply, which is little-endian and valid only during this call. */
    void succeeded(ByteBuffer reply);

    void failed(RuntimeException failure);
}
