package io.pgas.micrometer;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.pgas.Pgas;
import io.pgas.PgasException;
import io.pgas.collections.ClusterUsage;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Shows the cluster's {@code ClusterUsage} as meters: {@code pgas.cluster.*}, {@code pgas.holder.*} with the tag {@code holder}, and
 * {@code pgas.structure.*} with the tags {@code name} and {@code kind}. It needs {@code io.pgas:pgas-collections}, which this module
 * does not bring with it.
 *
 * <p>A thread of its own takes the figures once a period, and adds and removes meters as structures come and go. So reading a meter
 * costs no request and never waits. A level that is not known is NaN, and a count then keeps its last value. Close this before its
 * {@link Pgas}, which removes the meters. Thread-safe.
 */
public final class ClusterMeters implements MeterBinder, AutoCloseable {
    private static final Duration USUAL_PERIOD = Duration.ofSeconds(10);

    private final Pgas pgas;
    private final Duration period;
    private final Tags tags;
    private final List<UsageMeters> bound = new ArrayList<>();
    private @Nullable Thread refresher;
    private @Nullable ClusterUsage latest;

    /** As {@link #ClusterMeters(Pgas, Duration, String...)}, with a period of 10 seconds. */
    public ClusterMeters(Pgas pgas, String... tags) {
        this(pgas, USUAL_PERIOD, tags);
    }

    /**
     * Prepares the meters, with any further tags as keys and values in turn.
     *
     * @throws IllegalArgumentException if a key has no value, or the period is not positive
     * @throws IllegalStateException if the collections are missing
     */
    public ClusterMeters(Pgas pgas, Duration period, String... tags) {
        if (!period.isPositive()) {
            throw new IllegalArgumentException("the period must be positive, not " + period);
        }
        try {
            Class.forName("io.pgas.collections.ClusterUsage");
        } catch (ClassNotFoundException missing) {
            throw new IllegalStateException(
                    "ClusterMeters needs io.pgas:pgas-collections; add that dependency", missing);
        }
        this.pgas = pgas;
        this.period = period;
        this.tags = Tags.of(tags);
    }

    /** Waits for nobody. The meters of holders and structures appear once those have answered. */
    @Override
    public synchronized void bindTo(MeterRegistry registry) {
        UsageMeters meters = new UsageMeters(registry, tags);
        meters.show(latest);
        bound.add(meters);
        if (refresher == null) {
            refresher = Thread.ofPlatform().name("pgas-meters").daemon().start(this::refreshUntilClosed);
        }
    }

    /** Stops taking figures, and removes the meters from every registry that they were bound to. */
    @Override
    public synchronized void close() {
        if (refresher != null) {
            refresher.interrupt();
            refresher = null;
        }
        latest = null;
        bound.forEach(UsageMeters::removeAll);
        bound.clear();
    }

    private void refreshUntilClosed() {
        try {
            while (true) {
                show(take());
                Thread.sleep(period);
            }
        } catch (InterruptedException closed) {
            // The meters are gone.
        }
    }

    private @Nullable ClusterUsage take() {
        try {
            return ClusterUsage.of(pgas);
        } catch (PgasException | IllegalStateException outOfTouch) {
            System.getLogger("io.pgas").log(Level.DEBUG, "cannot take the cluster's figures", outOfTouch);
            return null;
        }
    }

    private synchronized void show(@Nullable ClusterUsage usage) {
        if (Thread.currentThread().equals(refresher)) {
            latest = usage;
            bound.forEach(meters -> meters.show(usage));
        }
    }
}
