package io.pgas.collections.map;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.LocalCluster;
import io.pgas.RouteKind;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalMap;
import io.pgas.collections.internal.map.MapKind;
import io.pgas.collections.internal.names.Catalog;
import io.pgas.collections.internal.names.Registration;
import io.pgas.collections.internal.partition.BucketGeometry;
import io.pgas.collections.internal.partition.KeyHash;
import io.pgas.collections.internal.partition.Partition;
import io.pgas.internal.pool.Pools;
import io.pgas.internal.route.Cluster;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

class MappedMapTest extends MapContract {
    MappedMapTest() {
        super(RouteKind.MAPPED);
    }

    @TestFactory
    Stream<DynamicNode> isAConcurrentMapWithEachOption() {
        Duration hour = Duration.ofHours(1);
        return Stream.of(
                concurrentMapSuite("expiring after writes", () -> open(map -> map.expireAfterWrite(hour))),
                concurrentMapSuite("expiring after reads", () -> open(map -> map.expireAfterAccess(hour))),
                concurrentMapSuite("bounded", () -> open(map -> map.maximumBytes(1 << 20))),
                concurrentMapSuite("with a change feed", () -> open(map -> map.changeFeed())));
    }

    @Test
    void itWorksUnderTheLargestHeapLimit() {
        try (LocalCluster large = LocalCluster.start(1, config -> config.heapLimit(1L << 40))) {
            assertEquals(
                    5,
                    GlobalMap.open(large.rank(0), "map", Codec.LONG, Codec.LONG).addAndGet(1L, 5));
        }
    }

    @Test
    void readersWithoutAGuardAreRefusedWhenTheHeapIsUnmappedUnderThem() throws InterruptedException {
        LocalCluster closing = LocalCluster.start(1, RouteKind.OWN);
        GlobalMap<Long, Long> map = GlobalMap.open(closing.rank(0), "map", Codec.LONG, Codec.LONG);
        map.set(1L, 2L);
        // Unlike the map, a partition does not ask first whether the rank has closed.
        Pools pools = Pools.of(((Cluster) closing.rank(0)).route(0).heap());
        Registration part = new Catalog(pools).list().getFirst();
        Partition partition =
                new Partition(pools.open(part.token(), MapKind.INSTANCE.poolKind()), BucketGeometry.STANDARD);
        byte[] key = Codec.LONG.encode(1L);
        long hash = KeyHash.of(part.descriptor().id(), key);
        CountDownLatch warm = new CountDownLatch(20_000);
        CompletableFuture<Void> reader = CompletableFuture.runAsync(
                () -> {
                    while (true) {
                        assertEquals(2, Codec.LONG.decode(partition.get(hash, key)));
                        warm.countDown();
                    }
                },
                task -> Thread.ofPlatform().daemon().start(task));
        warm.await();
        closing.close();
        Throwable refusal =
                assertThrows(CompletionException.class, reader::join).getCause();
        assertTrue(refusal.getMessage().contains("closed"), refusal::toString);
    }
}
