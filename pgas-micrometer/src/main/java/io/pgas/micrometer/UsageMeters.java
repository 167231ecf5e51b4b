package io.pgas.micrometer;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.BaseUnits;
import io.pgas.collections.ClusterUsage;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Keeps the meters in one registry in step with the figures that it is given. One thread at a time may call it. */
final class UsageMeters {
    private record Key(String name, Tags tags) {}

    /** A meter and the value that it reads. */
    private static final class Reading {
        final Meter meter;
        volatile double value;

        Reading(double value, Function<Reading, Meter> registration) {
            this.value = value;
            this.meter = registration.apply(this);
        }
    }

    private final MeterRegistry registry;
    private final Tags tags;
    private final Map<Key, Reading> readings = new HashMap<>();

    /** The meters that the figures being shown have had no value for so far. */
    private final Map<Key, Reading> stale = new HashMap<>();

    UsageMeters(MeterRegistry registry, Tags tags) {
        this.registry = registry;
        this.tags = tags;
    }

    /** Takes new figures, or null if there are none. */
    void show(@Nullable ClusterUsage usage) {
        stale.putAll(readings);
        level("cluster.ready", tags, null, usage != null && usage.isReady() ? 1 : 0);
        level("cluster.available", tags, null, usage != null && usage.isAvailable() ? 1 : 0);
        if (usage != null) {
            for (ClusterUsage.Holder holder : usage.holders()) {
                showHolder(holder.rank(), usage, (double) holder.reservedBytes(), (double) holder.limitBytes());
            }
            for (int rank : usage.missingRanks()) {
                if (usage.holders().stream().noneMatch(holder -> holder.rank() == rank)) {
                    showHolder(rank, usage, Double.NaN, Double.NaN);
                }
            }
            // A partial count would look like a reset, and the next whole one like a burst.
            usage.structures().stream()
                    .filter(ClusterUsage.Structure::isComplete)
                    .forEach(this::showStructure);
        }
        stale.forEach((key, reading) -> {
            if (usage != null && usage.isAvailable()) {
                readings.remove(key);
                registry.remove(reading.meter);
            } else if (reading.meter instanceof Gauge) {
                reading.value = Double.NaN;
            }
        });
        stale.clear();
    }

    void removeAll() {
        readings.values().forEach(reading -> registry.remove(reading.meter));
        readings.clear();
    }

    private void showHolder(int rank, ClusterUsage usage, double reservedBytes, double limitBytes) {
        Tags own = tags.and("holder", Integer.toString(rank));
        level("holder.up", own, null, usage.missingRanks().contains(rank) ? 0 : 1);
        level("holder.reserved", own, BaseUnits.BYTES, reservedBytes);
        level("holder.limit", own, BaseUnits.BYTES, limitBytes);
    }

    private void showStructure(ClusterUsage.Structure structure) {
        Tags own = tags.and("name", structure.name(), "kind", structure.kind());
        level("structure.reserved", own, BaseUnits.BYTES, (double) structure.reservedBytes());
        level("structure.entries", own, null, (double) structure.entries());
        count("structure.hits", own, structure.hits());
        count("structure.misses", own, structure.misses());
        count("structure.evictions", own, structure.evictions());
        count("structure.expirations", own, structure.expirations());
    }

    private void level(String name, Tags own, @Nullable String unit, double value) {
        set(
                new Key(name, own),
                value,
                reading -> Gauge.builder("pgas." + name, () -> reading.value)
                        .baseUnit(unit)
                        .tags(own)
                        .register(registry));
    }

    private void count(String name, Tags own, long value) {
        set(
                new Key(name, own),
                (double) value,
                reading -> FunctionCounter.builder("pgas." + name, reading, it -> it.value)
                        .tags(own)
                        .register(registry));
    }

    private void set(Key key, double value, Function<Reading, Meter> registration) {
        readings.computeIfAbsent(key, _ -> new Reading(value, registration)).value = value;
        stale.remove(key);
    }
}
