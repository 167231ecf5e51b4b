package io.pgas.collections.sequences;

import io.pgas.internal.transport.Transport;
import io.pgas.internal.transport.TransportProvider;
import io.pgas.testing.transport.ForwardingTransport;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicInteger;

/** The real transport, except that some frames for this process vanish and some arrive long after later ones. */
public final class FaultyReplies implements TransportProvider {
    public static final AtomicInteger DROPPED = new AtomicInteger();
    public static final AtomicInteger LATE = new AtomicInteger();

    private static final int ONE_FAULT_IN = 25;
    private static final int HELD_FRAMES = 2;

    @Override
    public Transport start(Settings settings) {
        return new Faulty(this, settings);
    }

    private static final class Faulty extends ForwardingTransport {
        private final AtomicInteger frames = new AtomicInteger();
        private final Queue<byte[]> held = new ArrayDeque<>();

        Faulty(TransportProvider provider, Settings settings) {
            super(provider, settings);
        }

        @Override
        public int receive(Receiver receiver) {
            return super.receive((bytes, offset, length) -> {
                int frame = frames.incrementAndGet();
                if (frame % ONE_FAULT_IN != 0) {
                    receiver.onFrame(bytes, offset, length);
                } else if (frame / ONE_FAULT_IN % 2 == 0) {
                    DROPPED.incrementAndGet();
                } else {
                    held.add(Arrays.copyOfRange(bytes, offset, offset + length));
                    if (held.size() > HELD_FRAMES) {
                        byte[] late = held.remove();
                        LATE.incrementAndGet();
                        receiver.onFrame(late, 0, late.length);
                    }
                }
            });
        }
    }
}
