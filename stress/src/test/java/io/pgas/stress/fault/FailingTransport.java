package io.pgas.stress.fault;

import io.pgas.internal.transport.Transport;
import io.pgas.internal.transport.TransportProvider;
import io.pgas.testing.transport.ForwardingLink;
import io.pgas.testing.transport.ForwardingTransport;
import java.util.concurrent.atomic.AtomicReference;

/** The real transport, except that it throws one error, at the step that a line of standard input names. */
public final class FailingTransport implements TransportProvider {
    enum Step {
        OPEN,
        OFFER,
        TRANSMIT,
        RECEIVE,
        DELIVER,
        MAINTAIN,
        SLEEP
    }

    private static final AtomicReference<Step> DOOMED = new AtomicReference<>();

    static {
        Thread.ofPlatform().daemon().start(() -> {
            DOOMED.set(Step.valueOf(IO.readln()));
            IO.println("armed");
        });
    }

    @Override
    public Transport start(Settings settings) {
        return new ForwardingTransport(this, settings) {
            @Override
            public Link open(String address) {
                take(Step.OPEN);
                return new ForwardingLink(super.open(address)) {
                    @Override
                    public boolean offer(byte[] bytes, int offset, int length) {
                        take(Step.OFFER);
                        return super.offer(bytes, offset, length);
                    }
                };
            }

            @Override
            public int transmit() {
                take(Step.TRANSMIT);
                return super.transmit();
            }

            @Override
            public int receive(Receiver receiver) {
                take(Step.RECEIVE);
                return super.receive((bytes, offset, length) -> {
                    receiver.onFrame(bytes, offset, length);
                    take(Step.DELIVER);
                });
            }

            @Override
            public int maintain() {
                take(Step.MAINTAIN);
                return super.maintain();
            }

            @Override
            public void sleep(long nanos) {
                take(Step.SLEEP);
                super.sleep(nanos);
            }
        };
    }

    private static void take(Step step) {
        if (DOOMED.compareAndSet(step, null)) {
            throw new InternalError("struck at " + step);
        }
    }
}
