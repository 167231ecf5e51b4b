package io.pgas.aeron.internal;

import io.pgas.internal.transport.Rejection;
import java.net.InetSocketAddress;
import java.util.concurrent.TimeUnit;

/** The latest handshake that failed over a secret, a user, a release or a lack of room, whichever side began it. */
final class LastRejection {
    /** A peer that is turned away tries again far more often than this. */
    private static final long MEMORY = TimeUnit.SECONDS.toNanos(10);

    private volatile String description = "";
    private volatile long time;

    void onRejectedBy(UdpEndpoint peer, Rejection reason) {
        if (reason != Rejection.UNKNOWN_STAMP) {
            remember(reason.describe(peer.toString()));
        }
    }

    /** Only the sender's host is known, since it does not listen on the port that it sends from. */
    void onRejecting(InetSocketAddress sender, Rejection reason) {
        if (reason != Rejection.UNKNOWN_STAMP) {
            remember(reason.describeSender(sender.getAddress().getHostAddress()));
        }
    }

    /** Returns an empty text if there has been none of late. */
    String describe() {
        return System.nanoTime() - time < MEMORY ? description : "";
    }

    private void remember(String text) {
        time = System.nanoTime();
        description = text;
    }
}
