package io.pgas.aeron.rma;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.GlobalMemory;
import io.pgas.GlobalPtr;
import io.pgas.InvalidPointerException;
import io.pgas.LocalCluster;
import io.pgas.OutOfGlobalMemoryException;
import io.pgas.PgasException;
import io.pgas.RankUnavailableException;
import io.pgas.Reduction;
import io.pgas.RouteKind;
import io.pgas.Team;
import io.pgas.Window;
import io.pgas.internal.runtime.RunningRank;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
final class WindowTest {
    @Test
    void partsHaveTheirOwnSizesAndGoWithTheWindow() {
        try (LocalCluster cluster = Clusters.mixed()) {
            cluster.run(pgas -> {
                GlobalMemory memory = pgas.memory();
                Window window = pgas.createWindow(8L * pgas.rank());
                for (int peer = 0; peer < pgas.size(); peer++) {
                    GlobalPtr end = window.pointer(peer).plus(8L * peer);
                    assertEquals(8L * peer, window.byteSize(peer));
                    assertThrows(InvalidPointerException.class, () -> memory.getLong(end));
                    if (pgas.rank() < peer) {
                        memory.nonBlocking().putLong(window.pointer(peer).plus(8L * pgas.rank()), pgas.rank() + 1);
                    }
                }
                window.fence();
                for (int peer = 0; peer < pgas.rank(); peer++) {
                    assertEquals(
                            peer + 1, memory.getLong(window.pointer(pgas.rank()).plus(8L * peer)));
                }
                assertThrows(IllegalArgumentException.class, () -> window.lock(4));
                assertThrows(IllegalStateException.class, () -> window.unlock(0));
                window.lockShared(0);
                assertThrows(IllegalStateException.class, () -> window.lock(0));
                // All four hold it at once, or this would not return.
                window.fence();
                window.unlock(0);

                Window other = pgas.createWindow(0);
                assertThrows(PgasException.class, (pgas.rank() == 1 ? other : window)::fence);
                window.close();
                window.close();
                assertThrows(IllegalStateException.class, window::fence);
                pgas.barrier();
                assertThrows(InvalidPointerException.class, () -> memory.getLong(window.pointer(3)));
            });
        }
    }

    @Test
    void noRoomOnOneRankFailsCreationOnAllAndKeepsNothing() {
        try (LocalCluster cluster = LocalCluster.start(3, config -> config.heapLimit(32 << 20))) {
            cluster.run(pgas -> {
                for (int attempt = 0; attempt < 3; attempt++) {
                    long bytes = pgas.rank() == 1 ? 64 << 20 : 20 << 20;
                    String message = assertThrows(OutOfGlobalMemoryException.class, () -> pgas.createWindow(bytes))
                            .getMessage();
                    assertTrue(message.contains(pgas.rank() == 1 ? "PGAS_HEAP_LIMIT" : "rank 1 has no room"), message);
                }
                pgas.createWindow(20 << 20).close();
            });
        }
    }

    @Test
    void writersExcludeEverybodyOnEveryRouteAndUnlockingFlushes() {
        int rounds = 300;
        AtomicInteger readers = new AtomicInteger();
        AtomicInteger writers = new AtomicInteger();
        try (LocalCluster cluster = Clusters.mixed()) {
            cluster.run(pgas -> {
                GlobalMemory memory = pgas.memory();
                Window window = pgas.createWindow(16);
                GlobalPtr counter = window.pointer(0);
                Runnable work = () -> {
                    for (int round = 0; round < rounds; round++) {
                        window.lock(0);
                        assertEquals(1, writers.incrementAndGet());
                        long count = memory.getLong(counter);
                        assertEquals(0, readers.get());
                        memory.nonBlocking().putLong(counter, count + 1);
                        writers.decrementAndGet();
                        window.unlock(0);

                        window.lockShared(0);
                        readers.incrementAndGet();
                        assertEquals(memory.getLong(counter), memory.getLong(counter));
                        assertEquals(0, writers.get());
                        readers.decrementAndGet();
                        window.unlock(0);
                    }
                };
                CompletableFuture<Void> second = CompletableFuture.runAsync(work, Thread::startVirtualThread);
                work.run();
                second.join();
                window.fence();
                assertEquals(2L * rounds * pgas.size(), memory.getLong(counter));

                window.lock(0);
                memory.nonBlocking().putLong(counter.plus(16), 1);
                assertThrows(InvalidPointerException.class, () -> window.unlock(0));
                window.close();
            });
        }
    }

    @Test
    void aHolderThatClosesIsReportedOnceToEachOtherRank() {
        try (LocalCluster cluster = Clusters.mixed()) {
            cluster.run(pgas -> {
                Window window = pgas.createWindow(8);
                if (pgas.rank() == 3) {
                    window.lockShared(0);
                }
                window.fence();
                if (pgas.rank() != 3) {
                    RankUnavailableException report =
                            assertThrows(RankUnavailableException.class, () -> window.lock(0));
                    assertEquals(3, report.rank());
                    assertTrue(report.getMessage().contains("held the shared lock"), report.getMessage());
                    window.lock(0);
                    window.unlock(0);
                }
                pgas.close();
            });
        }
    }

    @Test
    void tryLockTakesAFreeLockAndLeavesNoTraceOtherwise() {
        try (LocalCluster cluster = Clusters.mixed()) {
            cluster.run(pgas -> {
                Window window = pgas.createWindow(8);
                for (int round = 0; round < 200; round++) {
                    boolean taken = window.tryLock(0);
                    assertEquals(1, pgas.allReduce(Reduction.SUM, taken ? 1 : 0));
                    if (taken) {
                        assertThrows(IllegalStateException.class, () -> window.tryLockShared(0));
                    } else {
                        assertFalse(window.tryLockShared(0));
                    }
                    window.fence();
                    if (taken) {
                        window.unlock(0);
                    }
                    window.fence();
                }
                if (pgas.rank() != 2) {
                    assertTrue(window.tryLockShared(0));
                    assertFalse(CompletableFuture.supplyAsync(() -> window.tryLockShared(0), Thread::startVirtualThread)
                            .join());
                }
                window.fence();
                if (pgas.rank() == 2) {
                    assertFalse(window.tryLock(0));
                }
                window.fence();
            });
        }
    }

    @Test
    void epochsOrderEachPairWhileTheGroupsChange() {
        try (LocalCluster cluster = Clusters.mixed()) {
            cluster.run(pgas -> {
                GlobalMemory memory = pgas.memory();
                Team team = pgas.split(0, -pgas.rank());
                int rank = team.rank();
                Window window = team.createWindow(8 * 4);
                GlobalPtr own = window.pointer(rank);
                for (int round = 1; round <= 200; round++) {
                    // Every rank draws the same edges, from origin to target.
                    int edges = new SplittableRandom(round).nextInt();
                    int[] origins = IntStream.range(0, 4)
                            .filter(origin -> (edges >> (4 * origin + rank) & 1) != 0)
                            .toArray();
                    int[] targets = IntStream.range(0, 4)
                            .filter(target -> (edges >> (4 * rank + target) & 1) != 0)
                            .toArray();
                    memory.put(own, new long[] {-round, -round, -round, -round});
                    window.post(origins);
                    window.start(targets);
                    for (int target : targets) {
                        memory.nonBlocking()
                                .accumulateLong(window.pointer(target).plus(8L * rank), Reduction.SUM, 2L * round);
                    }
                    window.complete();
                    if (round % 2 == 0 || !window.testCompletion()) {
                        window.awaitCompletion();
                    }
                    for (int origin : origins) {
                        assertEquals(round, memory.getLong(own.plus(8L * origin)));
                    }
                }
                assertThrows(IllegalStateException.class, window::complete);
                assertThrows(IllegalStateException.class, window::awaitCompletion);
                assertThrows(IllegalArgumentException.class, () -> window.post(1, 1));
                assertThrows(IllegalArgumentException.class, () -> window.start(4));

                window.post(rank);
                assertThrows(IllegalStateException.class, window::post);
                window.start(rank);
                assertThrows(IllegalStateException.class, window::start);
                assertFalse(window.testCompletion());
                memory.nonBlocking().putLong(own.plus(32), 1);
                assertThrows(InvalidPointerException.class, window::complete);
                assertTrue(window.testCompletion());
            });
        }
    }

    @Test
    void aRankConnectsOnlyToThePeersThatItAddresses() {
        int size = 12;
        try (LocalCluster cluster = LocalCluster.start(size, RouteKind.AERON)) {
            assertEquals(List.of(), ((RunningRank) cluster.rank(5)).connectedRanks());
            cluster.run(pgas -> {
                RunningRank rank = (RunningRank) pgas;
                // A collective sends to the ranks 1, 2, 4 and 8 ahead, and may watch or fetch from those as far behind.
                Set<Integer> partners = IntStream.of(1, 2, 4, 8, -1, -2, -4, -8)
                        .mapToObj(distance -> Math.floorMod(pgas.rank() + distance, size))
                        .collect(Collectors.toSet());
                int stranger = (pgas.rank() + 5) % size;
                assertFalse(partners.contains(stranger));
                try (Window window = pgas.createWindow(8)) {
                    window.fence();
                    pgas.allToAll(new long[size][1]);
                    pgas.memory().flush(stranger);
                    assertTrue(partners.containsAll(rank.connectedRanks()), rank.connectedRanks()::toString);

                    pgas.memory().nonBlocking().putLong(window.pointer(stranger), 1);
                    window.fence();
                    assertEquals(
                            List.of(stranger),
                            rank.connectedRanks().stream()
                                    .filter(peer -> !partners.contains(peer))
                                    .toList());
                }
            });
        }
    }
}
