package io.pgas.internal.network;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.internal.protocol.MarkingHost;
import io.pgas.internal.route.Deadline;
import io.pgas.internal.route.DeadlineExceededException;
import io.pgas.internal.route.Handler;
import io.pgas.internal.route.RequestExpiredException;
import io.pgas.internal.route.Route;
import io.pgas.internal.wire.Wire;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Calls with a deadline, with the real threads. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class TimedCallsTest {
    private static final long BUSY_NANOS = 200_000_000;
    private static final int MOST_REFUSALS = 50;

    @Test
    void aRequestThatKeepsExpiringAtABusyRankIsGivenUp() {
        AtomicInteger refusals = new AtomicInteger();
        Handler busy = _ -> {
            if (refusals.incrementAndGet() == MOST_REFUSALS) {
                return Wire.allocate(0);
            }
            LockSupport.parkNanos(BUSY_NANOS);
            throw new RequestExpiredException(System.currentTimeMillis());
        };
        try (var pair = new NetworkErrorTest.Pair(() -> {}, () -> {}, false)) {
            assertTrue(pair.call(1, 8, 8));
            pair.server.host.substitute = busy;
            assertThrows(
                    DeadlineExceededException.class,
                    () -> pair.route.call(
                            MarkingHost.SERVICE, Wire.allocate(8), Deadline.after(0), Route.NOTHING_TO_UNDO));
            assertTrue(refusals.get() < MOST_REFUSALS);
        }
    }
}
