package io.pgas.micrometer;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.pgas.Pgas;
import io.pgas.PgasConfig;
import io.pgas.collections.ClusterUsage;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalQueue;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;

class ClusterMetersTest {
    private final MeterRegistry registry = new SimpleMeterRegistry();

    @Test
    void metersComeAndGoWithTheirStructures() {
        try (Pgas pgas = Pgas.join(PgasConfig.builder().build());
                ClusterMeters meters = new ClusterMeters(pgas, Duration.ofMillis(5), "cluster", "shop")) {
            meters.bindTo(registry);
            GlobalQueue<Long> queue = GlobalQueue.open(pgas, "orders", Codec.LONG);
            queue.addAll(List.of(1L, 2L));
            await(() -> entries() != null && entries().value() == 2);
            assertEquals(1, registry.get("pgas.cluster.ready").gauge().value());
            assertTrue(registry.get("pgas.holder.reserved")
                            .tags("holder", "0", "cluster", "shop")
                            .gauge()
                            .value()
                    > 0);
            queue.destroy();
            await(() -> entries() == null);
        }
        assertEquals(List.of(), registry.getMeters());
    }

    @Test
    void withoutFiguresALevelIsUnknownAndACountStays() {
        try (Pgas pgas = Pgas.join(PgasConfig.builder().build())) {
            GlobalQueue.open(pgas, "orders", Codec.LONG).add(1L);
            UsageMeters meters = new UsageMeters(registry, Tags.empty());
            meters.show(ClusterUsage.of(pgas));
            assertEquals(1, entries().value());
            meters.show(null);
            assertEquals(Double.NaN, entries().value());
            assertEquals(
                    0, registry.get("pgas.structure.hits").functionCounter().count());
            assertEquals(0, registry.get("pgas.cluster.available").gauge().value());
        }
    }

    private Gauge entries() {
        return registry.find("pgas.structure.entries")
                .tags("name", "orders", "kind", "queue")
                .gauge();
    }

    private static void await(BooleanSupplier condition) {
        assertTimeoutPreemptively(Duration.ofMinutes(1), () -> {
            while (!condition.getAsBoolean()) {
                Thread.sleep(1);
            }
        });
    }
}
