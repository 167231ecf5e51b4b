package io.pgas.internal.secure;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SequencedMap;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The receiving ends of links: a key for each sender, and the last counter seen under it. A counter that does not rise is a replay.
 * Forgetting a sender is safe, because its next offer is answered with a new nonce, and so a new key. A link that
 * offers several secrets is a sender for each.
 */
final class Senders {
    /** Senders that have yet to seal a frame may be recordings, so they make room for each other and never for a proven one. */
    private static final int MOST_UNPROVEN = 1024;

    private static final long IDLE_NANOS = 60_000_000_000L;

    private record Name(UUID nonce, Secret secret) {}

    private static final class Sender {
        final Name name;
        final UUID receiverNonce;
        final FrameCipher seal;
        long lastOffer;
        long lastCounter;
        long lastHeard;

        Sender(Name name, UUID receiverNonce, FrameCipher seal) {
            this.name = name;
            this.receiverNonce = receiverNonce;
            this.seal = seal;
        }
    }

    private final Supplier<UUID> nonces;
    private final Map<Name, Sender> byName = new HashMap<>();
    private final Map<Long, Sender> byHandle = new HashMap<>();
    private final SequencedMap<Name, Sender> unproven = new LinkedHashMap<>();

    private @Nullable Sender lastOpened;

    Senders(Supplier<UUID> nonces) {
        this.nonces = nonces;
    }

    /** Returns the answer to an offer, or null if it is a replay. */
    Handshake.@Nullable Challenge onOffer(Handshake handshake, Handshake.Offer offer, long now) {
        Name name = new Name(offer.senderNonce(), handshake.secret());
        Sender sender = byName.get(name);
        if (sender == null) {
            sender = add(handshake, name);
        } else if (offer.number() <= sender.lastOffer) {
            return null;
        }
        sender.lastOffer = offer.number();
        sender.lastHeard = now;
        return new Handshake.Challenge(name.nonce, offer.number(), sender.receiverNonce);
    }

    /** Decrypts a sealed frame into {@code plain} and returns its length, or -1 if it is forged, altered or a replay. */
    int open(byte[] bytes, int offset, int length, byte[] plain) {
        if (length < FrameCipher.OVERHEAD_BYTES || length > plain.length) {
            return -1;
        }
        long handle = FrameCipher.handleIn(bytes, offset);
        Sender sender = lastOpened;
        if (sender == null || FrameCipher.handleOf(sender.receiverNonce) != handle) {
            sender = byHandle.get(handle);
        }
        long counter = FrameCipher.counterIn(bytes, offset);
        if (sender == null || counter <= sender.lastCounter) {
            return -1;
        }
        int plainLength = sender.seal.open(counter, bytes, offset, length, plain);
        if (plainLength >= 0) {
            if (sender.lastCounter == 0) {
                unproven.remove(sender.name);
            }
            sender.lastCounter = counter;
            lastOpened = sender;
        }
        return plainLength;
    }

    /** Gets ready for the next frame of whoever sent the last. */
    void prepare() {
        Sender sender = lastOpened;
        if (sender != null) {
            sender.seal.prepareToOpen(sender.lastCounter + 1);
        }
    }

    /** A sender at work offers again twice a second, so offers alone show who is still there. */
    void forgetIdle(long now) {
        forgetIf(sender -> now - sender.lastHeard > IDLE_NANOS);
    }

    /** Forgets the keys that come from any other secret. */
    void retain(Secrets accepted) {
        forgetIf(sender -> !accepted.all().contains(sender.name.secret));
    }

    int count() {
        return byName.size();
    }

    private Sender add(Handshake handshake, Name name) {
        if (unproven.size() == MOST_UNPROVEN) {
            forget(unproven.firstEntry().getValue());
        }
        UUID receiverNonce = nonces.get();
        Sender sender = new Sender(
                name, receiverNonce, new FrameCipher(receiverNonce, handshake.linkKey(name.nonce, receiverNonce)));
        byName.put(name, sender);
        byHandle.put(FrameCipher.handleOf(receiverNonce), sender);
        unproven.put(name, sender);
        return sender;
    }

    private void forgetIf(Predicate<Sender> condition) {
        byName.values().stream().filter(condition).toList().forEach(this::forget);
    }

    private void forget(Sender sender) {
        lastOpened = null;
        byName.remove(sender.name);
        byHandle.remove(FrameCipher.handleOf(sender.receiverNonce));
        unproven.remove(sender.name);
    }
}
