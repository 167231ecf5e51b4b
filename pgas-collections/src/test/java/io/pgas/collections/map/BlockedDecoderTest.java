package io.pgas.collections.map;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.pgas.LocalCluster;
import io.pgas.RouteKind;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalMap;
import io.pgas.testing.Await;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class BlockedDecoderTest {
    @Test
    void aFutureThatCannotCompleteHoldsUpNoneWhoseRepliesCameWithIts() {
        CompletableFuture<Void> gate = new CompletableFuture<>();
        Codec<Long> gated = Codec.of("gated", Long.class, Codec.LONG::encode, bytes -> {
            Long value = Codec.LONG.decode(bytes);
            if (value == 0) {
                gate.join();
            }
            return value;
        });
        try (LocalCluster cluster = LocalCluster.start(2, RouteKind.AERON)) {
            GlobalMap<Long, Long> map = GlobalMap.open(cluster.rank(0), "gated", Codec.LONG, gated);
            List<Long> keys = LongStream.range(0, 10_000)
                    .filter(key -> map.rankOf(key) == 1)
                    .limit(200)
                    .boxed()
                    .toList();
            for (int index = 0; index < keys.size(); index++) {
                map.set(keys.get(index), index % 100 == 50 ? 0L : 1L);
            }
            List<CompletableFuture<Long>> values =
                    keys.stream().map(map::getAsync).toList();
            try {
                Await.until(
                        () -> values.stream().filter(CompletableFuture::isDone).count() == 198,
                        () -> "all but the two blocked futures are done");
            } finally {
                gate.complete(null);
            }
            assertEquals(198, values.stream().mapToLong(CompletableFuture::join).sum());
        }
    }
}
