package io.pgas.internal.route;

import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;
import java.util.function.IntFunction;

/**
 * Passes a request on to another handler unless it has expired. So an owner that wakes from a pause does not apply what its
 * callers have given up meanwhile, and whose replies they may no longer be there to receive.
 *
 * <p>Times are those of the owner's wall clock, as the caller estimates it. A refusal corrects the estimate, and a caller that still
 * waits asks again, so clocks that differ or jump cost a round trip.
 *
 * <pre>
 * request:  when it was sent (i64), for how many milliseconds it is valid (i64), handler (u8), that handler's request;
 *           or nothing, which is a ping
 * reply:    that handler's
 * </pre>
 */
public final class ExpiryHandler implements Handler {
    public static final int ID = HandlerIds.EXPIRY;

    private static final int HEADER_BYTES = 2 * Long.BYTES + 1;

    private final IntFunction<Handler> handlers;

    public ExpiryHandler(IntFunction<Handler> handlers) {
        this.handlers = handlers;
    }

    public static ByteBuffer request(long sentMillis, long validMillis, int handler, ByteBuffer request) {
        return Wire.allocate(HEADER_BYTES + request.remaining())
                .putLong(sentMillis)
                .putLong(validMillis)
                .put((byte) handler)
                .put(request.duplicate())
                .flip();
    }

    public static ByteBuffer ping() {
        return Wire.allocate(0);
    }

    @Override
    public long subject(ByteBuffer request) {
        return isWhole(request) ? inner(request).subject(passedOn(request)) : 0;
    }

    @Override
    public long stripes(ByteBuffer request) {
        return isWhole(request) ? inner(request).stripes(passedOn(request)) : -1;
    }

    private static boolean isWhole(ByteBuffer request) {
        return request.remaining() >= HEADER_BYTES;
    }

    private Handler inner(ByteBuffer request) {
        int handler = request.get(request.position() + HEADER_BYTES - 1);
        Wire.require(handler > 0 && handler != ID, "the handler");
        return handlers.apply(handler);
    }

    private static ByteBuffer passedOn(ByteBuffer request) {
        return request.duplicate().order(request.order()).position(request.position() + HEADER_BYTES);
    }

    @Override
    public ByteBuffer serve(ByteBuffer request) {
        if (!request.hasRemaining()) {
            return Wire.allocate(0);
        }
        Wire.require(isWhole(request), "the length");
        Handler handler = inner(request);
        long sentMillis = request.getLong();
        long validMillis = request.getLong();
        long now = System.currentTimeMillis();
        // A time in the future is refused too, or an estimate that has drifted ahead would never be corrected.
        if (Math.abs(now - sentMillis) > validMillis) {
            throw new RequestExpiredException(now);
        }
        return handler.serve(request.position(request.position() + 1));
    }
}
