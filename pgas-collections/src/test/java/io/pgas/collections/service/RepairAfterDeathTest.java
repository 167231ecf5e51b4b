package io.pgas.collections.service;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.pgas.Pgas;
import io.pgas.PgasConfig;
import io.pgas.RouteKind;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalList;
import io.pgas.collections.GlobalMap;
import io.pgas.collections.internal.list.ListOperations;
import io.pgas.collections.internal.names.Catalog;
import io.pgas.collections.internal.names.Registration;
import io.pgas.collections.internal.names.Structure;
import io.pgas.collections.internal.sweep.HeapSweep;
import io.pgas.internal.heap.Deaths;
import io.pgas.internal.heap.FormattedHeap;
import io.pgas.internal.pool.Guard;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.pool.Pools;
import io.pgas.internal.route.Cluster;
import io.pgas.testing.Await;
import io.pgas.testing.Child;
import io.pgas.testing.Layout;
import io.pgas.testing.Ranks;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Sizes and leaked memory mend by themselves after a kill, with no command and no quiet moment. */
@Tag("processes")
class RepairAfterDeathTest {
    private static final int KEYS = 50;
    private static final int MAP_COUNT = 64;
    private static final int SWEEPER = 16;
    private static final int DEATHS = 328;
    private static final int LEAKED_BYTES = 1 << 20;

    /** Stops where a killed insertion does the most harm: it has its node, and has counted it. */
    static final class Victim {
        private Victim() {}

        public static void main(String[] arguments) throws InterruptedException {
            Pgas pgas = Pgas.join();
            map(pgas).get(0L);
            Pool pool = pool(pgas);
            pool.enter().allocate(LEAKED_BYTES);
            pool.memory().getAndAddLong(pool.root() + MAP_COUNT, 1000);
            IO.println("inserting");
            Thread.currentThread().join();
        }
    }

    enum Survivor {
        SERVICE_RANK,
        CLIENT_ALONE,
        JOB_RANK
    }

    @ParameterizedTest
    @EnumSource
    @SuppressWarnings("ThreadPriorityCheck") // Yielding leaves the processors to the JVM that is starting.
    void whileKeysAreAddedAndRemoved(Survivor survivor) {
        boolean isJob = survivor == Survivor.JOB_RANK;
        try (Ranks ranks = new Ranks(isJob ? 2 : 1, Layout.SHM).env("PGAS_MODE", isJob ? "job" : "service")) {
            PgasConfig.Builder config = PgasConfig.builder()
                    .cluster(ranks.cluster())
                    .directory(ranks.heaps().path())
                    .transport(PgasConfig.Transport.SHM)
                    .mode(isJob ? PgasConfig.Mode.JOB : PgasConfig.Mode.SERVICE)
                    .size(ranks.size());
            Pgas pgas = Pgas.join(config.rank(0).build());
            try {
                if (survivor == Survivor.CLIENT_ALONE) {
                    pgas.close();
                    pgas = Pgas.join(config.client().build());
                }
                Child victim = isJob
                        ? ranks.program(Victim.class).start(1)
                        : ranks.program(Victim.class).startClient("victim");
                GlobalMap<Long, Long> map = map(pgas);
                long[] keys = LongStream.iterate(0, key -> key + 1)
                        .filter(key -> map.rankOf(key) == 0)
                        .limit(KEYS + 1)
                        .toArray();
                LongStream.of(keys).skip(1).forEach(key -> map.set(key, key));
                victim.awaitLine("inserting");
                Pool pool = pool(pgas);
                FormattedHeap heap = heap(pgas);
                AtomicBoolean working = new AtomicBoolean(true);
                CompletableFuture<Void> writer = CompletableFuture.runAsync(
                        () -> {
                            for (; working.get(); Thread.yield()) {
                                map.set(keys[0], 0L);
                                map.remove(keys[0]);
                            }
                        },
                        Thread.ofPlatform()::start);
                try {
                    victim.kill();
                    Await.until(() -> pool.usage().reservedBytes() < LEAKED_BYTES, () -> "the block is given back");
                    Await.until(() -> new Deaths(heap).unrepaired() == 0, () -> "the death counts as repaired");
                } finally {
                    working.set(false);
                    writer.join();
                }
                assertEquals(KEYS, isJob ? map.localEntrySet().size() : map.size());
            } finally {
                InProcessService.kill(pgas);
            }
        }
    }

    @Test
    void aListNodeOfACallerOverAeronComesBack() {
        try (InProcessService service = new InProcessService(1, RouteKind.AERON)) {
            Pgas owner = service.rank(0);
            Pgas client = service.client();
            GlobalList.open(client, "it", Codec.LONG).add(1L);
            Cluster far = (Cluster) client;
            Structure.listed(far, part(owner).descriptor())
                    .shard(ListOperations.TABLE, 0)
                    .run(ListOperations.CREATE, 1, 0, new byte[4 * LEAKED_BYTES]);
            InProcessService.kill(client);
            Await.until(() -> pool(owner).usage().reservedBytes() < LEAKED_BYTES, () -> "the node is given back");
            assertEquals(List.of(1L), List.copyOf(GlobalList.open(owner, "it", Codec.LONG)));
        }
    }

    @Test
    void aSweepThatItsProcessCutsShortByClosingIsFinished() {
        try (InProcessService service = new InProcessService(1, RouteKind.MAPPED)) {
            Pgas owner = service.rank(0);
            map(owner).set(1L, 1L);
            heap(owner).memory().getAndAddLong(pool(owner).root() + MAP_COUNT, 1);
            Pgas client = service.client();
            FormattedHeap mapped = heap(client);
            long sweeperWord = mapped.poolZone().start() + SWEEPER;
            try (Guard _ = pool(owner).enter()) {
                CompletableFuture<?> sweep = CompletableFuture.runAsync(
                        () -> HeapSweep.run(mapped, Await.PATIENCE), Thread.ofPlatform()::start);
                Await.until(() -> mapped.memory().getLongVolatile(sweeperWord) != 0, () -> "the sweep has begun");
                client.close();
                assertThrows(CompletionException.class, sweep::join);
            }
            Await.until(() -> map(owner).size() == 1, () -> "the owner has finished the sweep");
        }
    }

    @Test
    void processesThatCloseCallForNoRepair() {
        try (InProcessService service = new InProcessService(1, RouteKind.MAPPED)) {
            Pgas owner = service.rank(0);
            for (long key = 0; key < 100; key++) {
                try (Pgas client = service.client()) {
                    map(client).set(key, key);
                }
            }
            owner.close();
            FormattedHeap heap = heap(service.rank(0));
            new Deaths(heap).look();
            assertEquals(0, heap.memory().getLongVolatile(DEATHS));
            new Deaths(heap).suspect();
            assertNotEquals(0, heap.memory().getLongVolatile(DEATHS));
        }
    }

    private static GlobalMap<Long, Long> map(Pgas pgas) {
        return GlobalMap.open(pgas, "it", Codec.LONG, Codec.LONG);
    }

    private static FormattedHeap heap(Pgas pgas) {
        return (FormattedHeap) ((Cluster) pgas).route(0).heap();
    }

    /** Returns the one structure's part on rank 0, once its creator has made that. */
    private static Registration part(Pgas pgas) {
        Catalog catalog = new Catalog(Pools.of(heap(pgas)));
        Await.until(() -> !catalog.list().isEmpty(), () -> "rank 0 has a part");
        return catalog.list().getFirst();
    }

    private static Pool pool(Pgas pgas) {
        Registration part = part(pgas);
        return Pools.of(heap(pgas)).open(part.token(), part.descriptor().kind().poolKind());
    }
}
