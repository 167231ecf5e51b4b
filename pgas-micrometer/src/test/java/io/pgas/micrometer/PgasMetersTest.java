package io.pgas.micrometer;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.pgas.Pgas;
import io.pgas.PgasConfig;
import io.pgas.PgasMetrics;
import java.util.List;
import org.junit.jupiter.api.Test;

class PgasMetersTest {
    @Test
    void everyCounterHasAMeterThatFollowsItUntilClosed() {
        MeterRegistry registry = new SimpleMeterRegistry();
        try (Pgas pgas = Pgas.join(PgasConfig.builder().build());
                PgasMeters meters = new PgasMeters(pgas, "cluster", "shop")) {
            meters.bindTo(registry);
            assertEquals(
                    PgasMetrics.class.getMethods().length, registry.getMeters().size());
            Gauge reserved = registry.get("pgas.heap.reserved")
                    .tags("rank", "0", "cluster", "shop")
                    .gauge();
            double before = reserved.value();
            pgas.attach(1 << 20);
            assertTrue(reserved.value() >= before + (1 << 20));
        }
        assertEquals(List.of(), registry.getMeters());
    }
}
