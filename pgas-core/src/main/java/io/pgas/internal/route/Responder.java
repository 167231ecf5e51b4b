package io.pgas.internal.route;

import java.nio.ByteBuffer;

/** Takes the reply to a request that may be answered later, and out of order. */
@FunctionalInterface
public interface Responder {
    /** Sends the bytes that remain in a buffer, which must not change afterwards. Only the thread that drives the network calls this, once. */
    void respond(ByteBuffer reply);
}
