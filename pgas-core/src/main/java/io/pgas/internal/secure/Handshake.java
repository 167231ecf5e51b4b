package io.pgas.internal.secure;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.UUID;
import javax.crypto.Mac;
import javax.crypto.SecretKey;
import org.jspecify.annotations.Nullable;

/**
 * The two frames by which the ends of a link agree on its key. Each ends with an HMAC-SHA256 of all that comes before.
 *
 * <pre>
 * OFFER      type (u8), sender's nonce (16), number of this offer (i64), address to answer to (ASCII)
 * CHALLENGE  type (u8), sender's nonce (16), number of the offer answered (i64), receiver's nonce (16)
 * </pre>
 *
 * The key comes from the secret and both nonces, so each end knows that it is fresh, and frames recorded under any other key are
 * worthless. The types differ from the protocol's own, so a peer without a secret sees them as malformed.
 */
final class Handshake {
    static final byte OFFER = 0x51;
    static final byte CHALLENGE = 0x52;

    private static final int NONCE_BYTES = 16;
    private static final int HEADER_BYTES = 1 + NONCE_BYTES + Long.BYTES;
    private static final int MAC_BYTES = 32;
    private static final int MOST_BYTES = 512;

    sealed interface Message permits Offer, Challenge {}

    record Offer(UUID senderNonce, long number, String address) implements Message {}

    record Challenge(UUID senderNonce, long number, UUID receiverNonce) implements Message {}

    private final Secret secret;
    private final Mac mac;

    Handshake(Secret secret) {
        this.secret = secret;
        try {
            mac = Mac.getInstance("HmacSHA256");
            mac.init(secret.deriveKey("HmacSHA256", "pgas handshake 1", new byte[NONCE_BYTES]));
        } catch (GeneralSecurityException failure) {
            throw Secret.unavailable(failure);
        }
    }

    Secret secret() {
        return secret;
    }

    byte[] encode(Offer offer) {
        byte[] address = offer.address.getBytes(US_ASCII);
        return sign(
                start(OFFER, offer.senderNonce, offer.number, address.length).put(address));
    }

    byte[] encode(Challenge challenge) {
        ByteBuffer frame = start(CHALLENGE, challenge.senderNonce, challenge.number, NONCE_BYTES);
        return sign(putNonce(frame, challenge.receiverNonce));
    }

    /** Returns null unless a holder of the secret wrote the frame. */
    @Nullable
    Message decode(byte[] bytes, int offset, int length) {
        int signed = length - MAC_BYTES;
        if (signed < HEADER_BYTES || length > MOST_BYTES) {
            return null;
        }
        mac.update(bytes, offset, signed);
        if (!MessageDigest.isEqual(mac.doFinal(), Arrays.copyOfRange(bytes, offset + signed, offset + length))) {
            return null;
        }
        ByteBuffer frame = Wire.wrap(bytes, offset, signed);
        byte type = frame.get();
        UUID senderNonce = getNonce(frame);
        long number = frame.getLong();
        if (type == OFFER) {
            return new Offer(senderNonce, number, new String(bytes, frame.position(), frame.remaining(), US_ASCII));
        }
        return type == CHALLENGE && frame.remaining() == NONCE_BYTES
                ? new Challenge(senderNonce, number, getNonce(frame))
                : null;
    }

    SecretKey linkKey(UUID senderNonce, UUID receiverNonce) {
        ByteBuffer salt = putNonce(putNonce(Wire.allocate(2 * NONCE_BYTES), senderNonce), receiverNonce);
        return secret.deriveKey("AES", "pgas link 1", salt.array());
    }

    private static ByteBuffer start(byte type, UUID senderNonce, long number, int moreBytes) {
        return putNonce(Wire.allocate(HEADER_BYTES + moreBytes + MAC_BYTES).put(type), senderNonce)
                .putLong(number);
    }

    private byte[] sign(ByteBuffer frame) {
        mac.update(frame.array(), 0, frame.position());
        return frame.put(mac.doFinal()).array();
    }

    private static ByteBuffer putNonce(ByteBuffer buffer, UUID nonce) {
        return buffer.putLong(nonce.getMostSignificantBits()).putLong(nonce.getLeastSignificantBits());
    }

    private static UUID getNonce(ByteBuffer buffer) {
        return new UUID(buffer.getLong(), buffer.getLong());
    }
}
