package io.pgas.testing.transport;

import io.pgas.internal.transport.Transport;

/** A transport whose frames a test carries itself, so that it has nothing to transmit, maintain, wait for or close. */
public abstract class SocketlessTransport implements Transport {
    @Override
    public int port() {
        return 1;
    }

    @Override
    public int transmit() {
        return 0;
    }

    @Override
    public int maintain() {
        return 0;
    }

    @Override
    public void sleep(long nanos) {}

    @Override
    public void wake() {}

    @Override
    public void close() {}
}
