package io.pgas.spring.internal.observe;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.core.instrument.binder.cache.CacheMeterBinder;
import io.pgas.spring.internal.cache.PgasCache;
import io.pgas.spring.internal.cache.PgasCacheManager;
import org.jspecify.annotations.Nullable;

/**
 * Gives each cache the usual {@code cache.gets} and {@code cache.puts}, for this instance's calls. Spring Boot's own registrar would
 * miss the caches that are opened after the start. Sizes and evictions are the cluster's, and are among {@code pgas.structure.*}.
 */
public final class CacheMeters {
    private CacheMeters() {}

    /** Returns a binder whose tags are those that Spring Boot gives the caches of a manager with this bean name. */
    public static MeterBinder of(PgasCacheManager manager, String beanName) {
        return registry -> manager.forEachCache(cache ->
                new OfOneCache(cache, Tags.of("cache.manager", beanName, "name", cache.getName())).bindTo(registry));
    }

    private static final class OfOneCache extends CacheMeterBinder<PgasCache> {
        private final PgasCache cache;

        OfOneCache(PgasCache cache, Tags tags) {
            super(cache, cache.getName(), tags);
            this.cache = cache;
        }

        @Override
        protected @Nullable Long size() {
            return null;
        }

        @Override
        protected long hitCount() {
            return cache.hits();
        }

        @Override
        protected Long missCount() {
            return cache.misses();
        }

        @Override
        protected @Nullable Long evictionCount() {
            return null;
        }

        @Override
        protected long putCount() {
            return cache.puts();
        }

        @Override
        protected void bindImplementationSpecificMetrics(MeterRegistry registry) {}
    }
}
