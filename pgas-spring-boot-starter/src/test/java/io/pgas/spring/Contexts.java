package io.pgas.spring;

import io.pgas.Pgas;
import io.pgas.PgasConfig;
import io.pgas.spring.internal.value.AllowedClasses;
import io.pgas.spring.internal.value.ValueCodec;
import java.util.List;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.boot.autoconfigure.AutoConfigurationPackages;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.WebApplicationContextRunner;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.StandardEnvironment;

/** Applications for tests, whose package is this one. */
public final class Contexts {
    @Configuration(proxyBeanMethods = false)
    @EnableCaching
    static class Caching {}

    private Contexts() {}

    public static WebApplicationContextRunner application(String... properties) {
        return new WebApplicationContextRunner()
                .withInitializer(context -> {
                    // The build's own pgas.test.* are no properties of the starter.
                    context.getEnvironment()
                            .getPropertySources()
                            .remove(StandardEnvironment.SYSTEM_PROPERTIES_PROPERTY_SOURCE_NAME);
                    AutoConfigurationPackages.register(
                            (BeanDefinitionRegistry) context.getBeanFactory(), "io.pgas.spring");
                })
                .withPropertyValues(properties)
                .withUserConfiguration(Caching.class)
                .withConfiguration(AutoConfigurations.of(
                        PgasAutoConfiguration.class,
                        PgasCacheAutoConfiguration.class,
                        PgasSessionAutoConfiguration.class,
                        PgasHealthAutoConfiguration.class,
                        PgasMetricsAutoConfiguration.class));
    }

    public static Pgas embedded() {
        return Pgas.join(PgasConfig.builder().build());
    }

    public static ValueCodec codec(String... packages) {
        return new ValueCodec(new AllowedClasses(List.of(packages), Contexts.class.getClassLoader()));
    }
}
