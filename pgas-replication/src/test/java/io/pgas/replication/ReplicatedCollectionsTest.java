package io.pgas.replication;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.pgas.Pgas;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalCounter;
import io.pgas.collections.GlobalList;
import io.pgas.collections.GlobalMap;
import io.pgas.collections.GlobalQueue;
import io.pgas.collections.WorkQueue;
import io.pgas.testing.Await;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class ReplicatedCollectionsTest {
    @Test
    void aCallerOnAHoldersHostReadsItsCopyUntilTheLeaseEnds() throws Exception {
        try (Holders holders = new Holders(3)) {
            var remote = GlobalMap.open(holders.client(), "map", Codec.LONG, Codec.LONG);
            Pgas neighbour = holders.clientBeside(0);
            var near = GlobalMap.open(neighbour, "map", Codec.LONG, Codec.LONG);
            for (long key = 0; key < 2000; key++) {
                remote.set(key % 100, key);
                assertEquals(key, near.get(key % 100));
                var _ = near.putAsync(key % 100, -key);
                assertEquals(-key, near.get(key % 100));
            }
            Await.until(
                    () -> {
                        long before = neighbour.metrics().getRequestsSent();
                        LongStream.range(0, 200).forEach(key -> assertEquals(key < 100, near.get(key) != null));
                        return neighbour.metrics().getRequestsSent() == before;
                    },
                    () -> "reads that send nothing");
            for (int rank = 0; rank < 3; rank++) {
                int own = rank;
                var map = GlobalMap.open(holders.holder(rank), "map", Codec.LONG, Codec.LONG);
                assertEquals(
                        map.keySet().stream()
                                .filter(key -> map.rankOf(key) == own)
                                .collect(Collectors.toSet()),
                        map.localEntrySet().stream().map(Map.Entry::getKey).collect(Collectors.toSet()));
            }

            holders.halt(0);
            for (long key = 0; key < 100; key++) {
                remote.set(key, key);
                assertEquals(key, near.get(key));
            }
        }
    }

    @Test
    void everyKindOfStructureOutlivesEachHolderAndThenAll() throws Exception {
        try (Holders holders = new Holders(3)) {
            Pgas client = holders.client();
            var map = GlobalMap.open(client, "map", Codec.LONG, Codec.STRING);
            var queue = GlobalQueue.open(client, "queue", Codec.LONG);
            var list = GlobalList.open(client, "list", Codec.LONG);
            var jobs = WorkQueue.open(client, "jobs", Codec.LONG);
            var counter = GlobalCounter.open(holders.client(), "counter");
            Map<Long, String> model = new HashMap<>();
            for (long key = 0; key < 20_000; key++) {
                model.put(key, "v".repeat(key == 7 ? 3 << 20 : (int) key % 200));
            }
            map.putAll(model);

            for (int rank = 0; rank < 3; rank++) {
                FutureTask<Long> taker = new FutureTask<>(queue::take);
                Thread.ofPlatform().start(taker);
                holders.halt(rank);
                for (long key = 0; key < 200; key++) {
                    assertEquals(model.put(key, "after " + rank), map.put(key, "after " + rank));
                    assertEquals(200L * rank + key, counter.getAndIncrement());
                }
                queue.add((long) rank);
                assertEquals(rank, taker.get());
                list.add((long) rank);
                jobs.submit((long) rank);
                holders.start(rank);
            }
            for (int rank = 0; rank < 3; rank++) {
                holders.stop(rank);
            }
            for (int rank = 0; rank < 3; rank++) {
                holders.start(rank);
            }

            assertEquals(model, Map.copyOf(GlobalMap.open(holders.holder(1), "map", Codec.LONG, Codec.STRING)));
            assertEquals(List.of(0L, 1L, 2L), List.copyOf(list));
            assertEquals(600, counter.get());
            assertNull(queue.poll());
            for (int job = 0; job < 3; job++) {
                jobs.take(Duration.ofSeconds(30)).acknowledge();
            }
            assertEquals(0, jobs.size());
            map.destroy();
            assertThrows(IllegalStateException.class, () -> map.get(1L));
        }
    }
}
