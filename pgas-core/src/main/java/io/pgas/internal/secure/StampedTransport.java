package io.pgas.internal.secure;

import io.pgas.internal.transport.Rejection;
import io.pgas.internal.transport.Transport;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.LongSupplier;

/**
 * Where there is no secret, exchanges frames only with the processes that an {@link Admission} lets in: by default, those of
 * the same user. Each direction of a link has a random stamp, which travels beside every frame and is compared on arrival.
 *
 * <p>Only the user who owns a socket can read what is sent to it, and the kernel tells who that is. So:
 *
 * <ul>
 *   <li>A sender sends nothing, not even its half of the stamp, to a socket that is not admitted.
 *   <li>A receiver sends its half only to the address that the offer names, if that socket is admitted. It accepts the stamp if
 *       the same socket is still there when the stamp first comes. Somebody who names another's address never sees the answer.
 *   <li>The stamp itself goes only to the receiver, which forgets it when it ends. So whoever takes over the port of either end
 *       learns no stamp that is of any use.
 * </ul>
 *
 * A receiver rejects a stamp that it does not know, and the sender shakes hands again. The frames in between are lost, which the
 * protocol above already copes with.
 */
final class StampedTransport extends GuardingTransport {
    private static final long SWEEP_PERIOD_NANOS = 250_000_000;

    private final Admission admission;
    private final String ownAddress;
    private final LongSupplier clock;
    private final LongSupplier random;
    private final SharedLinks shared;
    private final Stamps stamps;
    private final List<StampedLink> links = new ArrayList<>();
    private final Gate gate = new Gate();
    private long lastSweep;

    StampedTransport(Transport inner, Admission admission, String ownAddress, LongSupplier clock, LongSupplier random) {
        super(inner);
        this.admission = admission;
        this.ownAddress = ownAddress;
        this.clock = clock;
        this.random = random;
        this.shared = new SharedLinks(inner);
        this.stamps = new Stamps(admission, shared, random);
        this.lastSweep = clock.getAsLong();
    }

    @Override
    public Link open(String address) {
        Link carrier = shared.acquire(address, now());
        StampedLink link = new StampedLink(this, address, carrier);
        carrier.supervise(link);
        links.add(link);
        return link;
    }

    @Override
    public int receive(Receiver receiver) {
        gate.receiver = receiver;
        return inner.receive(gate);
    }

    @Override
    public int maintain() {
        int work = inner.maintain();
        long now = now();
        if (now - lastSweep > SWEEP_PERIOD_NANOS) {
            lastSweep = now;
            Set<String> heard = stamps.sweep(now);
            links.forEach(link -> link.sweep(heard.contains(link.address())));
            shared.maintain(now);
        }
        if (!answersWaiting) {
            return work;
        }
        stamps.sendAnswers();
        answersWaiting = stamps.owesAnswers();
        return work + inner.transmit();
    }

    long now() {
        return clock.getAsLong();
    }

    Admission admission() {
        return admission;
    }

    StampHandshake.Offer newOffer() {
        return new StampHandshake.Offer(random.getAsLong(), random.getAsLong(), ownAddress);
    }

    void release(StampedLink link) {
        if (links.remove(link)) {
            shared.release(link.address(), now());
        }
    }

    private final class Gate implements Receiver {
        private Receiver receiver = (_, _, _) -> {};

        @Override
        public void onFrame(byte[] bytes, int offset, int length) {
            switch (length == 0 ? 0 : bytes[offset]) {
                case StampHandshake.OFFER, StampHandshake.ANSWER -> onHandshake(bytes, offset, length);
                case Handshake.OFFER, FrameCipher.SEALED -> reject(Rejection.SECRET_UNEXPECTED);
                default -> {
                    if (stamps.accepts(inner.stampOfFrame(), clock)) {
                        receiver.onFrame(bytes, offset, length);
                    } else {
                        reject(inner.stampOfFrame() == 0 ? Rejection.OTHER_RELEASE : Rejection.UNKNOWN_STAMP);
                    }
                }
            }
        }

        @Override
        public boolean takeInPlace(ByteBuffer frame) {
            return stamps.accepts(inner.stampOfFrame(), clock) && receiver.takeInPlace(frame);
        }

        private void onHandshake(byte[] bytes, int offset, int length) {
            switch (StampHandshake.decode(bytes, offset, length)) {
                case null -> refused++;
                case StampHandshake.Answer answer -> links.forEach(link -> link.onAnswer(answer));
                case StampHandshake.Offer offer -> {
                    if (!stamps.onOffer(offer, now())) {
                        reject(Rejection.OTHER_USER);
                    }
                    answersWaiting = stamps.owesAnswers();
                }
            }
        }

        private void reject(Rejection reason) {
            refused++;
            inner.rejectFrame(reason);
        }
    }
}
