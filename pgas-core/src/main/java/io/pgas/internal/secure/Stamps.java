package io.pgas.internal.secure;

import io.pgas.internal.secure.Admission.Admitted;
import io.pgas.internal.secure.Admission.Refused;
import io.pgas.internal.secure.Admission.Verdict;
import io.pgas.internal.transport.Transport;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The receiving ends of links with no secret: the stamps that have been agreed on, and the handshakes under way. */
final class Stamps {
    /** Each holds a link open, to an address that a stranger may have chosen. */
    private static final int MOST_PENDING = 256;

    /** Idleness is counted in sweeps, so that time during which this process was stopped does not count. */
    private static final int PENDING_SWEEPS = 8;

    private static final int PROVEN_SWEEPS = 240;

    private static final class Sender {
        final StampHandshake.Offer offer;
        final long stamp;
        final Transport.Link link;

        /** The socket at the offer's address, as it was just before the first answer went there. */
        @Nullable
        Verdict verdict;

        @Nullable
        InetSocketAddress socket;

        boolean answerOwed;
        int idleSweeps;

        Sender(StampHandshake.Offer offer, long stamp, Transport.Link link) {
            this.offer = offer;
            this.stamp = stamp;
            this.link = link;
        }
    }

    private final Admission admission;
    private final SharedLinks links;
    private final LongSupplier random;
    private final Map<StampHandshake.Offer, Sender> pending = new LinkedHashMap<>();
    private final Map<Long, Sender> proven = new HashMap<>();

    /** The sender of the last frame, which saves looking up the next. */
    private @Nullable Sender latest;

    private boolean answersOwed;

    Stamps(Admission admission, SharedLinks links, LongSupplier random) {
        this.admission = admission;
        this.links = links;
        this.random = random;
    }

    /** Answers an offer, now or when the link for that has connected. Returns false if its sender is not admitted. */
    boolean onOffer(StampHandshake.Offer offer, long now) {
        Sender sender = pending.get(offer);
        if (sender == null) {
            if (pending.size() == MOST_PENDING) {
                return true;
            }
            sender = new Sender(offer, random.getAsLong(), links.acquire(offer.address(), now));
            pending.put(offer, sender);
        }
        sender.answerOwed = true;
        answer(sender);
        return !(sender.verdict instanceof Refused);
    }

    boolean accepts(long stamp, LongSupplier clock) {
        Sender sender = latest;
        if (sender == null || sender.stamp != stamp) {
            sender = proven.get(stamp);
            sender = sender == null ? prove(stamp, clock.getAsLong()) : sender;
            if (sender == null) {
                return false;
            }
            latest = sender;
        }
        sender.idleSweeps = 0;
        return true;
    }

    boolean owesAnswers() {
        return answersOwed;
    }

    void sendAnswers() {
        answersOwed = false;
        pending.values().forEach(this::answer);
    }

    /** Forgets idle senders, which then shake hands again. Returns the addresses heard from since the last sweep. */
    Set<String> sweep(long now) {
        Set<String> heard = proven.values().stream()
                .filter(sender -> sender.idleSweeps == 0)
                .map(sender -> sender.offer.address())
                .collect(Collectors.toSet());
        latest = null;
        proven.values().removeIf(sender -> ++sender.idleSweeps > PROVEN_SWEEPS);
        pending.values().stream()
                .filter(sender -> ++sender.idleSweeps > PENDING_SWEEPS)
                .toList()
                .forEach(sender -> endHandshake(sender, now));
        return heard;
    }

    private void answer(Sender sender) {
        InetSocketAddress socket = sender.answerOwed ? sender.link.peer() : null;
        if (socket != null) {
            if (!(sender.verdict instanceof Admitted)) {
                sender.socket = socket;
                sender.verdict = admission.check(socket);
            } else if (!socket.equals(sender.socket)) {
                // The name leads elsewhere now. The handshake lapses, and the next offer starts another.
                sender.answerOwed = false;
                return;
            }
            sender.idleSweeps = 0;
            byte[] answer = new StampHandshake.Answer(sender.offer.id(), sender.stamp ^ sender.offer.half()).encode();
            sender.answerOwed = sender.verdict instanceof Admitted && !sender.link.offer(answer, 0, answer.length);
        }
        answersOwed |= sender.answerOwed;
    }

    /** The first frame with a stamp shows that its sender has read the answer. Only the admitted socket can have, if it is still there. */
    private @Nullable Sender prove(long stamp, long now) {
        for (Sender sender : pending.values()) {
            if (sender.stamp == stamp && sender.verdict instanceof Admitted && sender.socket != null) {
                endHandshake(sender, now);
                if (!sender.verdict.equals(admission.check(sender.socket))) {
                    return null;
                }
                proven.put(stamp, sender);
                return sender;
            }
        }
        return null;
    }

    private void endHandshake(Sender sender, long now) {
        pending.remove(sender.offer);
        links.release(sender.offer.address(), now);
    }
}
