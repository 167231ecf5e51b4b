package io.pgas.collections.service;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.Pgas;
import io.pgas.PgasConfig;
import io.pgas.RouteKind;
import io.pgas.collections.ClusterUsage;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalCounter;
import io.pgas.collections.GlobalList;
import io.pgas.collections.GlobalQueue;
import io.pgas.testing.Await;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ClusterUsageTest {
    @ParameterizedTest
    @EnumSource(names = {"MAPPED", "AERON"})
    void aClientSeesTheHoldersAndStructuresAndWhoIsMissing(RouteKind route) {
        try (InProcessService service = new InProcessService(2, route)) {
            Pgas first = service.rank(0, config -> config.heapLimit(64 << 20));
            Pgas second = service.rank(1);
            Pgas client = service.client();
            GlobalQueue<Long> queue = InProcessService.queueOn(client, 0);
            queue.addAll(List.of(1L, 2L, 3L));
            queue.remove();
            GlobalList.open(first, "list", Codec.LONG).addAll(List.of(1L, 2L));
            GlobalList<Long> list = GlobalList.open(second, "list", Codec.LONG);
            list.addAll(List.of(3L, 4L));
            list.remove(4L);
            GlobalCounter.open(client, "counter").set(7);
            GlobalCounter.open(client, "gone").destroy();

            ClusterUsage usage = ClusterUsage.of(client, Await.PATIENCE);
            assertTrue(usage.isReady() && usage.isAvailable() && !usage.isReplicated(), usage::toString);
            assertEquals(
                    List.of("counter counter 1", "list list 3", queue.name() + " queue 2"),
                    usage.structures().stream()
                            .map(each -> each.name() + " " + each.kind() + " " + each.entries())
                            .toList());
            assertTrue(usage.structures().stream().allMatch(each -> each.isComplete() && each.reservedBytes() > 0));
            ClusterUsage.Holder holder = usage.holders().getFirst();
            assertEquals(64 << 20, holder.limitBytes());
            assertTrue(holder.fullness() > 0 && holder.fullness() < 0.1, holder::toString);

            second.close();
            Await.until(() -> ClusterUsage.of(client).missingRanks().equals(List.of(1)), () -> "rank 1 is missing");
            usage = ClusterUsage.of(client);
            assertFalse(usage.isReady());
            assertTrue(usage.problems().getFirst().startsWith("rank 1 "), usage::toString);
            boolean isMapped = route == RouteKind.MAPPED;
            assertEquals(isMapped, usage.isAvailable());
            assertEquals(isMapped, usage.structure("list").orElseThrow().isComplete());
            assertTrue(usage.structure(queue.name()).orElseThrow().isComplete());

            client.close();
            assertThrows(IllegalStateException.class, () -> ClusterUsage.of(client));
        }
    }

    @Test
    void aRankThatNeverStartedCostsOnlyTheTimeout() {
        try (InProcessService service = new InProcessService(2, RouteKind.MAPPED)) {
            Pgas rank = service.rank(0, config -> config.timeout(Duration.ofHours(1)));
            assertTrue(
                    ClusterUsage.of(rank, Duration.ofMillis(200)).missingRanks().contains(1));
        }
    }

    @Test
    void aMembershipListenerMayAsk() {
        try (InProcessService service = new InProcessService(1, RouteKind.MAPPED)) {
            Pgas rank = service.rank(0);
            CompletableFuture<ClusterUsage> usage = new CompletableFuture<>();
            rank.addMembershipListener(_ -> usage.complete(ClusterUsage.of(rank)));
            assertEquals(List.of(), usage.join().problems());
        }
    }

    @Test
    void aLongListIsEstimated() {
        try (Pgas job = Pgas.join(PgasConfig.builder().build())) {
            GlobalList<Long> list = GlobalList.open(job, "list", Codec.LONG);
            list.addAll(LongStream.range(0, 32_768).boxed().toList());
            assertEquals(32_768, ClusterUsage.of(job).structures().getFirst().entries());
            // A sample at a fixed stride would see all of these or none.
            list.removeIf(element -> element % 4 == 0);
            ClusterUsage usage = ClusterUsage.of(job);
            assertEquals(24_576, (double) usage.structures().getFirst().entries(), 600);
            assertTrue(usage.isReady(), usage::toString);
        }
    }
}
