package io.pgas.micrometer;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.BaseUnits;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.pgas.Pgas;
import io.pgas.PgasMetrics;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * Shows {@link PgasMetrics} as meters whose names start with {@code pgas.}, tagged with the rank. Close it before its
 * {@link Pgas}, which removes the meters. Thread-safe.
 */
public final class PgasMeters implements MeterBinder, AutoCloseable {
    private record Bound(MeterRegistry registry, Meter meter) {}

    private final PgasMetrics metrics;
    private final Tags tags;
    private final List<Bound> bound = new ArrayList<>();

    /**
     * Prepares the meters of a rank or client, with any further tags as keys and values in turn.
     *
     * @throws IllegalArgumentException if a key has no value
     */
    public PgasMeters(Pgas pgas, String... tags) {
        this.metrics = pgas.metrics();
        this.tags = Tags.of("rank", pgas.rank() < 0 ? "client" : Integer.toString(pgas.rank()))
                .and(tags);
    }

    /** Registers the meters. They read the counters when the registry asks, and wait for no other rank. */
    @Override
    public synchronized void bindTo(MeterRegistry registry) {
        count(registry, "requests.sent", PgasMetrics::getRequestsSent);
        count(registry, "requests.served", PgasMetrics::getRequestsServed);
        count(registry, "requests.failed", PgasMetrics::getRequestsFailed);
        count(registry, "retries", PgasMetrics::getRetries);
        count(registry, "connections.opened", PgasMetrics::getConnectionsOpened);
        count(registry, "frames.refused", PgasMetrics::getFramesRefused);
        gauge(registry, "callers", null, PgasMetrics::getCallers);
        gauge(registry, "ranks.up", null, PgasMetrics::getRanksUp);
        gauge(registry, "ranks.down", null, PgasMetrics::getRanksDown);
        gauge(registry, "heap.reserved", BaseUnits.BYTES, PgasMetrics::getHeapReservedBytes);
        gauge(registry, "heap.limit", BaseUnits.BYTES, PgasMetrics::getHeapLimitBytes);
    }

    /** Removes the meters from every registry that they were bound to. */
    @Override
    public synchronized void close() {
        bound.forEach(entry -> entry.registry.remove(entry.meter));
        bound.clear();
    }

    // A registry holds the measured object weakly, so the functions hold it themselves.
    private void count(MeterRegistry registry, String name, ToDoubleFunction<PgasMetrics> counter) {
        Meter meter = FunctionCounter.builder("pgas." + name, metrics, _ -> counter.applyAsDouble(metrics))
                .tags(tags)
                .register(registry);
        bound.add(new Bound(registry, meter));
    }

    private void gauge(
            MeterRegistry registry, String name, @Nullable String unit, ToDoubleFunction<PgasMetrics> level) {
        Meter meter = Gauge.builder("pgas." + name, () -> level.applyAsDouble(metrics))
                .baseUnit(unit)
                .tags(tags)
                .register(registry);
        bound.add(new Bound(registry, meter));
    }
}
