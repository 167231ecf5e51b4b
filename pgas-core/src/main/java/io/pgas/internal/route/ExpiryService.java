package io.pgas.internal.route;

import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;
import java.util.function.IntFunction;

/**
 * Passes a request on to another service unless it has expired. So an owner that wakes from a pause does not apply what its
 * callers have given up meanwhile, and whose replies they may no longer be there to receive.
 *
 * <p>Times are those of the owner's wall clock, as the caller estimates it. A refusal corrects the estimate, and a caller that still
 * waits asks again, so clocks that differ or jump cost a round trip.
 *
 * <pre>
 * request:  when it was sent (i64), for how many milliseconds it is valid (i64), service (u8), that service's request;
 *           or nothing, which is a ping
 * reply:    that service's
 * </pre>
 */
public final class ExpiryService implements Service {
    public static final int ID = ServiceIds.EXPIRY;

    private static final int HEADER_BYTES = 2 * Long.BYTES + 1;

    private final IntFunction<Service> services;

    public ExpiryService(IntFunction<Service> services) {
        this.services = services;
    }

    public static ByteBuffer request(long sentMillis, long validMillis, int service, ByteBuffer request) {
        return Wire.allocate(HEADER_BYTES + request.remaining())
                .putLong(sentMillis)
                .putLong(validMillis)
                .put((byte) service)
                .put(request.duplicate())
                .flip();
    }

    public static ByteBuffer ping() {
        return Wire.allocate(0);
    }

    @Override
    public ByteBuffer serve(ByteBuffer request) {
        if (!request.hasRemaining()) {
            return Wire.allocate(0);
        }
        Wire.require(request.remaining() >= HEADER_BYTES, "the length");
        long sentMillis = request.getLong();
        long validMillis = request.getLong();
        int service = request.get();
        Wire.require(service > 0 && service != ID, "the service");
        long now = System.currentTimeMillis();
        // A time in the future is refused too, or an estimate that has drifted ahead would never be corrected.
        if (Math.abs(now - sentMillis) > validMillis) {
            throw new RequestExpiredException(now);
        }
        return services.apply(service).serve(request);
    }
}
