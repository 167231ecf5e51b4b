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
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class ReplicatedCollectionsTest {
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
