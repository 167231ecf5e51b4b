package io.pgas.stress.sweep;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.Pgas;
import io.pgas.PgasConfig;
import io.pgas.cli.internal.PgasCommand;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalList;
import io.pgas.collections.GlobalMap;
import io.pgas.collections.GlobalQueue;
import io.pgas.collections.WorkQueue;
import io.pgas.collections.internal.names.Catalog;
import io.pgas.collections.internal.names.Registration;
import io.pgas.collections.internal.sweep.ClusterSweep;
import io.pgas.internal.pool.Guard;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.pool.Pools;
import io.pgas.internal.route.Cluster;
import io.pgas.testing.Await;
import io.pgas.testing.Child;
import io.pgas.testing.Layout;
import io.pgas.testing.Ports;
import io.pgas.testing.Ranks;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Real processes, killed under churn and swept while others keep working. */
@SuppressWarnings("ThreadPriorityCheck") // Yielding only speeds the test up on few cores.
@Tag("processes")
@Tag("slow")
class SweptServiceTest {
    private static final int KILLS = Integer.getInteger("pgas.sweep.kills", 1);
    private static final int LASTING_KEYS = 2000;
    private static final int THREADS = 2;

    /** The structures, and a round of work on all of them that leaves nothing behind unless it is cut short. */
    private record Shop(
            GlobalMap<Long, byte[]> map, GlobalQueue<byte[]> queue, GlobalList<Long> list, WorkQueue<byte[]> jobs) {
        static Shop open(Pgas pgas) {
            return new Shop(
                    GlobalMap.open(pgas, "map", Codec.LONG, Codec.BYTES),
                    GlobalQueue.open(pgas, "queue", Codec.BYTES),
                    GlobalList.open(pgas, "list", Codec.LONG),
                    WorkQueue.open(pgas, "jobs", Codec.BYTES));
        }

        void work(long worker, long round) {
            long key = round * 7 % LASTING_KEYS;
            check(map.put(key, value(key)));
            map.set(-1 - worker, value(round));
            check(map.remove(-1 - worker));
            queue.add(value(round));
            check(queue.remove());
            list.add(worker);
            assertTrue(list.remove(worker));
            jobs.submit(value(round));
            finishJob();
        }

        void finishJob() {
            WorkQueue.Claim<byte[]> claim = jobs.poll(Duration.ofMillis(50));
            if (claim != null) {
                check(claim.job());
                claim.acknowledge();
            }
        }

        /** Its length tells its bytes, so that a block which two own shows. */
        static byte[] value(long seed) {
            byte[] value = new byte[(int) (seed % 97) * 13];
            Arrays.fill(value, (byte) value.length);
            return value;
        }

        static void check(byte[] value) {
            assertTrue(Arrays.equals(value(value.length / 13), value), "a value is damaged");
        }
    }

    /** A client that works until it is killed. One of its threads holds a guard and a block throughout. */
    static final class Victim {
        private Victim() {}

        public static void main(String[] arguments) {
            Pgas pgas = Pgas.join();
            Shop shop = Shop.open(pgas);
            for (int thread = 1; thread <= THREADS; thread++) {
                long worker = Long.parseLong(arguments[0]) * THREADS + thread;
                Thread.ofPlatform().start(() -> {
                    for (long round = 0; ; round++) {
                        shop.work(worker, round);
                        Thread.yield();
                        if (round == 5 && worker % THREADS == 0) {
                            Guard guard = pools(pgas).getFirst().enter();
                            IO.println("working with block " + guard.allocate(100));
                        }
                    }
                });
            }
        }
    }

    @Test
    void processesKilledUnderChurnAreSweptWhileOthersKeepWorking() {
        String seed = "127.0.0.1:" + Ports.free();
        try (Ranks ranks = new Ranks(1, Layout.AUTO).env("PGAS_SEEDS", seed)) {
            Child holder = ranks.program(PgasCommand.class, "serve").start(0);
            holder.awaitLine("joined");
            try (Pgas pgas = Pgas.join(PgasConfig.builder()
                    .client()
                    .cluster(ranks.cluster())
                    .directory(ranks.heaps().path())
                    .build())) {
                Shop shop = Shop.open(pgas);
                IntStream.range(0, LASTING_KEYS).forEach(key -> shop.map.set((long) key, Shop.value(key)));
                AtomicBoolean working = new AtomicBoolean(true);
                CompletableFuture<Void> worker = CompletableFuture.runAsync(
                        () -> {
                            for (long round = 0; working.get(); round++) {
                                shop.work(0, round);
                                // Leaves the processors to the JVMs that are starting.
                                Thread.yield();
                            }
                        },
                        Thread.ofPlatform()::start);
                try {
                    killAndSweep(ranks, (Cluster) pgas);
                } finally {
                    working.set(false);
                    worker.join();
                }
                holder.kill();
                ranks.program(PgasCommand.class, "serve").start(0).awaitLine("joined");
                checkWholeAndWithoutLeak(pgas, shop);
            }
        }
    }

    private static void killAndSweep(Ranks ranks, Cluster sweeper) {
        for (int kill = 0; kill < KILLS; kill++) {
            Child victim = ranks.program(Victim.class, Integer.toString(kill)).startClient("victim " + kill);
            victim.awaitLine("working");
            if (kill == 0) {
                victim.pause();
                Child refused = ranks.program(PgasCommand.class, "sweep", "--timeout", "300ms")
                        .startClient("refused");
                assertEquals(1, refused.awaitExit());
                assertContains(refused, "0 of 1 ranks swept completely");
                assertContains(refused, "rank 0: an operation has not ended in 300 ms; resume or end the stopped");
                victim.resume();
            }
            assertEquals("", victim.errors());
            victim.kill();
            if (kill == 0) {
                // From another directory, so that the holder sweeps on its behalf.
                Path elsewhere = ranks.newHeapDirectory().path();
                Child far = ranks.program(PgasCommand.class, "sweep", "--json", "--dir", elsewhere.toString())
                        .startClient("far");
                far.awaitExit();
                String json = String.join("\n", far.output());
                assertTrue(json.matches("(?s).*\\{\"rank\": 0, \"bytes\": \\d+, \"blocks\": \\d.*"), far::transcript);
            }
            // Beside the sweep that the holder starts by itself, so either may find the leak.
            ClusterSweep.run(sweeper, Await.PATIENCE);
        }
    }

    private static void checkWholeAndWithoutLeak(Pgas pgas, Shop shop) {
        long entries = shop.map.keySet().stream().count();
        Await.until(() -> shop.map.size() == entries, () -> "the size is " + entries);
        IntStream.range(0, LASTING_KEYS)
                .forEach(key -> assertTrue(Arrays.equals(Shop.value(key), shop.map.get((long) key))));
        shop.queue.forEach(Shop::check);
        shop.queue.clear();
        shop.list.clear();
        Await.until(
                () -> {
                    shop.finishJob();
                    return shop.jobs.size() == 0;
                },
                () -> "the dead clients' jobs are done");
        assertEquals(
                List.of(),
                ClusterSweep.run((Cluster) pgas, Await.PATIENCE).stream()
                        .flatMap(tally -> tally.obstacles().stream())
                        .toList());
        List<Long> blocks =
                pools(pgas).stream().map(pool -> pool.usage().blocks()).toList();
        // 4,096 buckets take six chunks and a directory. The others keep a last node, and the list its first slots.
        assertEquals(List.of(shop.map.size() + 7L, 1L, 2L), blocks.subList(0, 3));
        assertTrue(blocks.get(3) <= 1 + KILLS * THREADS / 28 + 1, blocks::toString);
    }

    /** Returns the structures' pools in the order of their kinds. */
    private static List<Pool> pools(Pgas pgas) {
        Pools pools = Pools.of(((Cluster) pgas).route(0).heap());
        return new Catalog(pools)
                .list().stream()
                        .sorted(Comparator.comparingInt(
                                (Registration part) -> part.descriptor().kind().poolKind()))
                        .map(part -> pools.open(
                                part.token(), part.descriptor().kind().poolKind()))
                        .toList();
    }

    private static void assertContains(Child command, String text) {
        assertTrue(String.join("\n", command.output()).contains(text), command::transcript);
    }
}
