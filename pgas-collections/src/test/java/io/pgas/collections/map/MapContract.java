package io.pgas.collections.map;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.collect.testing.ConcurrentMapTestSuiteBuilder;
import com.google.common.collect.testing.TestStringMapGenerator;
import com.google.common.collect.testing.features.CollectionFeature;
import com.google.common.collect.testing.features.CollectionSize;
import com.google.common.collect.testing.features.MapFeature;
import io.pgas.LocalCluster;
import io.pgas.OutOfGlobalMemoryException;
import io.pgas.Pgas;
import io.pgas.PgasConfig.Transport;
import io.pgas.RouteKind;
import io.pgas.collections.BufferedAdder;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalMap;
import io.pgas.collections.GlobalQueue;
import io.pgas.collections.GuavaSuites;
import io.pgas.internal.route.Cluster;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.TestInstance;

/** What a map promises to rank 1, which reaches rank 0's partition by the route that a subclass picks. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class MapContract {
    private static final long HEAP_LIMIT = 96 << 20;
    private static final int MAX_BYTES = 16 << 20;

    private final RouteKind route;
    private final List<GlobalMap<?, ?>> opened = new ArrayList<>();
    private LocalCluster cluster;
    private Pgas peer;
    private Pgas caller;

    MapContract(RouteKind route) {
        this.route = route;
    }

    @BeforeAll
    void start() {
        Transport transport = route == RouteKind.AERON ? Transport.AERON : Transport.SHM;
        cluster = LocalCluster.start(2, config -> config.transport(transport).heapLimit(HEAP_LIMIT));
        peer = cluster.rank(0);
        caller = cluster.rank(1);
        assertEquals(route, caller.routeKind(0));
    }

    @AfterEach
    void destroyMaps() {
        opened.forEach(GlobalMap::destroy);
        opened.clear();
    }

    @AfterAll
    void stop() {
        cluster.close();
    }

    @TestFactory
    DynamicNode isAConcurrentMap() {
        return concurrentMapSuite("plain", () -> open(Codec.STRING, Codec.STRING));
    }

    DynamicNode concurrentMapSuite(String kind, Supplier<GlobalMap<String, String>> maps) {
        // A tester has at most two maps at once. Each has its own seed, which splits the samples its own way.
        Queue<GlobalMap<String, String>> spares =
                Stream.generate(maps).limit(7).collect(Collectors.toCollection(ArrayDeque::new));
        TestStringMapGenerator generator = new TestStringMapGenerator() {
            @Override
            protected Map<String, String> create(Map.Entry<String, String>[] entries) {
                GlobalMap<String, String> map = spares.remove();
                spares.add(map);
                map.clear();
                Stream.of(entries).forEach(entry -> map.put(entry.getKey(), entry.getValue()));
                return map;
            }
        };
        return GuavaSuites.asDynamic(ConcurrentMapTestSuiteBuilder.using(generator)
                .named(kind + " GlobalMap " + route)
                .withFeatures(
                        MapFeature.GENERAL_PURPOSE,
                        MapFeature.ALLOWS_ANY_NULL_QUERIES,
                        CollectionFeature.SUPPORTS_ITERATOR_REMOVE,
                        CollectionSize.ANY)
                .createTestSuite());
    }

    GlobalMap<String, String> open(UnaryOperator<GlobalMap.Builder<String, String>> options) {
        GlobalMap<String, String> map = options.apply(
                        GlobalMap.builder(caller, "built " + opened.size(), Codec.STRING, Codec.STRING))
                .open();
        opened.add(map);
        return map;
    }

    @Test
    void eachOperationOnAKeyTakesOneRoundTripOverAeronAndNoneWhereMapped() {
        GlobalMap<Long, Long> map = open(Codec.LONG, Codec.LONG);
        long key = remoteKeys(map, 1).getFirst();
        List<Runnable> operations = List.of(
                () -> assertNull(map.get(key)),
                () -> assertNull(map.putIfAbsent(key, 1L)),
                () -> assertEquals(1, map.putIfAbsent(key, 2L)),
                () -> assertEquals(1, map.put(key, 3L)),
                () -> assertEquals(3, map.get(key)),
                () -> assertEquals(3, map.replace(key, 4L)),
                () -> assertTrue(map.replace(key, 4L, 5L)),
                () -> assertEquals(15, map.addAndGet(key, 10)),
                () -> assertTrue(map.containsKey(key)),
                () -> assertFalse(map.remove(key, 5L)),
                () -> assertEquals(15, map.remove(key)),
                () -> map.set(key, 6L),
                () -> assertEquals(6, map.putAsync(key, 7L).join()),
                () -> assertEquals(7, map.getAsync(key).join()));
        for (Runnable operation : operations) {
            assertEquals(route == RouteKind.AERON ? 1 : 0, requestsDuring(operation));
        }
    }

    @Test
    void itGrowsFromNothingAndEachRankIteratesItsOwnPartWithoutMessages() {
        GlobalMap<Long, Long> map = open(Codec.LONG, Codec.LONG);
        Map<Long, Long> expected =
                LongStream.range(0, 50_000).boxed().collect(Collectors.toMap(key -> key, key -> -key));
        map.putAll(expected);
        assertEquals(expected.size(), map.mappingCount());
        assertEquals(expected, new HashMap<>(map));
        assertEquals(expected, map.getAll(LongStream.range(-5, 50_005).boxed().toList()));

        List<Map.Entry<Long, Long>> parts = new ArrayList<>();
        assertEquals(0, requestsDuring(() -> parts.addAll(map.localEntrySet())));
        assertTrue(parts.stream().allMatch(entry -> map.rankOf(entry.getKey()) == caller.rank()));
        assertEquals(25_000, parts.size(), 1_000);
        long remote = remoteKeys(map, 1).getFirst();
        assertFalse(map.localEntrySet().remove(Map.entry(remote, -remote)));
        parts.addAll(GlobalMap.open(peer, map.name(), Codec.LONG, Codec.LONG).localEntrySet());
        assertEquals(expected, parts.stream().collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)));

        map.clear();
        map.put(remote, 1L);
        assertEquals(Map.of(remote, 1L), new HashMap<>(map));
    }

    @Test
    void anIteratorGivesEachLastingKeyOnceWhileTheMapGrowsUnderIt() {
        GlobalMap<Long, Long> map = open(Codec.LONG, Codec.LONG);
        LongStream.range(0, 200).forEach(key -> map.put(key, key));
        Set<Long> seen = new HashSet<>();
        for (long key : map.keySet()) {
            assertTrue(seen.add(key), "twice: " + key);
            for (long extra = 1; key < 200 && extra <= 20; extra++) {
                map.put(key + 1000 * extra, 0L);
            }
        }
        assertTrue(seen.containsAll(LongStream.range(0, 200).boxed().toList()));
    }

    @Test
    void keysAndValuesRunFromEmptyToSixteenMebibytesAndMoreIsRefusedWithNothingChanged() {
        GlobalMap<byte[], byte[]> map = open(Codec.BYTES, Codec.BYTES);
        byte[] largest = new byte[MAX_BYTES];
        new Random(1).nextBytes(largest);
        while (map.rankOf(largest) != peer.rank()) {
            largest[0]++;
        }
        assertNull(map.put(largest, largest));
        assertArrayEquals(largest, map.values().iterator().next());
        assertTrue(map.remove(largest, largest));
        for (int length = 0; length < 40; length++) {
            assertNull(map.put(new byte[length], Arrays.copyOf(largest, length)));
        }
        for (int length = 0; length < 40; length++) {
            assertArrayEquals(Arrays.copyOf(largest, length), map.get(new byte[length]));
        }

        byte[] oversized = new byte[MAX_BYTES + 1];
        byte[] absent = {1};
        assertThrows(IllegalArgumentException.class, () -> map.put(absent, oversized));
        assertThrows(IllegalArgumentException.class, () -> map.putAsync(oversized, absent));
        assertThrows(IllegalArgumentException.class, () -> map.putAll(Map.of(absent, absent, oversized, absent)));
        assertNull(map.get(oversized));
        assertEquals(40, map.size());
    }

    @Test
    void lengthsAroundTheLimitsOfAShortHeaderAndOfAReadWithoutAGuardComeBack() {
        GlobalMap<byte[], byte[]> map = open(Codec.BYTES, Codec.BYTES);
        Random random = new Random(1);
        for (int keyLength : new int[] {0, 7, 9, 1023, 1024}) {
            for (int valueLength : new int[] {0, 4096, 4097, (1 << 20) - 1, 1 << 20}) {
                byte[] key = new byte[keyLength];
                byte[] value = new byte[valueLength];
                random.nextBytes(key);
                random.nextBytes(value);
                map.set(key, value);
                assertArrayEquals(value, map.get(key));
                assertArrayEquals(key, map.keySet().iterator().next());
                byte[] buffer = new byte[valueLength];
                assertEquals(valueLength, map.getInto(key, buffer));
                assertArrayEquals(value, buffer);
                assertTrue(map.remove(key, value));
            }
        }
    }

    @Test
    void aGetIntoABufferCopiesOnlyWhatFitsAndTellsTheLength() {
        GlobalMap<byte[], byte[]> map = open(Codec.BYTES, Codec.BYTES);
        byte[] key = {0, 0, 0};
        while (map.rankOf(key) != peer.rank()) {
            key[0]++;
        }
        map.set(key, new byte[] {1, 2, 3});
        byte[] buffer = {9, 9, 9, 9, 9};
        assertEquals(3, map.getInto(key, buffer, 3));
        assertEquals(3, map.getInto(key, buffer, 5));
        assertEquals(-1, map.getInto(new byte[0], buffer));
        assertEquals(-1, map.getInto(null, buffer));
        assertArrayEquals(new byte[] {9, 9, 9, 9, 9}, buffer);
        assertEquals(3, map.getInto(key, buffer, 1));
        assertArrayEquals(new byte[] {9, 1, 2, 3, 9}, buffer);
        assertThrows(IndexOutOfBoundsException.class, () -> map.getInto(key, buffer, 6));
        assertThrows(IndexOutOfBoundsException.class, () -> map.getInto(key, buffer, -1));
        assertEquals(3, map.getInto(key, key));
        assertArrayEquals(new byte[] {1, 2, 3}, key);
    }

    @Test
    void batchesOfAnyLengthKeepTheirKeysAndValuesTogether() {
        GlobalMap<Long, Long> map = open(Codec.LONG, Codec.LONG);
        for (int length : new int[] {0, 1, 31, 32, 33, 1000}) {
            map.putAll(
                    LongStream.range(0, length).boxed().collect(Collectors.toMap(key -> 2 * key, key -> key + length)));
            List<Long> asked =
                    new ArrayList<>(LongStream.range(0, 2L * length).boxed().toList()).reversed();
            asked.add(length, null);
            assertEquals(
                    LongStream.range(0, length)
                            .mapToObj(key -> Map.entry(2 * key, key + length))
                            .toList()
                            .reversed(),
                    List.copyOf(map.getAll(asked).entrySet()));
        }
    }

    @Test
    void anAdderKeepsNoArrayOfItsCaller() {
        GlobalMap<byte[], Long> map = open(Codec.BYTES, Codec.LONG);
        for (byte[] key : List.of(new byte[1], new byte[2000])) {
            try (BufferedAdder<byte[]> adder = map.bufferedAdder()) {
                for (key[0] = 0; key[0] < 100; key[0]++) {
                    adder.add(key, key[0]);
                }
            }
            for (key[0] = 0; key[0] < 100; key[0]++) {
                assertEquals(key[0], map.get(key));
            }
        }
    }

    @Test
    void atTheCapInsertsThrowWhileReadsAndRemovalsWorkAndMakeRoom() {
        GlobalMap<Long, byte[]> map = open(Codec.LONG, Codec.BYTES);
        List<Long> keys = remoteKeys(map, 20_000);
        byte[] value = new byte[200];
        // Segments take all but about a megabyte of the heap.
        try (var ballast = peer.attach(HEAP_LIMIT - reservedBytes(peer) - (1 << 20))) {
            assertTrue(ballast.byteSize() > 0);
            assertThrows(OutOfGlobalMemoryException.class, () -> keys.forEach(key -> map.put(key, value)));
            int stored = map.size();
            assertTrue(stored > 1000, "stored " + stored);
            assertNull(map.get(keys.get(stored)));
            CompletableFuture<byte[]> refused = map.putAsync(keys.get(stored), value);
            assertInstanceOf(
                    OutOfGlobalMemoryException.class,
                    assertThrows(CompletionException.class, refused::join).getCause());
            assertThrows(OutOfGlobalMemoryException.class, () -> map.putAll(Map.of(keys.get(stored), value)));

            GlobalMap<Long, byte[]> newcomer = GlobalMap.open(caller, map.name(), Codec.LONG, Codec.BYTES);
            keys.subList(0, stored).forEach(key -> assertArrayEquals(value, newcomer.remove(key)));
            assertNull(map.put(keys.getFirst(), new byte[500_000]));
        }
    }

    @Test
    void atTheCapEachRemovalMakesRoomForTheVeryNextStore() {
        GlobalMap<Long, Long> map = open(Codec.LONG, Codec.LONG);
        List<Long> keys = remoteKeys(map, 4000);
        try (var ballast = peer.attach(HEAP_LIMIT - reservedBytes(peer) - (96 << 10))) {
            assertTrue(ballast.byteSize() > 0);
            assertThrows(OutOfGlobalMemoryException.class, () -> keys.forEach(key -> map.put(key, 1L)));
            for (long key : keys.subList(0, 20)) {
                assertEquals(1, map.remove(key));
                assertNull(map.put(key, 2L));
                assertEquals(2, map.remove(key));
                assertNull(map.putIfAbsent(key, 3L));
                assertEquals(3, map.remove(key));
                assertEquals(4, map.addAndGet(key, 4));
            }
        }
    }

    @Test
    void asynchronousOperationsOnAKeyKeepTheirOrderAndCallbacksMayCallTheMap() {
        GlobalMap<Long, Long> map = open(Codec.LONG, Codec.LONG);
        long key = remoteKeys(map, 1).getFirst();
        map.put(key, -1L);
        List<CompletableFuture<Long>> previous = LongStream.range(0, 1000)
                .mapToObj(value -> map.putAsync(key, value))
                .toList();
        assertEquals(
                LongStream.range(-1, 999).boxed().toList(),
                previous.stream().map(CompletableFuture::join).toList());
        assertEquals(
                1998,
                map.getAsync(key).thenApply(value -> map.addAndGet(key, value)).join());
    }

    @Test
    void everyFutureOfAPipelineCompletesWhicheverAreJoinedWhileTheOwnerChurns() {
        GlobalMap<Long, Long> map = open(Codec.LONG, Codec.LONG);
        GlobalMap<Long, Long> owners = GlobalMap.open(peer, map.name(), Codec.LONG, Codec.LONG);
        List<Long> keys = remoteKeys(map, 200);
        List<Long> churned = keys.subList(100, 200);
        for (long round = 0; round < 100; round++) {
            List<CompletableFuture<Long>> previous = new ArrayList<>();
            for (long key : keys.subList(0, 100)) {
                previous.add(map.putAsync(key, round));
                previous.add(map.getAsync(key).thenApply(value -> value == 0 ? null : value - 1));
            }
            List<CompletableFuture<Long>> racing =
                    churned.stream().map(map::getAsync).toList();
            churned.forEach(round % 2 == 0 ? key -> owners.set(key, 7L) : owners::remove);
            racing.forEach(future -> assertTrue(future.join() == null || future.join() == 7));
            // Unlike a join, this does nothing for the futures that it waits for.
            CompletableFuture.allOf(previous.toArray(CompletableFuture[]::new)).join();
            for (CompletableFuture<Long> future : previous) {
                assertEquals(round == 0 ? null : round - 1, future.resultNow());
            }
        }
    }

    @Test
    void valuesComeBackWhateverByteTheyStartWith() {
        GlobalMap<Long, byte[]> map = open(Codec.LONG, Codec.BYTES);
        long key = remoteKeys(map, 1).getFirst();
        for (int first = 0; first < 256; first++) {
            for (int length = 0; length <= 2; length++) {
                byte[] value = new byte[length];
                Arrays.fill(value, (byte) first);
                map.set(key, value);
                assertArrayEquals(value, map.get(key));
            }
        }
    }

    @Test
    void bufferedAdditionsAreAllAppliedByTheFlush() {
        GlobalMap<String, Long> map = open(Codec.STRING, Codec.LONG);
        Map<String, Long> expected = new HashMap<>();
        Random random = new Random(1);
        BufferedAdder<String> adder = map.bufferedAdder();
        for (int round = 0; round < 60_000; round++) {
            String key = "key " + random.nextInt(20_000);
            adder.add(key, round - 100);
            expected.merge(key, round - 100L, Long::sum);
        }
        adder.close();
        assertEquals(expected, new HashMap<>(map));
        assertThrows(IllegalStateException.class, () -> adder.add("late", 1));
        assertThrows(UnsupportedOperationException.class, open(Codec.LONG, Codec.DOUBLE)::bufferedAdder);
    }

    @Test
    void aFunctionMayChangeTheValueThatItIsGiven() {
        GlobalMap<String, byte[]> map = open(Codec.STRING, Codec.BYTES);
        for (int round = 0; round < 3; round++) {
            map.merge("key", new byte[] {1}, (old, given) -> {
                old[0]++;
                return old;
            });
        }
        assertArrayEquals(new byte[] {3}, map.get("key"));
    }

    @Test
    void tenThousandVirtualThreadsCountExactly() {
        GlobalMap<Long, Long> map = open(Codec.LONG, Codec.LONG);
        try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            LongStream.range(0, 10_000).forEach(thread -> threads.execute(() -> map.addAndGet(thread % 10, 1)));
        }
        assertEquals(List.of(1000L), map.values().stream().distinct().toList());
    }

    @Test
    void openingWithAnotherKindOrCodecIsAnErrorNamingBoth() {
        String name = open(Codec.STRING, Codec.LONG).name();
        String codecs = assertThrows(
                        IllegalArgumentException.class, () -> GlobalMap.open(peer, name, Codec.STRING, Codec.BYTES))
                .getMessage();
        assertTrue(codecs.contains("[string, long]") && codecs.contains("[string, bytes]"), codecs);
        String kinds = assertThrows(IllegalArgumentException.class, () -> GlobalQueue.open(peer, name, Codec.LONG))
                .getMessage();
        assertTrue(kinds.contains("is a map, not a queue"), kinds);
        for (String unfit : List.of("", "x".repeat(256))) {
            assertThrows(IllegalArgumentException.class, () -> GlobalMap.open(peer, unfit, Codec.LONG, Codec.LONG));
        }
    }

    @Test
    void destroyingAmidWritersGivesTheMemoryBackFailsEveryHandleAndFreesTheName() throws InterruptedException {
        // The catalogs keep a slab for the next name.
        open(Codec.LONG, Codec.BYTES).destroy();
        long before = reservedBytes(peer) + reservedBytes(caller);
        GlobalMap<Long, byte[]> map = open(Codec.LONG, Codec.BYTES);
        GlobalMap<Long, byte[]> peers = GlobalMap.open(peer, map.name(), Codec.LONG, Codec.BYTES);
        CountDownLatch busy = new CountDownLatch(2);
        List<CompletableFuture<Void>> writers = Stream.of(map, peers)
                .map(handle -> CompletableFuture.runAsync(
                        () -> LongStream.range(0, Long.MAX_VALUE).forEach(round -> {
                            handle.set(round % 2000, new byte[1000]);
                            if (round == 2000) {
                                busy.countDown();
                            }
                        }),
                        Thread.ofPlatform()::start))
                .toList();
        busy.await();
        map.destroy();
        for (CompletableFuture<Void> writer : writers) {
            Throwable failure =
                    assertThrows(CompletionException.class, writer::join).getCause();
            assertTrue(assertInstanceOf(IllegalStateException.class, failure)
                    .getMessage()
                    .contains("destroyed"));
        }
        long kept = reservedBytes(peer) + reservedBytes(caller) - before;
        assertTrue(Math.abs(kept) <= 8 * 4096, kept + " bytes kept");

        GlobalMap<String, Long> successor = GlobalMap.open(peer, map.name(), Codec.STRING, Codec.LONG);
        opened.add(successor);
        successor.put("kept", 1L);
        peers.destroy();
        assertThrows(IllegalStateException.class, peers::size);
        assertEquals(Map.of("kept", 1L), successor);
    }

    @Test
    void malformedRequestsAreRefusedAndTheOwnerCarriesOn() {
        GlobalMap<Long, Long> map = open(Codec.LONG, Codec.LONG);
        Random random = new Random(1);
        for (int round = 0; round < 400; round++) {
            byte[] request = new byte[1 + random.nextInt(60)];
            random.nextBytes(request);
            int service = 16 + round % 2;
            if (request.length > 12) {
                // The operation's code. Any bytes are fit for some: the catalog's later ones, and the sweeper's first.
                request[12] = (byte) (service == 16 ? random.nextInt(5) : -1);
            }
            assertThrows(
                    IllegalArgumentException.class,
                    () -> ((Cluster) caller).route(0).call(service, ByteBuffer.wrap(request)));
        }
        assertEquals(1, map.addAndGet(remoteKeys(map, 1).getFirst(), 1));
    }

    private <K, V> GlobalMap<K, V> open(Codec<K> keys, Codec<V> values) {
        GlobalMap<K, V> map = GlobalMap.open(caller, "map " + opened.size(), keys, values);
        opened.add(map);
        return map;
    }

    private List<Long> remoteKeys(GlobalMap<Long, ?> map, int count) {
        return Stream.iterate(0L, key -> key + 1)
                .filter(key -> map.rankOf(key) == peer.rank())
                .limit(count)
                .toList();
    }

    private long requestsDuring(Runnable action) {
        long before = ((Cluster) caller).route(0).requestsSent();
        action.run();
        return ((Cluster) caller).route(0).requestsSent() - before;
    }

    static long reservedBytes(Pgas rank) {
        return ((Cluster) rank).route(rank.rank()).heap().reservedBytes();
    }
}
