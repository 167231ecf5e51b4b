package io.pgas.internal.protocol;

import io.pgas.InvalidPointerException;
import io.pgas.OutOfGlobalMemoryException;
import io.pgas.PgasException;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;

/**
 * The kinds of message in a {@link Stream}. Requests are answered in order, so neither they nor replies are numbered.
 *
 * <pre>
 * requests:  WATCH      bell (u8), ticket (i32); answered with an empty RESULT, and later a RUNG
 *            1 to 127   for the service of that number
 *            VOID       in place of a request whose memory was closed before it got through; answered with a FAILURE
 * replies:   RESULT     what the service returned
 *            FAILURE    type of exception (u8), message (text)
 * notices:   RUNG       bell (u8)
 *            PHASE      the server's {@link Phase} (u8), when the connection opens and at each change
 * </pre>
 */
public final class Messages {
    public static final int WATCH = 0;
    static final int VOID = -1;

    static final int RESULT = 0;
    static final int FAILURE = 1;
    static final int RUNG = 2;
    static final int PHASE = 3;

    private Messages() {}

    public static ByteBuffer watch(int bell, int ticket) {
        return Wire.allocate(1 + Integer.BYTES).put((byte) bell).putInt(ticket).flip();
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
            default -> new PgasException(message);
        };
    }
}
