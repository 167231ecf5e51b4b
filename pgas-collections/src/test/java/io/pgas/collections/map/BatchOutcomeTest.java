package io.pgas.collections.map;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.pgas.LocalCluster;
import io.pgas.RankUnavailableException;
import io.pgas.RankUnavailableException.Outcome;
import io.pgas.RouteKind;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalMap;
import io.pgas.internal.runtime.RunningRank;
import io.pgas.testing.Await;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class BatchOutcomeTest {
    @Test
    void aBatchOfWhichSomeWasAppliedIsNotCalledSafeToRepeat() {
        try (LocalCluster cluster = LocalCluster.start(2, RouteKind.MAPPED)) {
            GlobalMap<Long, Long> map = GlobalMap.open(cluster.rank(0), "counts", Codec.LONG, Codec.LONG);
            ((RunningRank) cluster.rank(1)).halt();
            Await.until(() -> isLost(cluster), () -> "rank 1 is lost");
            Map<Long, Long> batch = new LinkedHashMap<>();
            batch.put(keyOn(map, 0), 1L);
            batch.put(keyOn(map, 1), 1L);

            RankUnavailableException lost = assertThrows(RankUnavailableException.class, () -> map.putAll(batch));

            assertEquals(1, map.get(keyOn(map, 0)));
            assertEquals(Outcome.UNKNOWN, lost.outcome());
        }
    }

    private static boolean isLost(LocalCluster cluster) {
        try {
            return cluster.rank(0).routeKind(1) != RouteKind.MAPPED;
        } catch (RankUnavailableException lost) {
            return true;
        }
    }

    private static long keyOn(GlobalMap<Long, Long> map, int rank) {
        return LongStream.range(0, 1000)
                .filter(key -> map.rankOf(key) == rank)
                .findFirst()
                .orElseThrow();
    }
}
