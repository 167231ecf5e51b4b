package io.pgas.aeron.internal;

import io.aeron.protocol.ErrorFlyweight;
import io.aeron.protocol.HeaderFlyweight;
import io.pgas.internal.transport.Rejection;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Rejection} on the wire: one of Aeron's error frames, with the reason for its code and the frame's stamp for its
 * receiver id. It goes from the listening socket to the sending one, so it needs no link and no room.
 */
final class RejectionFrame {
    /** Beyond Aeron's own codes. */
    private static final int FIRST_CODE = 1000;

    private static final List<Rejection> REASONS = List.of(Rejection.values());

    private final ByteBuffer datagram = ByteBuffer.allocateDirect(ErrorFlyweight.HEADER_LENGTH);
    private final ErrorFlyweight frame = new ErrorFlyweight(datagram);

    /** Returns a datagram that is valid until the next call. */
    ByteBuffer encode(int sessionId, Rejection reason, long stamp) {
        frame.sessionId(sessionId)
                .streamId(EmbeddedDriver.STREAM_ID)
                .receiverId(stamp)
                .errorCode(FIRST_CODE + REASONS.indexOf(reason))
                .version(HeaderFlyweight.CURRENT_VERSION)
                .headerType(HeaderFlyweight.HDR_TYPE_ERR)
                .frameLength(ErrorFlyweight.HEADER_LENGTH);
        return datagram.clear();
    }

    static @Nullable Rejection reasonIn(ErrorFlyweight frame) {
        int index = frame.errorCode() - FIRST_CODE;
        return index >= 0 && index < REASONS.size() ? REASONS.get(index) : null;
    }

    static long stampIn(ErrorFlyweight frame) {
        return frame.receiverId();
    }
}
