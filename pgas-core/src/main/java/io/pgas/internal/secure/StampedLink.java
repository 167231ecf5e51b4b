package io.pgas.internal.secure;

import io.pgas.internal.secure.Admission.Admitted;
import io.pgas.internal.secure.Admission.Refused;
import io.pgas.internal.secure.Admission.Verdict;
import io.pgas.internal.transport.Rejection;
import io.pgas.internal.transport.Transport;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** The sending end of a link with no secret. It takes no frame until its peer is admitted and a stamp has been agreed on. */
final class StampedLink implements Transport.GatheringLink, Transport.Supervisor {
    private static final long FIRST_RETRY_NANOS = 5_000_000;
    private static final long LAST_RETRY_NANOS = 250_000_000;

    /** One look at the socket serves a whole burst of requests to resend. */
    private static final long RESEND_TRUST_NANOS = 10_000_000;

    private final StampedTransport owner;
    private final String address;
    private final Transport.Link link;
    private StampHandshake.Offer offer;
    private @Nullable Verdict verdict;
    private @Nullable Rejection rejection;
    private boolean agreed;
    private long stamp;
    private long retryNanos = FIRST_RETRY_NANOS;
    private long nextOffer;
    private long resendUntil;
    private boolean used;
    private int unansweredSweeps;

    StampedLink(StampedTransport owner, String address, Transport.Link link) {
        this.owner = owner;
        this.address = address;
        this.link = link;
        this.offer = owner.newOffer();
        this.nextOffer = owner.now();
        this.resendUntil = nextOffer;
    }

    String address() {
        return address;
    }

    @Override
    public int maxFrameLength() {
        return link.maxFrameLength();
    }

    @Override
    public boolean offer(byte[] bytes, int offset, int length) {
        return isReady() && link.offer(bytes, offset, length);
    }

    @Override
    public boolean offer(byte[] bytes, int offset, int length, MemorySegment rest) {
        return isReady() && ((Transport.GatheringLink) link).offer(bytes, offset, length, rest);
    }

    @Override
    public int longPathBytes() {
        return link.longPathBytes();
    }

    @Override
    public String trouble() {
        String trouble = link.trouble();
        if (agreed || !trouble.isEmpty()) {
            return trouble;
        }
        if (verdict instanceof Refused(String reason)) {
            return "UDP " + address + " " + reason + ", and without a secret only processes of one user on one host"
                    + " connect; " + Rejection.SHARE_A_SECRET;
        }
        return rejection == null
                ? StampHandshake.describeSilence(address, offer.address())
                : rejection.describe(address);
    }

    @Override
    public boolean isRefused() {
        return link.isRefused();
    }

    @Override
    public void close() {
        owner.release(this);
    }

    @Override
    public void onRejected(Rejection reason, long rejected) {
        if (agreed && rejected == stamp) {
            startOver();
        }
        if (!agreed && reason != Rejection.UNKNOWN_STAMP) {
            rejection = reason;
        }
    }

    /** Whoever takes the port of a peer that has gone could otherwise ask for all that the peer was last sent. */
    @Override
    public boolean mayResendTo(InetSocketAddress asker) {
        long now = owner.now();
        if (now - resendUntil >= 0) {
            if (owner.admission().check(asker) instanceof Refused) {
                return false;
            }
            resendUntil = now + RESEND_TRUST_NANOS;
        }
        return true;
    }

    void onAnswer(StampHandshake.Answer answer) {
        if (answer.id() == offer.id() && !agreed) {
            agreed = true;
            rejection = null;
            stamp = offer.half() ^ answer.half();
            link.stamp(stamp);
        }
    }

    /** Stops sending if the peer has gone. Asking the kernel is costly, so that waits until frames go unanswered. */
    void sweep(boolean heard) {
        if (heard) {
            unansweredSweeps = 0;
        }
        boolean inDoubt = used && !heard && ++unansweredSweeps > 1;
        used = false;
        if (agreed && (link.isRefused() || (inDoubt && hasChangedHands()))) {
            startOver();
        }
    }

    private boolean hasChangedHands() {
        InetSocketAddress peer = link.peer();
        return peer != null && !owner.admission().check(peer).equals(verdict);
    }

    private boolean isReady() {
        used = true;
        if (!agreed) {
            shakeHands();
        }
        return agreed;
    }

    private void shakeHands() {
        long now = owner.now();
        InetSocketAddress peer = now - nextOffer >= 0 ? link.peer() : null;
        if (peer == null) {
            return;
        }
        Verdict found = owner.admission().check(peer);
        if (!found.equals(verdict)) {
            // No half goes to two sockets.
            offer = owner.newOffer();
            verdict = found;
        }
        if (found instanceof Admitted) {
            byte[] frame = offer.encode();
            link.offer(frame, 0, frame.length);
        }
        nextOffer = now + retryNanos;
        retryNanos = Math.min(2 * retryNanos, LAST_RETRY_NANOS);
    }

    private void startOver() {
        agreed = false;
        verdict = null;
        offer = owner.newOffer();
        retryNanos = FIRST_RETRY_NANOS;
        nextOffer = owner.now();
        link.stamp(0);
    }
}
