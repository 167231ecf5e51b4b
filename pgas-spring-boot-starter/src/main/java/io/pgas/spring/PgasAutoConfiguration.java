package io.pgas.spring;

import io.pgas.Pgas;
import io.pgas.PgasException;
import io.pgas.internal.config.Settings;
import io.pgas.internal.runtime.Startup;
import io.pgas.spring.internal.settings.PgasProperties;
import io.pgas.spring.internal.value.AllowedClasses;
import io.pgas.spring.internal.value.ValueCodec;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigurationPackages;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.ConfigurableEnvironment;

/**
 * Gives a {@link Pgas} bean from the {@code pgas.*} properties, unless the application has one. It closes after the beans that use it.
 * With no properties it is a cluster of one that belongs to this application context alone.
 */
@AutoConfiguration
public final class PgasAutoConfiguration {
    PgasAutoConfiguration() {}

    @Bean
    PgasProperties pgasProperties(ConfigurableEnvironment environment) {
        return new PgasProperties(environment);
    }

    @Bean
    @ConditionalOnMissingBean
    Pgas pgas(PgasProperties properties) {
        Settings settings = properties.settings();
        try {
            Pgas pgas = Startup.join(settings);
            System.getLogger("io.pgas.spring").log(Level.INFO, describe(settings, pgas));
            return pgas;
        } catch (PgasException failure) {
            throw properties.inOurTerms(failure);
        }
    }

    /** Not a bean, since it would be a candidate wherever the application injects a codec. */
    static ValueCodec valueCodec(PgasProperties properties, ConfigurableListableBeanFactory beans) {
        List<String> packages = new ArrayList<>(properties.allowedPackages());
        if (AutoConfigurationPackages.has(beans)) {
            packages.addAll(AutoConfigurationPackages.get(beans));
        }
        return new ValueCodec(new AllowedClasses(
                packages, Objects.requireNonNullElse(beans.getBeanClassLoader(), ValueCodec.class.getClassLoader())));
    }

    private static String describe(Settings settings, Pgas pgas) {
        if (!settings.service() && settings.size() == 1) {
            return "pgas runs embedded: no other instance shares its data, which ends with this one;"
                    + " set pgas.rank=client and pgas.cluster to use a service";
        }
        return "pgas is " + (settings.isClient() ? "a client" : "rank " + pgas.rank()) + " of the "
                + (settings.service() ? "service " : "job ") + settings.cluster() + ", whose size is " + pgas.size();
    }
}
