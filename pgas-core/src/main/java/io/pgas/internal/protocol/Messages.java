package io.pgas.internal.protocol;

import io.pgas.internal.cluster.Phase;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;

/**
 * The kinds of message in a {@link Stream}. Requests are answered in order, so only those that end later and out of order
 * have a number.
 *
 * <pre>
 * requests:  WATCH      event count (u8), ticket (i32); answered with an empty RESULT, and later an ADVANCED
 *            1 to 127   for the handler of that number
 *            SUBSCRIBE  handler (u8), its request; answered with a RESULT that is a number (i64), and later a WOKEN
 *            RELAY      the same, with no subscriber; answered with an empty RESULT
 *            DEFERRED   for the replicated shards; answered out of order, by a LATE or a LATE_FAILURE
 *            VOID       in place of a request whose memory was closed before it got through; answered with a FAILURE
 * replies:   RESULT     what the handler returned
 *            FAILURE    what it threw, as {@link io.pgas.internal.route.Failures} writes it
 * notices:   ADVANCED   event count (u8)
 *            WOKEN      the subscription's number (i64), whether others wait (u8)
 *            LATE       the number of a DEFERRED (i64), counted from 0, and its result; LATE_FAILURE likewise
 *            PHASE      the server's {@link Phase} (u8), when the connection opens and at each change
 * </pre>
 */
public final class Messages {
    public static final int WATCH = 0;
    static final int VOID = -1;
    public static final int SUBSCRIBE = -2;
    public static final int RELAY = -3;
    static final int DEFERRED = -4;

    static final int RESULT = 0;
    static final int FAILURE = 1;
    static final int ADVANCED = 2;
    static final int PHASE = 3;
    static final int WOKEN = 4;
    static final int LATE = 5;
    static final int LATE_FAILURE = 6;

    private Messages() {}

    public static ByteBuffer watch(int event, int ticket) {
        return Wire.allocate(1 + Integer.BYTES).put((byte) event).putInt(ticket).flip();
    }

    /** Returns the body of a SUBSCRIBE or a RELAY. */
    public static ByteBuffer subscription(int handler, ByteBuffer request) {
        return Wire.allocate(1 + request.remaining())
                .put((byte) handler)
                .put(request.duplicate())
                .flip();
    }

    static ByteBuffer late(long number, ByteBuffer body) {
        return Wire.allocate(Long.BYTES + body.remaining())
                .putLong(0, number)
                .put(Long.BYTES, body, body.position(), body.remaining());
    }

    static ByteBuffer woken(long number, boolean othersWait) {
        return Wire.allocate(Long.BYTES + 1)
                .putLong(number)
                .put((byte) (othersWait ? 1 : 0))
                .flip();
    }

    /** Reads the reply with which a SUBSCRIBE call succeeds. */
    public static boolean othersWait(ByteBuffer woken) {
        return woken.get() != 0;
    }

    static ByteBuffer notice(int value) {
        return Wire.allocate(1).put(0, (byte) value);
    }
}
