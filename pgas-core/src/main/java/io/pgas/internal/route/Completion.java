package io.pgas.internal.route;

import java.nio.ByteBuffer;

/**
 * Learns how a submitted call ended, exactly once. It may run on the thread that drives the network, so it must not block,
 * start another call or run users' code. If one of its methods throws, it is then told of a failure.
 */
public interface Completion {
    /** For a call whose outcome is of no interest. */
    Completion IGNORED = new Completion() {
        @Override
        public void succeeded(ByteBuffer reply) {}

        @Override
        public void failed(RuntimeException failure) {}
    };

    /**
     * Runs at most once, just before a request that goes over the network is read. Until then its owner may go on filling it,
     * and here lowers its limit to what was filled. This is how operations that queue up get packed without delaying any.
     */
    default void onSending() {}

    /** Takes the reply, which is little-endian and valid only during this call. */
    void succeeded(ByteBuffer reply);

    void failed(RuntimeException failure);
}
