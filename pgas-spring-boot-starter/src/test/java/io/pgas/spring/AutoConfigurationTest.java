package io.pgas.spring;

import static io.pgas.spring.Contexts.application;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.pgas.Pgas;
import io.pgas.collections.GlobalCounter;
import io.pgas.jackson.JacksonCodecs;
import io.pgas.micrometer.PgasMeters;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.logging.Logger;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.support.NoOpCacheManager;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.session.MapSessionRepository;
import org.springframework.session.Session;
import org.springframework.session.SessionRepository;
import org.springframework.session.web.http.SessionRepositoryFilter;

class AutoConfigurationTest {
    record Product(String name, int size) {}

    static class Catalogue {
        private final AtomicInteger calls = new AtomicInteger();

        int calls() {
            return calls.get();
        }

        @Cacheable("products")
        public Optional<Product> find(String name, int size) {
            calls.incrementAndGet();
            return size < 0 ? Optional.empty() : Optional.of(new Product(name, size));
        }

        @Cacheable("later")
        public CompletableFuture<Product> findLater(int size) {
            calls.incrementAndGet();
            return CompletableFuture.completedFuture(size < 0 ? null : new Product("late", size));
        }

        @Cacheable(cacheNames = "once", sync = true)
        public CompletableFuture<Product> findOnce(int size) {
            calls.incrementAndGet();
            return CompletableFuture.completedFuture(size < 0 ? null : new Product("once", size));
        }

        @CacheEvict(cacheNames = "products", allEntries = true)
        public void reload() {}
    }

    @Configuration(proxyBeanMethods = false)
    static class CountsAtShutdown {
        @Bean
        DisposableBean lastWords(Pgas pgas, AtomicLong result) {
            return () -> result.set(GlobalCounter.open(pgas, "shutdowns").incrementAndGet());
        }
    }

    @Test
    void withNoSettingsEachContextIsAClusterOfItsOwnAndSaysSoOnce() {
        List<String> lines = new ArrayList<>();
        Logger log = Logger.getLogger("io.pgas.spring");
        log.setFilter(line -> lines.add(line.getMessage()));
        application().run(first -> {
            log.setFilter(null);
            assertThat(lines).singleElement().asString().startsWith("pgas runs embedded");
            first.getBean(CacheManager.class).getCache("c").put("key", "first");
            application()
                    .run(second -> assertNull(
                            second.getBean(CacheManager.class).getCache("c").get("key")));
            assertEquals(
                    "first", first.getBean(CacheManager.class).getCache("c").get("key", String.class));
        });
    }

    @Test
    void itClosesAfterTheBeansThatUseIt() {
        AtomicLong result = new AtomicLong();
        AtomicReference<Pgas> pgas = new AtomicReference<>();
        application()
                .withBean(AtomicLong.class, () -> result)
                .withUserConfiguration(CountsAtShutdown.class)
                .run(context -> pgas.set(context.getBean(Pgas.class)));
        assertEquals(1, result.get());
        assertThrows(IllegalStateException.class, () -> GlobalCounter.open(pgas.get(), "shutdowns"));
    }

    @Test
    void theAnnotationsCacheRecordsNullsAndFutures() {
        application().withBean(Catalogue.class).run(context -> {
            Catalogue catalogue = context.getBean(Catalogue.class);
            for (int round = 0; round < 2; round++) {
                assertEquals(Optional.of(new Product("hat", 7)), catalogue.find("hat", 7));
                assertEquals(Optional.empty(), catalogue.find("hat", -1));
                assertEquals(new Product("late", 1), catalogue.findLater(1).join());
                assertNull(catalogue.findLater(-1).join());
                assertEquals(new Product("once", 1), catalogue.findOnce(1).join());
                assertNull(catalogue.findOnce(-1).join());
                assertEquals(6, catalogue.calls());
            }
            catalogue.reload();
            catalogue.find("hat", 7);
            assertEquals(7, catalogue.calls());
        });
    }

    @Test
    void aCacheMayHaveItsOwnCodec() {
        application()
                .withBean(CacheCodec.class, () -> new CacheCodec("json", JacksonCodecs.of("product", Product.class)))
                .run(context -> {
                    Cache cache = context.getBean(CacheManager.class).getCache("json");
                    cache.put(1, new Product("hat", 7));
                    assertEquals(new Product("hat", 7), cache.get(1, Product.class));
                    assertThrows(IllegalArgumentException.class, () -> cache.put(2, "no product"));
                });
    }

    @Test
    void listedCachesAreTheOnlyOnes() {
        application("spring.cache.cache-names=a,b").run(context -> {
            assertEquals(List.of("a", "b"), context.getBean(CacheManager.class).getCacheNames());
            assertNull(context.getBean(CacheManager.class).getCache("c"));
        });
        application("spring.cache.cache-names=products", "pgas.cache.caches.prodcts.maximum-bytes=1GB")
                .run(context -> assertThat(context).getFailure().hasMessageContaining("pgas.cache.caches.prodcts"));
    }

    @Test
    void sessionsTakeSpringsTimeouts() {
        application("server.servlet.session.timeout=90").run(context -> {
            assertThat(context).hasSingleBean(SessionRepositoryFilter.class);
            assertEquals(
                    Duration.ofSeconds(90),
                    context.getBean(SessionRepository.class).createSession().getMaxInactiveInterval());
        });
        application("server.servlet.session.timeout=90", "spring.session.timeout=2h")
                .run(context -> assertEquals(
                        Duration.ofHours(2),
                        context.getBean(SessionRepository.class).createSession().getMaxInactiveInterval()));
    }

    @Test
    void healthFollowsTheClusterAndMetersCoverLateCaches() {
        application().run(context -> {
            MeterRegistry registry = new SimpleMeterRegistry();
            context.getBeansOfType(MeterBinder.class).values().forEach(binder -> binder.bindTo(registry));
            Cache cache = context.getBean(CacheManager.class).getCache("late");
            cache.get(1);
            cache.put(1, 1);
            cache.get(1);
            cache.get(1);
            assertEquals(
                    2,
                    registry.get("cache.gets")
                            .tags("cache", "late", "result", "hit")
                            .functionCounter()
                            .count());
            assertEquals(
                    1,
                    registry.get("cache.gets")
                            .tags("cache", "late", "result", "miss")
                            .functionCounter()
                            .count());
            assertThat(registry.get("pgas.heap.reserved").gauge().value()).isPositive();

            HealthIndicator indicator = context.getBean(HealthIndicator.class);
            assertEquals(Status.UP, indicator.health().getStatus());
            context.getBean(Pgas.class).close();
            assertEquals(Status.DOWN, indicator.health().getStatus());
        });
    }

    @Test
    void eachPartYieldsToTheApplicationsOwn() {
        Pgas pgas = Contexts.embedded();
        HealthIndicator health = () -> Health.unknown().build();
        application()
                .withBean("own", Pgas.class, () -> pgas)
                .withBean("ownCaches", CacheManager.class, NoOpCacheManager::new)
                .withBean(MapSessionRepository.class, () -> new MapSessionRepository(new HashMap<>()))
                .withBean("pgasHealthIndicator", HealthIndicator.class, () -> health)
                .withBean("ownMeters", PgasMeters.class, () -> new PgasMeters(pgas))
                .run(context -> {
                    assertSame(pgas, context.getBean(Pgas.class));
                    assertSame(health, context.getBean(HealthIndicator.class));
                    assertThat(context).getBeanNames(CacheManager.class).containsExactly("ownCaches");
                    assertThat(context).hasSingleBean(SessionRepository.class).hasSingleBean(PgasMeters.class);
                });
    }

    @Test
    void eachPartIsLeftOutWithoutItsLibraryOrWhenTurnedOff() {
        application()
                .withClassLoader(new FilteredClassLoader(Session.class, HealthIndicator.class, MeterBinder.class))
                .run(context -> assertThat(context)
                        .hasSingleBean(Pgas.class)
                        .doesNotHaveBean(SessionRepository.class)
                        .doesNotHaveBean(HealthIndicator.class)
                        .doesNotHaveBean(MeterBinder.class));
        application("pgas.session.enabled=false", "management.health.pgas.enabled=false")
                .run(context -> assertThat(context)
                        .hasNotFailed()
                        .doesNotHaveBean(SessionRepository.class)
                        .doesNotHaveBean(HealthIndicator.class));
        for (String off : List.of("pgas.cache.enabled=false", "spring.cache.type=none")) {
            application(off).run(context -> assertThat(context).getFailure().hasMessageContaining("CacheManager"));
        }
    }
}
