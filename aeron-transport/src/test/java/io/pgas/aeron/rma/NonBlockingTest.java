package io.pgas.aeron.rma;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.GlobalMemory;
import io.pgas.GlobalPtr;
import io.pgas.InvalidPointerException;
import io.pgas.LocalCluster;
import io.pgas.NonBlocking;
import io.pgas.Pgas;
import io.pgas.Reduction;
import io.pgas.RouteKind;
import io.pgas.Segment;
import io.pgas.Transfers;
import io.pgas.internal.route.Cluster;
import io.pgas.internal.route.Route;
import io.pgas.testing.Await;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
final class NonBlockingTest {
    private static LocalCluster cluster;

    private final GlobalPtr word = cluster.rank(0).attach(16).pointer();
    private final GlobalMemory owner = cluster.rank(0).memory();

    @BeforeAll
    static void start() {
        cluster = Clusters.mixed();
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @ParameterizedTest
    @EnumSource
    void futuresHoldThePreviousValuesOnceAFlushReturns(RouteKind route) {
        NonBlocking started = memory(route).nonBlocking();
        GlobalPtr half = word.plus(8);
        List<CompletableFuture<? extends Number>> futures = List.of(
                started.getAndSetLong(word, 5),
                started.getAndAddLong(word, -7),
                started.compareAndExchangeLong(word, 1, 100),
                started.compareAndExchangeLong(word, -2, 1L << 40),
                started.getAndAccumulateLong(word, Reduction.MIN, 3),
                started.getLong(word),
                started.getAndSetInt(half, 5),
                started.getAndAddInt(half, -7),
                started.compareAndExchangeInt(half, -2, -9),
                started.getAndAccumulateInt(half, Reduction.MAX, 3),
                started.getInt(half));
        memory(route).flush(0);
        assertEquals(
                List.<Number>of(0L, 5L, -2L, -2L, 1L << 40, 3L, 0, 5, -2, -9, 3),
                futures.stream().map(CompletableFuture::resultNow).toList());
        assertEquals(3, memory(route).getAndAccumulateLong(word, Reduction.PRODUCT, -2));
        assertEquals(3, memory(route).getAndAccumulateInt(half, Reduction.MIN, -2));
        assertEquals(-6, owner.getLong(word));
        assertEquals(-2, owner.getInt(half));
    }

    @Test
    void pipelinedAddsFromManyThreadsAndRoutesReturnEachValueOnceAndInOrder() {
        int adds = 25_000;
        List<CompletableFuture<long[]>> results = new ArrayList<>();
        try (ExecutorService threads = Executors.newCachedThreadPool()) {
            for (int rank : new int[] {0, 1, 2, 2, 2, 3}) {
                NonBlocking started = cluster.rank(rank).memory().nonBlocking();
                results.add(CompletableFuture.supplyAsync(() -> addInBursts(started, adds), threads));
            }
        }
        results.forEach(result ->
                assertArrayEquals(LongStream.of(result.join()).sorted().toArray(), result.join()));
        assertArrayEquals(
                LongStream.range(0, (long) adds * results.size()).toArray(),
                results.stream()
                        .flatMapToLong(result -> LongStream.of(result.join()))
                        .sorted()
                        .toArray());
    }

    @Test
    void aBlockingCallComesAfterTheOperationsStartedBeforeIt() {
        GlobalMemory memory = memory(RouteKind.AERON);
        for (int value = 1; value <= 2_000; value++) {
            memory.nonBlocking().putLong(word, value);
            assertEquals(value, memory.getLong(word));
        }
    }

    @Test
    void operationsArePackedAndCompleteWithoutAnyFurtherCall() {
        int adds = 100_000;
        Route route = ((Cluster) cluster.rank(2)).route(0);
        long before = route.requestsSent();
        for (int add = 0; add < adds; add++) {
            memory(RouteKind.AERON).nonBlocking().accumulateLong(word, Reduction.SUM, 1);
        }
        CompletableFuture<Long> last = memory(RouteKind.AERON).nonBlocking().getLong(word);
        Await.until(last::isDone, () -> "the last operation completes");
        assertEquals(adds, last.resultNow());
        assertTrue(route.requestsSent() - before < adds / 2);
    }

    @Test
    void whatACallerLeavesBehindAfterItsBurstsCompletesWithoutAnyFurtherCall() {
        NonBlocking started = memory(RouteKind.AERON).nonBlocking();
        long adds = 0;
        for (int round = 0; round < 60; round++) {
            for (int burst = 0; burst < 30; burst++) {
                CompletableFuture<Long> last = null;
                for (int add = 0; add < 40; add++, adds++) {
                    last = started.getAndAddLong(word, 1);
                }
                assertEquals(adds - 1, last.join());
            }
            List<CompletableFuture<Long>> left = new ArrayList<>();
            for (int add = 0; add <= 5 * round; add++, adds++) {
                left.add(started.getAndAddLong(word, 1));
            }
            Await.until(() -> left.stream().allMatch(CompletableFuture::isDone), () -> "the last burst completes");
            assertEquals(adds - 1, left.getLast().resultNow());
        }
    }

    @ParameterizedTest
    @EnumSource
    void aFailureIsThrownOnceByTheFlushOfItsRankAndSparesItsNeighbours(RouteKind route) {
        GlobalMemory memory = memory(route);
        GlobalPtr stale = Clusters.stale(cluster);
        for (int round = 0; round < 1_000; round++) {
            memory.nonBlocking().accumulateLong(word, Reduction.SUM, 1);
            memory.nonBlocking().putLong(stale, 1);
        }
        assertEquals(1_000, memory.nonBlocking().getLong(word).join());
        memory.flush(1);
        InvalidPointerException failure = assertThrows(InvalidPointerException.class, () -> memory.flush(0));
        assertTrue(failure.getMessage().contains("stale"), failure.getMessage());
        assertEquals(8, failure.getSuppressed().length);
        memory.flush();
    }

    @ParameterizedTest
    @EnumSource
    void aFailureWithAFutureGoesToTheFutureAlone(RouteKind route) {
        CompletableFuture<Long> future = memory(route).nonBlocking().getLong(Clusters.stale(cluster));
        memory(route).flush();
        assertInstanceOf(
                InvalidPointerException.class,
                assertThrows(CompletionException.class, future::join).getCause());
    }

    @Test
    void aBarrierThrowsAFailureOnlyAfterItHasLetTheOthersThrough() {
        GlobalPtr stale = Clusters.stale(cluster);
        cluster.run(pgas -> {
            if (pgas.rank() == 2) {
                pgas.memory().nonBlocking().putLong(stale, 1);
                assertThrows(InvalidPointerException.class, pgas::barrier);
            } else {
                pgas.barrier();
            }
            assertEquals(word, pgas.broadcast(0, word));
        });
    }

    @Test
    void closingThrowsAFailureThatNoFlushHas() {
        try (LocalCluster single = LocalCluster.start(1, RouteKind.OWN)) {
            Pgas pgas = single.rank(0);
            pgas.memory().nonBlocking().putLong(GlobalPtr.NULL, 1);
            assertThrows(InvalidPointerException.class, pgas::close);
            assertThrows(
                    IllegalStateException.class,
                    () -> pgas.memory().nonBlocking().putLong(word, 1));
        }
    }

    @Test
    void dependentActionsMayBlockAndCallBackIn() throws Exception {
        GlobalMemory memory = memory(RouteKind.AERON);
        Set<String> threads = ConcurrentHashMap.newKeySet();
        List<CompletableFuture<Long>> actions = new ArrayList<>();
        for (int round = 0; round < 300; round++) {
            CompletableFuture<Long> first = memory.nonBlocking().getAndAddLong(word, 1);
            CompletableFuture<Long> second = memory.nonBlocking().getAndAddLong(word, 1);
            actions.add(first.thenApply(previous -> {
                threads.add(Thread.currentThread().getName());
                memory.flush();
                memory.getLong(word);
                return second.resultNow() - previous;
            }));
        }
        for (CompletableFuture<Long> action : actions) {
            assertEquals(1, action.get());
        }
        assertFalse(threads.stream().anyMatch(name -> name.startsWith("pgas-progress")), threads.toString());
    }

    @ParameterizedTest
    @EnumSource
    void aDestinationConfinedToTheCallerIsRefusedButASourceIsNot(RouteKind route) {
        NonBlocking started = memory(route).nonBlocking();
        try (Arena arena = Arena.ofConfined()) {
            assertThrows(IllegalArgumentException.class, () -> started.get(word, arena.allocate(8)));
            started.put(word, arena.allocate(8).fill((byte) -1));
        }
        memory(route).flush();
        assertEquals(-1, owner.getLong(word));
    }

    @Test
    void aLongPutComesFromAnyKindOfMemoryAndClosedMemoryFailsOnlyThatPut() {
        GlobalMemory memory = memory(RouteKind.AERON);
        int bytes = 1_500_001;
        try (Segment target = cluster.rank(0).attach(bytes)) {
            for (Arena arena : List.of(Arena.ofShared(), Arena.ofConfined())) {
                byte[] sent = new byte[bytes];
                ThreadLocalRandom.current().nextBytes(sent);
                MemorySegment source = arena.allocateFrom(ValueLayout.JAVA_BYTE, sent);
                memory.put(target.pointer(), source);
                arena.close();
                assertThrows(IllegalStateException.class, () -> memory.put(target.pointer(), source));
                byte[] held = new byte[bytes];
                memory.get(target.pointer(), held);
                assertArrayEquals(sent, held);
            }
        }
    }

    @Test
    void oneFutureTracksOperationsOnSeveralRanksAndTakesNoMoreAfterwards() {
        List<GlobalPtr> targets = IntStream.range(0, cluster.size())
                .mapToObj(rank -> cluster.rank(rank).attach(8).pointer())
                .toList();
        List<Transfers> leaked = new ArrayList<>();
        owner.nonBlocking()
                .track(transfers -> {
                    leaked.add(transfers);
                    targets.forEach(target -> transfers.putLong(target, 7));
                })
                .join();
        targets.forEach(
                target -> assertEquals(7, cluster.rank(target.rank()).memory().getLong(target)));
        assertThrows(IllegalStateException.class, () -> leaked.getFirst().putLong(word, 1));
    }

    /** Waiting now and then sends batches off while other threads are still packing them. */
    private long[] addInBursts(NonBlocking started, int adds) {
        List<CompletableFuture<Long>> futures = new ArrayList<>();
        for (int add = 0; add < adds; add++) {
            futures.add(started.getAndAddLong(word, 1));
            if (add % 100 == 99 && add < adds / 2) {
                futures.get(add - 50).join();
            }
        }
        return futures.stream().mapToLong(CompletableFuture::join).toArray();
    }

    private static GlobalMemory memory(RouteKind route) {
        return cluster.rank(Clusters.rankUsing(route)).memory();
    }
}
