package io.pgas.internal.route;

import io.pgas.InvalidPointerException;
import io.pgas.OutOfGlobalMemoryException;
import io.pgas.PgasException;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;

/** How what a {@link Handler} has thrown travels to its caller: the type of exception (u8), and its message (text). */
public final class Failures {
    private Failures() {}

    public static ByteBuffer encode(Throwable failure, int rank) {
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

    public static RuntimeException decode(ByteBuffer body) {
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
