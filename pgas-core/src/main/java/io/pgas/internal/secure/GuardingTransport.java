package io.pgas.internal.secure;

import io.pgas.internal.transport.Transport;

/** What the transports that put a handshake on another's links have in common. */
abstract sealed class GuardingTransport implements Transport permits SecureTransport, StampedTransport {
    private static final long ANSWER_RETRY_NANOS = 2_000_000;

    final Transport inner;
    long refused;

    /** Whether the answer to an offer waits for its link, which shortens sleeps. */
    volatile boolean answersWaiting;

    GuardingTransport(Transport inner) {
        this.inner = inner;
    }

    @Override
    public final int port() {
        return inner.port();
    }

    @Override
    public final int transmit() {
        return inner.transmit();
    }

    @Override
    public final void sleep(long nanos) {
        inner.sleep(answersWaiting ? Math.min(nanos, ANSWER_RETRY_NANOS) : nanos);
    }

    @Override
    public final void wake() {
        inner.wake();
    }

    @Override
    public final String mismatch() {
        return inner.mismatch();
    }

    @Override
    public final long refusedFrames() {
        return refused + inner.refusedFrames();
    }

    @Override
    public void close() {
        inner.close();
    }
}
