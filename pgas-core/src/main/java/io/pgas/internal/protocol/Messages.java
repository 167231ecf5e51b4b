package io.pgas.internal.protocol;

import io.pgas.InvalidPointerException;
import io.pgas.OutOfGlobalMemoryException;
import io.pgas.PgasException;
import io.pgas.internal.cluster.Phase;
import io.pgas.internal.route.RequestExpiredException;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;

/**
 * The kinds of message in a {@link Stream}. Requests are answered in order, so only a subscription, which ends later and out of
 * order, has a number.
 *
 * <pre>
 * requests:  WATCH      event count (u8), ticket (i32); answered with an empty RESULT, and later an ADVANCED
 *            1 to 127   for the handler of that number
 *            SUBSCRIBE  handler (u8), its request; answered with a RESULT that is a number (i64), and later a WOKEN
 *            RELAY      the same, with no subscriber; answered with an empty RESULT
 *            VOID       in place of a request whose memory was closed before it got through; answered with a FAILURE
 * replies:   RESULT     what the handler returned
 *            FAILURE    type of exception (u8), message (text)
 * notices:   ADVANCED   event count (u8)
 *            WOKEN      the subscription's number (i64), whether others wait (u8)
 *            PHASE      the server's {@link Phase} (u8), when the connection opens and at each change
 * </pre>
 */
public final class Messages {
    public static final int WATCH = 0;
    static final int VOID = -1;
    public static final int SUBSCRIBE = -2;
    public static final int RELAY = -3;

    static final int RESULT = 0;
    static final int FAILURE = 1;
    static final int ADVANCED = 2;
    static final int PHASE = 3;
    static final int WOKEN = 4;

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

    static ByteBuffer encodeFailure(Throwable failure, int rank) {
        int type = switch (failure) {
            case InvalidPointerException _ -> 1;
            case OutOfGlobalMemoryException _ -> 2;
            case IllegalArgumentException _ -> 3;
            case IllegalStateException _ -> 4;
            case ArithmeticException _ -> 5;
            case PgasException _ -> 6;
            case RequestExpiredException _ -> 7;
            default -> 0;
        };
        ByteBuffer body = Wire.allocate(1 + Short.BYTES + Wire.MAX_TEXT_BYTES).put((byte) type);
        String remedy = failure instanceof OutOfMemoryError ? "; give it a larger Java heap" : "";
        Wire.putText(
                body,
                type == 0
                        ? "rank " + rank + " could not serve a request: " + failure + remedy
                        : "" + failure.getMessage());
        return body.flip();
    }

    static RuntimeException decodeFailure(ByteBuffer body) {
        int type = body.get();
        String message = Wire.getText(body);
        return switch (type) {
            case 1 -> new InvalidPointerException(message);
            case 2 -> new OutOfGlobalMemoryException(message);
            case 3 -> new IllegalArgumentException(message);
            case 4 -> new IllegalStateException(message);
            case 5 -> new ArithmeticException(message);
            case 7 -> new RequestExpiredException(Long.parseLong(message));
            default -> new PgasException(message);
        };
    }
}
