package io.pgas.collections.service;

import static io.pgas.collections.MapChange.Type.EVICTED;
import static io.pgas.collections.MapChange.Type.EXPIRED;
import static io.pgas.collections.MapChange.Type.PUT;
import static io.pgas.collections.MapChange.Type.REMOVED;
import static io.pgas.collections.service.InProcessService.kill;
import static io.pgas.collections.service.InProcessService.onceBack;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.Pgas;
import io.pgas.RankUnavailableException;
import io.pgas.RouteKind;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalMap;
import io.pgas.collections.MapChange;
import io.pgas.testing.Await;
import io.pgas.testing.Threads;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(names = {"MAPPED", "AERON"})
class ChangeFeedTest {
    @AutoClose
    private final InProcessService service;

    private final Pgas first;
    private final Pgas second;
    private final Pgas client;
    private final Queue<MapChange<Long, Long>> changes = new ConcurrentLinkedQueue<>();
    private final AtomicLong missed = new AtomicLong();

    ChangeFeedTest(RouteKind route) {
        service = new InProcessService(2, route);
        first = service.rank(0, config -> config.heapLimit(8 << 20));
        second = service.rank(1);
        client = service.client();
    }

    private static GlobalMap.Builder<Long, Long> builder(Pgas member) {
        return GlobalMap.builder(member, InProcessService.nameRegisteredOn(0, 2), Codec.LONG, Codec.LONG)
                .changeFeed();
    }

    private GlobalMap<Long, Long> subscribed(GlobalMap.Builder<Long, Long> builder) {
        GlobalMap<Long, Long> map = builder.open();
        map.subscribe(changes::add, missed::addAndGet);
        return map;
    }

    private void expect(MapChange.Type type, long key, long value) {
        Await.until(() -> !changes.isEmpty(), () -> "a change of " + key);
        assertEquals(new MapChange<>(type, key, value), changes.remove());
    }

    private static long keyOn(int rank, GlobalMap<Long, ?> map) {
        return LongStream.iterate(0, key -> key + 1)
                .filter(key -> map.rankOf(key) == rank)
                .findFirst()
                .orElseThrow();
    }

    @Test
    void eachChangeIsOneEventAndAFailedConditionIsNone() {
        builder(first).open().put(1L, 9L);
        subscribed(builder(client));
        var map = GlobalMap.open(second, InProcessService.nameRegisteredOn(0, 2), Codec.LONG, Codec.LONG);
        map.putIfAbsent(1L, 8L);
        map.replace(1L, 8L, 7L);
        map.remove(2L);
        map.replace(1L, 9L, 10L);
        expect(PUT, 1, 10);
        map.addAndGet(1L, 5);
        expect(PUT, 1, 15);
        map.remove(1L);
        expect(REMOVED, 1, 15);
        map.merge(2L, 3L, Long::sum);
        expect(PUT, 2, 3);
        map.clear();
        expect(REMOVED, 2, 3);

        map.set(3L, 4L, Duration.ofMillis(1));
        expect(PUT, 3, 4);
        // Nobody reads it.
        expect(EXPIRED, 3, 4);
        assertEquals(0, missed.get());
    }

    @Test
    void aCopyThatFollowsTheEventsOfRacingWritersEqualsTheMap() {
        List<GlobalMap<Long, Long>> maps = List.of(
                builder(first).maximumBytes(1024).open(),
                builder(second).maximumBytes(1024).open(),
                subscribed(builder(client).maximumBytes(1024)));
        Threads.runAll(Thread.ofPlatform(), maps.size(), each -> {
            Random random = new Random(each);
            for (long round = 0; round < 1500; round++) {
                long key = random.nextInt(random.nextBoolean() ? 2 : 64);
                switch (random.nextInt(4)) {
                    case 0 -> maps.get(each).remove(key);
                    case 1 -> maps.get(each).set(key, 3 * round + each, Duration.ofMillis(1));
                    default -> maps.get(each).set(key, 3 * round + each);
                }
            }
        });
        maps.getFirst().clear();

        Map<Long, Long> copy = new HashMap<>();
        Map<MapChange.Type, Integer> counts = new ConcurrentHashMap<>();
        Await.until(
                () -> {
                    for (var change = changes.poll(); change != null; change = changes.poll()) {
                        counts.merge(change.type(), 1, Integer::sum);
                        if (change.type() == PUT) {
                            copy.put(change.key(), change.value());
                        } else {
                            assertEquals(copy.remove(change.key()), change.value(), change::toString);
                        }
                    }
                    return copy.isEmpty() && counts.containsKey(EVICTED) && counts.containsKey(EXPIRED);
                },
                () -> "the copy is empty: " + copy + " after " + counts);
        assertEquals(0, missed.get());
    }

    @Test
    void oneShardIsFollowedWhileAnotherIsDownAndItsLostHeapIsAGap() throws IOException {
        var map = subscribed(builder(client));
        long kept = keyOn(0, map);
        long lost = keyOn(1, map);
        map.set(lost, 1L);
        expect(PUT, lost, 1);
        kill(second);
        map.set(kept, 2L);
        expect(PUT, kept, 2);

        service.loseHeap(1);
        Pgas empty = service.rank(1);
        String remedy = LostHeapTest.remedy(
                assertThrows(RankUnavailableException.class, () -> InProcessService.queueOn(empty, 1)));
        empty.close();
        service.rank(1, config -> config.acceptLoss(remedy));
        assertNull(onceBack(() -> map.put(lost, 3L)));
        expect(PUT, lost, 3);
        assertEquals(1, missed.get());
    }

    @Test
    void onAFullHeapAPutFailsWholeAndARemovalSucceedsAndIsReported() {
        var map = GlobalMap.builder(client, "large", Codec.LONG, Codec.BYTES)
                .changeFeed()
                .open();
        long key = keyOn(0, map);
        map.set(key, new byte[1 << 20]);
        map.subscribe(change -> missed.addAndGet(change.type() == REMOVED ? 1 : 100), missed::addAndGet);
        var filler = InProcessService.queueOn(first, 0);
        assertThrows(
                OutOfGlobalMemoryException.class,
                () -> LongStream.iterate(0, n -> n).forEach(filler::add));

        assertThrows(OutOfGlobalMemoryException.class, () -> map.set(key, new byte[3 << 20]));
        assertEquals(1 << 20, map.remove(key).length);
        Await.until(() -> missed.get() == 1, missed::toString);
        assertTrue(map.isEmpty());
    }

    @Test
    void aMapWithoutAFeedSaysSo() {
        var plain = GlobalMap.open(client, InProcessService.nameRegisteredOn(0, 2), Codec.LONG, Codec.LONG);
        assertThrows(IllegalStateException.class, () -> plain.subscribe(_ -> {}));
        String refusal = assertThrows(IllegalArgumentException.class, builder(client)::open)
                .getMessage();
        assertTrue(refusal.contains("was created without a change feed"), refusal);
    }
}
