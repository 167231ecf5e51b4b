package io.pgas.collections.sweep;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.Pgas;
import io.pgas.PgasConfig;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalMap;
import io.pgas.collections.internal.names.Catalog;
import io.pgas.collections.internal.sweep.HeapSweep;
import io.pgas.collections.sweep.Subject.Bag;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.pool.Pools;
import io.pgas.internal.pool.Tally.Item;
import io.pgas.internal.route.Cluster;
import io.pgas.testing.Await;
import io.pgas.testing.Scratch;
import io.pgas.testing.steps.Participant;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** One sweep corrects a map's size exactly, although keys come and go throughout. */
class RecountTest {
    private static final int COUNT = 64;

    @Test
    void withKeysAddedReplacedAndRemovedBetweenTheSweepersSteps() {
        for (int seed = 0; seed < 200; seed++) {
            Random random = new Random(seed);
            Stage stage = new Stage(Subject.MAP, 0);
            Bag bag = stage.bag(stage.survivor);
            LongStream.range(0, 8).forEach(bag.add());
            overcount(stage.survivor.heap(0), seed % 3);
            Participant sweeper = stage.world.join(-1);
            int[] left = {400};
            sweeper.beforeEachStep(() -> {
                if (random.nextInt(6) == 0 && left[0]-- > 0) {
                    if (random.nextInt(3) == 0) {
                        var _ = bag.take().get();
                    } else {
                        bag.add().accept(random.nextInt(12));
                    }
                }
            });
            assertEquals(seed % 3, stage.sweep(sweeper).get(Item.MISCOUNTS), "seed " + seed);
            long size = bag.size().getAsLong();
            assertEquals(
                    size,
                    Stream.generate(bag.take()).takeWhile(item -> item != null).count());
            assertEquals(0, bag.size().getAsLong(), "seed " + seed);
        }
    }

    @Test
    @SuppressWarnings("ThreadPriorityCheck") // Yielding only speeds the test up on few cores.
    void withThreadsThatFightOverAFewKeys() {
        try (Scratch scratch = Scratch.inSharedMemory();
                Pgas pgas =
                        Pgas.join(PgasConfig.builder().directory(scratch.path()).build())) {
            GlobalMap<Long, Long> map = GlobalMap.open(pgas, "map", Codec.LONG, Codec.LONG);
            LongStream.range(0, 300).forEach(key -> map.set(key, key));
            Heap heap = ((Cluster) pgas).route(0).heap();
            AtomicBoolean working = new AtomicBoolean(true);
            List<CompletableFuture<Void>> writers = IntStream.range(0, 2)
                    .mapToObj(seed -> CompletableFuture.runAsync(
                            () -> {
                                for (Random random = new Random(seed); working.get(); Thread.yield()) {
                                    for (int burst = 0; burst < 50; burst++) {
                                        map.set(random.nextLong(20), 0L);
                                        map.remove(random.nextLong(20));
                                    }
                                }
                            },
                            Thread.ofPlatform()::start))
                    .toList();
            try {
                for (int round = 0; round < 100; round++) {
                    overcount(heap, round % 3);
                    assertEquals(round % 3, HeapSweep.run(heap, Await.PATIENCE).get(Item.MISCOUNTS));
                }
            } finally {
                working.set(false);
                writers.forEach(CompletableFuture::join);
            }
            assertTrue(map.size() >= 280);
            assertEquals(map.keySet().stream().count(), map.size());
        }
    }

    /** Does to the heap's first structure, a map, what so many killed insertions do. */
    static void overcount(Heap heap, int insertions) {
        Pools pools = Pools.of(heap);
        var part = new Catalog(pools).list().getFirst();
        Pool pool = pools.open(part.token(), part.descriptor().kind().poolKind());
        heap.memory().getAndAddLong(pool.root() + COUNT, insertions);
    }
}
