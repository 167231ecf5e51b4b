package io.pgas.stress.waiting;

import io.pgas.internal.transport.Transport;
import io.pgas.internal.transport.TransportProvider;
import io.pgas.testing.transport.ForwardingTransport;

/** The real transport, except that this process can be made to receive nothing for a while. It goes on sending. */
public final class HeldReplies implements TransportProvider {
    static volatile boolean held;

    @Override
    public Transport start(Settings settings) {
        return new ForwardingTransport(this, settings) {
            @Override
            public int receive(Receiver receiver) {
                return super.receive(held ? (_, _, _) -> {} : receiver);
            }
        };
    }
}
