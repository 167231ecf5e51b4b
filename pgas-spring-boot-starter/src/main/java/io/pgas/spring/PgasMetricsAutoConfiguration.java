package io.pgas.spring;

import io.micrometer.core.instrument.binder.MeterBinder;
import io.pgas.Pgas;
import io.pgas.micrometer.ClusterMeters;
import io.pgas.micrometer.PgasMeters;
import io.pgas.spring.internal.cache.PgasCacheManager;
import io.pgas.spring.internal.observe.CacheMeters;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;

/** Gives the meters of the member, the cluster and the caches to an application with Micrometer, but for those that it has. */
@AutoConfiguration(after = {PgasAutoConfiguration.class, PgasCacheAutoConfiguration.class})
@ConditionalOnClass({MeterBinder.class, PgasMeters.class})
@ConditionalOnBean(Pgas.class)
public final class PgasMetricsAutoConfiguration {
    PgasMetricsAutoConfiguration() {}

    @Bean
    @ConditionalOnMissingBean
    PgasMeters pgasMeters(Pgas pgas) {
        return new PgasMeters(pgas);
    }

    @Bean
    @ConditionalOnMissingBean
    ClusterMeters pgasClusterMeters(Pgas pgas) {
        return new ClusterMeters(pgas);
    }

    @Bean
    @ConditionalOnBean(PgasCacheManager.class)
    @ConditionalOnMissingBean(name = "pgasCacheMeters")
    MeterBinder pgasCacheMeters(PgasCacheManager manager) {
        return CacheMeters.of(manager, "cacheManager");
    }
}
