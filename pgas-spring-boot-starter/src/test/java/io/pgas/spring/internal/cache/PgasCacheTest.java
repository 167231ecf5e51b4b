package io.pgas.spring.internal.cache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.Pgas;
import io.pgas.PgasConfig;
import io.pgas.collections.Codec;
import io.pgas.spring.Contexts;
import io.pgas.spring.internal.settings.PgasProperties;
import io.pgas.testing.Await;
import io.pgas.testing.Running;
import io.pgas.testing.Threads;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicIntegerArray;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.cache.Cache;
import org.springframework.core.env.AbstractEnvironment;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;

/** Two managers on one member stand for two instances: they share nothing but the maps. */
class PgasCacheTest {
    @AutoClose
    private final Pgas pgas = Pgas.join(PgasConfig.builder().heapLimit(32 << 20).build());

    private final PgasCache one = manager(Map.of()).getCache("c");
    private final PgasCache other = manager(Map.of()).getCache("c");

    @Test
    void instancesShareValuesAndNulls() {
        one.put("null", null);
        assertNull(other.get("null").get());
        assertNull(other.retrieve("null").join().get());
        assertNull(other.retrieve("absent").join());
        assertNull(one.putIfAbsent(1, "first"));
        assertEquals("first", other.putIfAbsent(1, "second").get());
        assertThrows(IllegalStateException.class, () -> other.get(1, Long.class));
        assertTrue(other.evictIfPresent(1));
        assertFalse(one.evictIfPresent(1));
        assertTrue(one.invalidate());
        assertNull(other.get("null"));
        assertFalse(other.invalidate());
    }

    @Test
    void eachKeyIsLoadedOnceAmongAllInstances() {
        AtomicIntegerArray loads = new AtomicIntegerArray(500);
        Threads.runAll(Thread.ofPlatform(), 6, thread -> {
            for (int index = 0; index < loads.length(); index++) {
                int key = index;
                assertEquals(1, (thread % 2 == 0 ? one : other).get(key, () -> loads.incrementAndGet(key)));
            }
        });
    }

    @Test
    void aValueLoadedBeforeAnEvictionOrAPutIsNotStoredAfterIt() {
        assertEquals("stale", one.get(1, () -> {
            assertNull(other.get(1));
            other.evict(1);
            return "stale";
        }));
        assertNull(other.get(1));
        one.get(2, () -> {
            other.put(2, "fresh");
            return "stale";
        });
        assertEquals("fresh", one.get(2, String.class));
    }

    @Test
    void aLoaderThatFailsOrRecursesLeavesNothingBehind() {
        IOException failure = new IOException();
        assertThatThrownBy(() -> one.get(1, () -> {
                    throw failure;
                }))
                .isInstanceOf(Cache.ValueRetrievalException.class)
                .cause()
                .isSameAs(failure);
        assertThatThrownBy(() -> one.retrieve(1, () -> CompletableFuture.failedFuture(failure))
                        .join())
                .cause()
                .isSameAs(failure);
        assertThatThrownBy(() -> one.get(1, () -> one.get(1, () -> "inner")))
                .cause()
                .hasMessageContaining("itself");
        assertTrue(one.getNativeCache().isEmpty());
    }

    @Test
    @Tag("slow")
    void aDeadLoaderIsReplacedAndALiveOneIsWaitedFor() throws Exception {
        CompletableFuture<String> slow = new CompletableFuture<>();
        CompletableFuture<String> first = one.retrieve("live", () -> slow);
        Await.until(() -> !one.getNativeCache().isEmpty(), () -> "the load has begun");
        Running<String> waiter = Running.start(() -> other.get("live", () -> "second"));
        for (String dead : List.of("dead", "dead too")) {
            one.getNativeCache().set(CacheKeys.of(dead), EntryFormat.newLease());
            assertEquals("mine", other.get(dead, () -> "mine"));
        }
        slow.complete("first");
        assertEquals(List.of("first", "first"), List.of(first.join(), waiter.result()));
    }

    @Test
    void anEntryThatCannotBeReadIsAMiss() {
        PgasCache older = new PgasCacheManager(pgas, properties(Map.of()), _ -> Codec.STRING, List.of()).getCache("c");
        older.put(1, "in another codec");
        assertNull(one.get(1));
        assertEquals("loaded", one.get(1, () -> "loaded"));
        assertEquals("loaded", other.get(1, String.class));
    }

    @Test
    void entriesExpireHoweverTheyWereStored() {
        PgasCacheManager manager = manager(Map.of(
                "pgas.cache.defaults.expire-after-write", "50ms",
                "pgas.cache.caches.idle.expire-after-write", "never",
                "pgas.cache.caches.idle.expire-after-access", "50ms",
                "pgas.cache.caches.kept.expire-after-write", "never"));
        for (String name : List.of("kept", "brief", "idle")) {
            manager.getCache(name).put(1, "put");
            manager.getCache(name).get(2, () -> "loaded");
        }
        for (String name : List.of("brief", "idle")) {
            Await.until(() -> manager.getCache(name).getNativeCache().isEmpty(), () -> name + " is empty");
        }
        assertEquals(2, manager.getCache("kept").getNativeCache().size());
    }

    @Test
    void byDefaultOneCacheCannotStarveTheRest() {
        PgasCache small = manager(Map.of()).getCache("small");
        byte[] value = new byte[50_000];
        for (int key = 0; key < 1000; key++) {
            one.put(key, value);
        }
        assertThat(one.getNativeCache().size()).isBetween(20, 42);
        small.put(1, value);
        assertThat(small.get(1)).isNotNull();
    }

    @Test
    void aValueThatIsTooLargeIsNotCachedAndLeavesNoOlderOne() {
        byte[] large = new byte[3 << 20];
        one.put(1, "older");
        one.put(1, large);
        assertEquals(large.length, one.get(2, () -> large).length);
        assertTrue(one.getNativeCache().isEmpty());
    }

    private PgasCacheManager manager(Map<String, Object> properties) {
        return new PgasCacheManager(pgas, properties(properties), _ -> Contexts.codec(), List.of());
    }

    private static PgasProperties properties(Map<String, Object> given) {
        ConfigurableEnvironment environment = new AbstractEnvironment() {};
        environment.getPropertySources().addLast(new MapPropertySource("the test", given));
        return new PgasProperties(environment);
    }
}
