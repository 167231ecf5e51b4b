package io.pgas.collections.service;

import static io.pgas.collections.service.InProcessService.kill;
import static io.pgas.collections.service.InProcessService.onceBack;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.pgas.Pgas;
import io.pgas.RankUnavailableException;
import io.pgas.RouteKind;
import io.pgas.collections.ClusterUsage;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalMap;
import io.pgas.testing.Await;
import java.io.IOException;
import java.time.Duration;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Expiry and eviction in a service with one copy, whose ranks come and go. */
class CacheInServiceTest {
    private static final String NAME = InProcessService.nameRegisteredOn(0, 2);

    @Test
    void aRankThatRestartsFreesWhatExpiredWhileItWasDown() {
        try (InProcessService service = new InProcessService(1, RouteKind.MAPPED)) {
            Pgas before = service.rank(0);
            GlobalMap<Long, Long> map = builder(before).open();
            LongStream.range(0, 100).forEach(key -> map.set(key, key, Duration.ofMillis(key == 0 ? 600_000 : 200)));
            before.close();

            Pgas after = service.rank(0);
            Await.until(
                    () -> ClusterUsage.of(after)
                            .structure(NAME)
                            .filter(usage -> usage.entries() == 1)
                            .isPresent(),
                    () -> "the entries are freed");
        }
    }

    @Test
    void aPartitionThatStartsEmptyGetsTheLatestPolicyFromAHandleWithAnOlderOne() throws IOException {
        try (InProcessService service = new InProcessService(2, RouteKind.MAPPED)) {
            Pgas peer = service.rank(0);
            Pgas owner = service.rank(1);
            GlobalMap<Long, Long> older = builder(peer).maximumBytes(100 * 64).open();
            builder(owner).maximumBytes(20 * 64).open();
            kill(owner);
            service.loseHeap(1);
            Pgas empty = service.rank(1);
            String remedy = LostHeapTest.remedy(
                    assertThrows(RankUnavailableException.class, () -> InProcessService.queueOn(empty, 1)));
            empty.close();
            service.rank(1, config -> config.acceptLoss(remedy));

            onceBack(older::size);
            LongStream.range(0, 500).forEach(key -> older.set(key, key));
            assertEquals(20, older.size());
        }
    }

    private static GlobalMap.Builder<Long, Long> builder(Pgas member) {
        return GlobalMap.builder(member, NAME, Codec.LONG, Codec.LONG);
    }
}
