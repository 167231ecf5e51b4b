package io.pgas.collections.map;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.LocalCluster;
import io.pgas.Pgas;
import io.pgas.PgasConfig.Transport;
import io.pgas.RouteKind;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalMap;
import io.pgas.collections.internal.map.MapKind;
import io.pgas.collections.internal.names.Catalog;
import io.pgas.collections.internal.names.Counts;
import io.pgas.collections.internal.names.Registration;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.pool.Pools;
import io.pgas.internal.route.Cluster;
import io.pgas.testing.Await;
import io.pgas.testing.ManualClocks;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.LongConsumer;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** What expiry and eviction promise to rank 1, which reaches rank 0's partition by the route that a subclass picks. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class CacheContract {
    private static final String NAME = "cache";
    private static final Duration MINUTE = Duration.ofMinutes(1);
    private static final long MILLIS = MINUTE.toMillis();

    /** What an entry of two longs counts. */
    private static final int ENTRY_BYTES = 64;

    /** Enough to lie in both partitions. */
    private static final int KEYS = 40;

    private final RouteKind route;
    private final ManualClocks clocks = new ManualClocks();
    private LocalCluster cluster;

    CacheContract(RouteKind route) {
        this.route = route;
    }

    @BeforeAll
    void start() {
        Transport transport = route == RouteKind.AERON ? Transport.AERON : Transport.SHM;
        cluster = LocalCluster.start(2, config -> config.transport(transport).heapLimit(128 << 20));
        assertEquals(route, cluster.rank(1).routeKind(0));
        clocks.attachTo(cluster);
    }

    @AfterEach
    void destroyMap() {
        plain().destroy();
    }

    @AfterAll
    void stop() {
        cluster.close();
    }

    @Test
    void anExpiredEntryIsAbsentToEveryOperationAtOnce() {
        GlobalMap<Long, Long> map = builder().expireAfterWrite(MINUTE).open();
        List<LongConsumer> onKeys = List.of(
                key -> assertNull(map.get(key)),
                key -> assertNull(map.getAsync(key).join()),
                key -> assertEquals(-1, map.getInto(key, new byte[8])),
                key -> assertEquals(Map.of(), map.getAll(List.of(key))),
                key -> assertFalse(map.containsKey(key)),
                key -> assertNull(map.put(key, 1L)),
                key -> assertNull(map.putIfAbsent(key, 1L)),
                key -> assertNull(map.putIfAbsent(key, 1L, MINUTE)),
                key -> assertNull(map.replace(key, 1L)),
                key -> assertFalse(map.replace(key, key, 1L)),
                key -> assertFalse(map.replace(key, key, 1L, MINUTE)),
                key -> assertNull(map.remove(key)),
                key -> assertFalse(map.remove(key, key)),
                key -> assertEquals(1, map.addAndGet(key, 1)),
                key -> assertEquals(-1, map.merge(key, -1L, Long::sum)),
                key -> assertNull(map.computeIfPresent(key, (_, value) -> value)),
                _ -> assertEquals(0, map.size()),
                _ -> assertTrue(map.isEmpty()),
                key -> assertFalse(map.containsValue(key)),
                _ -> assertFalse(map.entrySet().iterator().hasNext()));
        for (LongConsumer operation : onKeys) {
            forKeys(key -> map.set(key, key));
            clocks.advance(MILLIS);
            assertEquals(KEYS, map.size());
            forKeys(key -> assertEquals(key, map.get(key)));
            clocks.advance(1);
            forKeys(operation);
        }
    }

    @Test
    void readsKeepAnEntryAliveUpToItsLifetimeAfterTheWrite() {
        GlobalMap<Long, Long> map = builder()
                .expireAfterAccess(MINUTE)
                .expireAfterWrite(MINUTE.multipliedBy(5))
                .open();
        forKeys(key -> map.set(key, key));
        for (int minute = 0; minute < 5; minute++) {
            clocks.advance(MILLIS);
            boolean isFirst = minute == 0;
            // Asking whether a key is there is no read of it.
            forKeys(key ->
                    assertEquals(key % 2 == 0 || isFirst, key % 2 == 0 ? map.get(key) != null : map.containsKey(key)));
            assertEquals(isFirst ? KEYS : KEYS / 2, map.size());
        }
        clocks.advance(1);
        assertEquals(Map.of(), map);
    }

    @Test
    void anIdleEntryOutlastsItsLifetimeByAnEighthAtMost() {
        GlobalMap<Long, Long> map = builder().expireAfterAccess(MINUTE).open();
        forKeys(key -> map.set(key, key));
        for (long gap = 1; gap < MILLIS; gap *= 3) {
            clocks.advance(gap);
            forKeys(key -> assertEquals(key, map.get(key)));
            clocks.advance(MILLIS);
            forKeys(key -> assertEquals(key, map.putIfAbsent(key, -1L)));
        }
        clocks.advance(MILLIS + MILLIS / 8 + 1);
        forKeys(key -> assertNull(map.get(key)));
    }

    @Test
    void anEntrysOwnLifetimeWinsOverTheMaps() {
        GlobalMap<Long, Long> map = builder().expireAfterAccess(MINUTE).open();
        map.set(1L, 1L, Duration.ofSeconds(1));
        assertNull(map.putIfAbsent(2L, 2L, MINUTE.multipliedBy(2)));
        assertEquals(2, map.putIfAbsent(2L, 0L, MINUTE.multipliedBy(9)));
        map.set(3L, 0L);
        assertFalse(map.replace(3L, 1L, 3L, MINUTE.multipliedBy(9)));
        assertTrue(map.replace(3L, 0L, 3L, MINUTE.multipliedBy(3)));
        map.set(4L, 4L, Duration.ofSeconds(Long.MAX_VALUE));
        assertEquals(1, map.get(1L));
        clocks.advance(1001);
        assertEquals(Set.of(2L, 3L, 4L), map.keySet());
        clocks.advance(2 * MILLIS);
        assertEquals(Set.of(3L, 4L), map.keySet());
        clocks.advance(MILLIS);
        assertEquals(Map.of(4L, 4L), map);
    }

    @Test
    void writesThatBuildOnTheValueKeepItsOwnDeadlineAndOthersDropIt() {
        GlobalMap<Long, Long> map = plain();
        forKeys(key -> map.set(key, 0L, MINUTE));
        clocks.advance(MILLIS);
        map.addAndGet(0L, 1);
        map.merge(1L, 1L, Long::sum);
        assertTrue(map.replace(2L, 0L, 1L));
        map.put(3L, 1L);
        map.replace(4L, 1L);
        assertEquals(KEYS, map.size());
        clocks.advance(1);
        assertEquals(Map.of(3L, 1L, 4L, 1L), Map.copyOf(map));
        assertEquals(2, map.size());
    }

    @Test
    void theLongestValueCanBeExpectedWithALifetime() {
        GlobalMap<Long, byte[]> map = GlobalMap.open(cluster.rank(1), "long", Codec.LONG, Codec.BYTES);
        long key =
                LongStream.range(0, 99).filter(it -> map.rankOf(it) == 0).min().orElseThrow();
        byte[] longest = new byte[16 << 20];
        map.set(key, longest, MINUTE);
        assertTrue(map.replace(key, longest, new byte[] {1}, MINUTE));
        assertArrayEquals(new byte[] {1}, map.get(key));
        map.destroy();
    }

    @Test
    void memoryComesBackWithNobodyReading() {
        GlobalMap<Long, Long> map = builder().expireAfterWrite(MINUTE).open();
        Map<Long, Long> entries = new HashMap<>();
        LongStream.range(0, 30_000).forEach(key -> entries.put(key, key));
        map.putAll(entries);
        map.set(-1L, 1L, Duration.ofDays(1));
        long full = reservedBytes();
        clocks.advance(MILLIS + 1);
        awaitUpkeep(() -> counts().entries() == 1 && reservedBytes() < full / 2);
        assertEquals(30_000, counts().expirations());
    }

    @Test
    void theLastToOpenSetsThePolicyForAllHandlesAndForEntriesThatAreThere() {
        GlobalMap<Long, Long> first = plain();
        forKeys(key -> first.set(key, key));
        builder().expireAfterWrite(Duration.ofDays(1)).open();
        assertEquals(KEYS, first.size());
        builder().expireAfterWrite(MINUTE).open();
        assertEquals(KEYS, plain().size());
        first.set(-1L, 1L);
        clocks.advance(MILLIS + 1);
        assertEquals(Map.of(), Map.copyOf(first));

        builder().open();
        first.set(-1L, 1L);
        clocks.advance(Duration.ofDays(2).toMillis());
        assertEquals(Map.of(-1L, 1L), first);
    }

    @Test
    void aBoundThatIsAddedOrLoweredIsReachedWithNobodyWriting() {
        GlobalMap<Long, Long> map = plain();
        LongStream.range(0, 2000).forEach(key -> map.set(key, key));
        builder().maximumBytes(1000 * ENTRY_BYTES).open();
        awaitUpkeep(() -> counts().entries() <= 1000);
        builder().maximumBytes(100 * ENTRY_BYTES).open();
        awaitUpkeep(() -> counts().entries() == 100);
        map.forEach((key, value) -> assertEquals(key, value));
    }

    @Test
    void theBoundHoldsUnderConcurrentWritersAndEachPutStoresItsEntry() {
        GlobalMap<Long, Long> map = builder().maximumBytes(200 * ENTRY_BYTES).open();
        for (long key = 0; key < 1000; key++) {
            map.set(key, key);
            assertTrue(map.containsKey(key));
        }
        assertEquals(new Counts(200, 0, 0, 800, 0), counts());
        CompletableFuture.allOf(LongStream.range(0, 4)
                        .mapToObj(writer -> CompletableFuture.runAsync(
                                () -> LongStream.range(0, 1500).forEach(key -> map.addAndGet(key * writer, 1)),
                                task -> Thread.ofPlatform().start(task)))
                        .toArray(CompletableFuture<?>[]::new))
                .join();
        assertEquals(200, map.size());
        assertEquals(200, Map.copyOf(map).size());
    }

    @Test
    void aScanLeavesNineTenthsOfTheEntriesThatAreInUse() {
        GlobalMap<Long, Long> map = builder().maximumBytes(600 * ENTRY_BYTES).open();
        for (long use = 0; use < 1200; use++) {
            map.computeIfAbsent(use % 300, key -> key);
        }
        LongStream.range(1000, 5000).forEach(key -> map.set(key, key));
        // Now and then a sample has only entries that are in use. Evicting by age or at random would keep next to none.
        long kept = LongStream.range(0, 300).filter(map::containsKey).count();
        assertTrue(kept >= 270, () -> kept + " of 300 are left");
    }

    @Test
    void valuesThatGrowMakeRoomAndOneThatCannotFitIsRefused() {
        GlobalMap<Long, byte[]> map = GlobalMap.builder(cluster.rank(1), "sizes", Codec.LONG, Codec.BYTES)
                .maximumBytes(64 << 10)
                .open();
        for (int length = 1; length < 30_000; length *= 3) {
            byte[] value = new byte[length];
            forKeys(key -> map.set(key, value));
            assertNotNull(map.get(KEYS - 1L));
            assertTrue(map.values().stream().mapToInt(it -> it.length + 48).sum() <= 64 << 10);
        }
        Set<Long> before = Set.copyOf(map.keySet());
        forKeys(key -> assertRefused("raise maximumBytes", () -> map.set(key, new byte[33 << 10])));
        assertEquals(before, map.keySet());
        map.destroy();
    }

    @Test
    void readsAreCountedByHandlesOfEitherKind() {
        GlobalMap<Long, Long> map = builder().expireAfterWrite(MINUTE).open();
        map.set(1L, 1L);
        forKeys(map::get);
        plain().getAll(List.of(1L, 2L));
        Await.until(() -> counts().equals(new Counts(1, 2, KEYS, 0, 0)), () -> "the reads are counted: " + counts());
    }

    @Test
    void theManualsExampleRuns() {
        Pgas pgas = cluster.rank(1);
        GlobalMap<String, String> pages = GlobalMap.builder(pgas, "pages", Codec.STRING, Codec.STRING)
                .expireAfterAccess(Duration.ofMinutes(30))
                .maximumBytes(64 << 20)
                .open();
        String page = pages.computeIfAbsent("/index.html", path -> render(path));
        pages.set("/news.html", render("/news.html"), Duration.ofSeconds(10));

        clocks.advance(MILLIS);
        assertEquals(Map.of("/index.html", page), pages);
        pages.destroy();
    }

    private static String render(String path) {
        return "<title>" + path + "</title>";
    }

    @Test
    void unfitOptionsAreRefused() {
        assertRefused("must be positive", () -> builder().expireAfterWrite(Duration.ZERO));
        assertRefused("must be positive", () -> builder().expireAfterAccess(MINUTE.negated()));
        assertRefused("must be positive", () -> builder().maximumBytes(0));
        assertRefused("2 partitions", () -> builder().maximumBytes(100).open());
        assertRefused("must be positive", () -> plain().set(1L, 1L, Duration.ZERO));
        assertEquals(Map.of(), plain());
    }

    private static void assertRefused(String cause, Runnable call) {
        String message = assertThrows(IllegalArgumentException.class, call::run).getMessage();
        assertTrue(message.contains(cause), message);
    }

    private static void forKeys(LongConsumer action) {
        LongStream.range(0, KEYS).forEach(action);
    }

    /** The upkeep rests by the same clocks. */
    private void awaitUpkeep(BooleanSupplier condition) {
        Await.until(
                () -> {
                    clocks.advance(20);
                    return condition.getAsBoolean();
                },
                () -> "the upkeep is done: " + counts() + " in " + reservedBytes());
    }

    private GlobalMap.Builder<Long, Long> builder() {
        return GlobalMap.builder(cluster.rank(1), NAME, Codec.LONG, Codec.LONG);
    }

    private GlobalMap<Long, Long> plain() {
        return GlobalMap.open(cluster.rank(1), NAME, Codec.LONG, Codec.LONG);
    }

    private Counts counts() {
        return parts().stream()
                .map(part -> MapKind.INSTANCE.counts(part.pool, part.heap, part.registration.descriptor()))
                .reduce(Counts.NONE, Counts::plus);
    }

    private long reservedBytes() {
        return parts().stream()
                .mapToLong(part -> part.pool.usage().reservedBytes())
                .sum();
    }

    private record Part(Heap heap, Registration registration, Pool pool) {}

    private List<Part> parts() {
        return List.of(part(0), part(1));
    }

    private Part part(int rank) {
        Heap heap = ((Cluster) cluster.rank(rank)).route(rank).heap();
        Registration found = new Catalog(Pools.of(heap))
                .list().stream()
                        .filter(it -> it.descriptor().name().equals(NAME))
                        .findFirst()
                        .orElseThrow();
        return new Part(heap, found, Pools.of(heap).open(found.token(), MapKind.INSTANCE.poolKind()));
    }
}
