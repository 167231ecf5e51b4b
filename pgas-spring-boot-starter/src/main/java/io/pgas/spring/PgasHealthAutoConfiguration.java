package io.pgas.spring;

import io.pgas.Pgas;
import io.pgas.spring.internal.observe.PgasHealthIndicator;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;

/** Gives the health indicator {@code pgas} to an application with Spring Boot's health module, unless it has one of that name. */
@AutoConfiguration(after = PgasAutoConfiguration.class)
@ConditionalOnClass(HealthIndicator.class)
@ConditionalOnBean(Pgas.class)
public final class PgasHealthAutoConfiguration {
    PgasHealthAutoConfiguration() {}

    @Bean
    @ConditionalOnEnabledHealthIndicator("pgas")
    @ConditionalOnMissingBean(name = {"pgasHealthIndicator", "pgasHealthContributor"})
    HealthIndicator pgasHealthIndicator(Pgas pgas) {
        return new PgasHealthIndicator(pgas);
    }
}
