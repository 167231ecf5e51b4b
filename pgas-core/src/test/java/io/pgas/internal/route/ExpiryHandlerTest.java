package io.pgas.internal.route;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;
import org.junit.jupiter.api.Test;

class ExpiryHandlerTest {
    private static final long HOUR = 3_600_000;

    private int served;
    private final ExpiryHandler service = new ExpiryHandler(id -> request -> {
        served++;
        return Wire.ofLong(id + request.getLong());
    });

    @Test
    void aRefusalTellsACallerWhoseClockIsOffTheOwnersTime() {
        for (long offset : new long[] {-2 * HOUR, 2 * HOUR}) {
            var refusal =
                    assertThrows(RequestExpiredException.class, () -> send(System.currentTimeMillis() + offset, 32));
            assertEquals(33, send(refusal.ownerMillis(), 32).getLong());
        }
        assertEquals(2, served);
    }

    @Test
    void aRequestThatIsCutShortOrNestedIsRefused() {
        assertThrows(IllegalArgumentException.class, () -> service.serve(Wire.ofLong(1)));
        assertThrows(IllegalArgumentException.class, () -> send(System.currentTimeMillis(), ExpiryHandler.ID));
        assertEquals(0, served);
    }

    private ByteBuffer send(long sentMillis, int id) {
        return service.serve(ExpiryHandler.request(sentMillis, HOUR, id, Wire.ofLong(1)));
    }
}
