package io.pgas.internal.secure;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.pgas.internal.config.HostAndPort;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The two frames by which the ends of a link with no secret agree on its stamp, which is the XOR of a random half from each.
 *
 * <pre>
 * OFFER   type (u8), random id (i64), sender's half (i64), address to answer to (ASCII)
 * ANSWER  type (u8), that id (i64), receiver's half (i64)
 * </pre>
 */
final class StampHandshake {
    static final byte OFFER = 0x54;
    static final byte ANSWER = 0x55;

    private static final int HEADER_BYTES = 1 + 2 * Long.BYTES;

    sealed interface Message permits Offer, Answer {}

    record Offer(long id, long half, String address) implements Message {
        byte[] encode() {
            byte[] text = address.getBytes(US_ASCII);
            return start(OFFER, id, half, text.length).put(text).array();
        }
    }

    record Answer(long id, long half) implements Message {
        byte[] encode() {
            return start(ANSWER, id, half, 0).array();
        }
    }

    private StampHandshake() {}

    /** Returns null if the frame is malformed. */
    static @Nullable Message decode(byte[] bytes, int offset, int length) {
        if (length < HEADER_BYTES) {
            return null;
        }
        ByteBuffer frame = Wire.wrap(bytes, offset, length);
        byte type = frame.get();
        long id = frame.getLong();
        long half = frame.getLong();
        if (type == ANSWER) {
            return new Answer(id, half);
        }
        String address = new String(bytes, frame.position(), frame.remaining(), US_ASCII);
        try {
            return type == OFFER && HostAndPort.parse(address).port() != 0 ? new Offer(id, half, address) : null;
        } catch (IllegalArgumentException malformed) {
            return null;
        }
    }

    /** Words offers that reach a transport and get neither an answer nor a rejection, with or without a secret. */
    static String describeSilence(String address, String ownAddress) {
        return "the process at " + address
                + " does not answer the handshake; check that it is not stopped, that it runs"
                + " the same release of pgas, and that it can send UDP to " + ownAddress;
    }

    private static ByteBuffer start(byte type, long id, long half, int moreBytes) {
        return Wire.allocate(HEADER_BYTES + moreBytes).put(type).putLong(id).putLong(half);
    }
}
