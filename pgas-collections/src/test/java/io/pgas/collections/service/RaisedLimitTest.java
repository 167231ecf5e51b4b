package io.pgas.collections.service;

import static io.pgas.collections.service.InProcessService.onceBack;
import static io.pgas.collections.service.InProcessService.queueOn;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.GlobalPtr;
import io.pgas.Pgas;
import io.pgas.RouteKind;
import io.pgas.internal.runtime.StoredHeapCheck;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A service's heap has addresses for the limit that it started with, and gets more when that is raised. */
class RaisedLimitTest {
    private static final long SMALL = 8 << 20;
    private static final long LARGE = 8L << 30;

    @Test
    void theHeapGrowsAtAStartWithAHigherLimitAndKeepsWhatItHeld() throws IOException {
        try (InProcessService service = new InProcessService(1, RouteKind.MAPPED)) {
            Pgas first = service.rank(0, config -> config.heapLimit(SMALL));
            queueOn(first, 0).add(7L);
            GlobalPtr stale = first.attach(1 << 20).pointer();
            assertTrue(Files.size(service.heapFile(0)) < LARGE);
            InProcessService.kill(first);

            Pgas second = service.rank(0, config -> config.heapLimit(LARGE));
            assertEquals(LARGE, second.metrics().getHeapLimitBytes());
            assertTrue(Files.size(service.heapFile(0)) > 2 * LARGE);
            assertTrue(second.metrics().getHeapReservedBytes() < 1 << 20);
            assertEquals(7L, queueOn(second, 0).peek());
            assertThrows(RuntimeException.class, () -> second.memory().getLong(stale));
            GlobalPtr fresh = second.attach(2 * SMALL).pointer();
            assertEquals(0, service.client().memory().getLong(fresh));
            assertEquals(List.of(), StoredHeapCheck.problems(service.heapFile(0)));
        }
    }

    @Test
    void whileAClientMapsTheHeapItsLimitRisesAsFarAsItsAddressesReach() {
        try (InProcessService service = new InProcessService(1, RouteKind.MAPPED)) {
            Pgas first = service.rank(0, config -> config.heapLimit(SMALL));
            Pgas client = service.client();
            queueOn(client, 0).add(7L);
            first.close();

            Pgas second = service.rank(0, config -> config.heapLimit(LARGE));
            assertEquals(1008 << 20, second.metrics().getHeapLimitBytes());
            assertEquals(7L, onceBack(() -> queueOn(client, 0).peek()));
        }
    }
}
