package io.pgas.spring;

import io.pgas.Pgas;
import io.pgas.PgasException;
import io.pgas.collections.Codec;
import io.pgas.spring.internal.cache.PgasCacheManager;
import io.pgas.spring.internal.settings.PgasProperties;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.cache.CacheManager;
import org.springframework.cache.interceptor.CacheAspectSupport;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotatedTypeMetadata;

/**
 * Gives a {@link CacheManager} to an application with {@code @EnableCaching}, unless it has one, has set {@code spring.cache.type}, or
 * has set {@code pgas.cache.enabled} to false.
 */
@AutoConfiguration(
        after = PgasAutoConfiguration.class,
        beforeName = "org.springframework.boot.cache.autoconfigure.CacheAutoConfiguration")
@ConditionalOnBean({Pgas.class, PgasProperties.class, CacheAspectSupport.class})
@ConditionalOnMissingBean(value = CacheManager.class, name = "cacheResolver")
@Conditional(PgasCacheAutoConfiguration.Wanted.class)
public final class PgasCacheAutoConfiguration {
    PgasCacheAutoConfiguration() {}

    @Bean
    PgasCacheManager cacheManager(
            Pgas pgas,
            PgasProperties properties,
            ObjectProvider<CacheCodec> chosen,
            ConfigurableListableBeanFactory beans,
            Environment environment) {
        Map<String, Codec<?>> codecs = new HashMap<>();
        for (CacheCodec choice : chosen) {
            if (codecs.put(choice.cache(), choice.codec()) != null) {
                throw new PgasException("two CacheCodec beans name the cache " + choice.cache() + "; remove one");
            }
        }
        Codec<?> usual = PgasAutoConfiguration.valueCodec(properties, beans);
        List<String> names = Binder.get(environment)
                .bind("spring.cache.cache-names", Bindable.listOf(String.class))
                .orElseGet(List::of);
        return new PgasCacheManager(pgas, properties, cache -> codecs.getOrDefault(cache, usual), names);
    }

    static final class Wanted implements Condition {
        @Override
        public boolean matches(ConditionContext context, AnnotatedTypeMetadata annotated) {
            Environment environment = context.getEnvironment();
            return environment.getProperty("spring.cache.type", "").isBlank()
                    && PgasProperties.isEnabled(environment, PgasProperties.CACHE_ENABLED);
        }
    }
}
