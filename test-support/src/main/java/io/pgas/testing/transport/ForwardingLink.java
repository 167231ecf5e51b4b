package io.pgas.testing.transport;

import io.pgas.internal.transport.Transport;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** A real link, for a {@link ForwardingTransport} to override parts of. */
public abstract class ForwardingLink implements Transport.Link {
    private final Transport.Link real;

    protected ForwardingLink(Transport.Link real) {
        this.real = real;
    }

    @Override
    public int maxFrameLength() {
        return real.maxFrameLength();
    }

    @Override
    public boolean offer(byte[] bytes, int offset, int length) {
        return real.offer(bytes, offset, length);
    }

    @Override
    public String trouble() {
        return real.trouble();
    }

    @Override
    public @Nullable InetSocketAddress peer() {
        return real.peer();
    }

    @Override
    public void stamp(long stamp) {
        real.stamp(stamp);
    }

    @Override
    public void supervise(Transport.Supervisor supervisor) {
        real.supervise(supervisor);
    }

    @Override
    public void close() {
        real.close();
    }
}
