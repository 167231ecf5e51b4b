package io.pgas.internal.secure;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SequencedMap;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The receiving ends of links: a key for each sender, and the last counter seen under it. A counter that does not rise is a replay.
 * Forgetting a sender is safe, because its next offer is answered with a new nonce, and so a new key.
 */
final class Senders {
    /** Senders that have yet to seal a frame may be recordings, so they make room for each other and never for a proven one. */
    private static final int MOST_UNPROVEN = 1024;

    private static final long IDLE_NANOS = 60_000_000_000L;

    private static final class Sender {
        final UUID nonce;
        final UUID receiverNonce;
        final FrameCipher seal;
        long lastOffer;
        long lastCounter;
        long lastHeard;

        Sender(UUID nonce, UUID receiverNonce, FrameCipher seal) {
            this.nonce = nonce;
            this.receiverNonce = receiverNonce;
            this.seal = seal;
        }
    }

    private final Handshake handshake;
    private final Supplier<UUID> nonces;
    private final Map<UUID, Sender> byNonce = new HashMap<>();
    private final Map<Long, Sender> byHandle = new HashMap<>();
    private final SequencedMap<UUID, Sender> unproven = new LinkedHashMap<>();

    private @Nullable Sender lastOpened;

    Senders(Handshake handshake, Supplier<UUID> nonces) {
        this.handshake = handshake;
        this.nonces = nonces;
    }

    /** Returns the answer to an offer, or null if it is a replay. */
    Handshake.@Nullable Challenge onOffer(Handshake.Offer offer, long now) {
        Sender sender = byNonce.get(offer.senderNonce());
        if (sender == null) {
            sender = add(offer.senderNonce());
        } else if (offer.number() <= sender.lastOffer) {
            return null;
        }
        sender.lastOffer = offer.number();
        sender.lastHeard = now;
        return new Handshake.Challenge(sender.nonce, offer.number(), sender.receiverNonce);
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
                unproven.remove(sender.nonce);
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
        byNonce.values().stream()
                .filter(sender -> now - sender.lastHeard > IDLE_NANOS)
                .toList()
                .forEach(this::forget);
    }

    int count() {
        return byNonce.size();
    }

    private Sender add(UUID nonce) {
        if (unproven.size() == MOST_UNPROVEN) {
            forget(unproven.firstEntry().getValue());
        }
        UUID receiverNonce = nonces.get();
        Sender sender = new Sender(
                nonce, receiverNonce, new FrameCipher(receiverNonce, handshake.linkKey(nonce, receiverNonce)));
        byNonce.put(nonce, sender);
        byHandle.put(FrameCipher.handleOf(receiverNonce), sender);
        unproven.put(nonce, sender);
        return sender;
    }

    private void forget(Sender sender) {
        lastOpened = null;
        byNonce.remove(sender.nonce);
        byHandle.remove(FrameCipher.handleOf(sender.receiverNonce));
        unproven.remove(sender.nonce);
    }
}
