package io.pgas.aeron.rma;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertThrowsExactly;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.GlobalMemory;
import io.pgas.InvalidPointerException;
import io.pgas.LocalCluster;
import io.pgas.PgasException;
import io.pgas.RankUnavailableException;
import io.pgas.Reduction;
import io.pgas.RouteKind;
import io.pgas.Span;
import io.pgas.Team;
import io.pgas.Window;
import io.pgas.testing.Threads;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
final class TeamTest {
    /** Ranks 0 to 2 map each other, and so do 3 to 5. */
    private static final LocalCluster CLUSTER = LocalCluster.start(6, config -> config.hosts(2));

    @AfterAll
    static void stop() {
        CLUSTER.close();
    }

    @Test
    void membersAreNumberedByKeyAndThenByRankAndATeamOutlivesItsParent() {
        CLUSTER.run(pgas -> {
            int[] keys = {7, Integer.MIN_VALUE, 7, 0, Integer.MAX_VALUE, -1};
            Team parent = pgas.split(pgas.rank() == 3 ? Integer.MIN_VALUE : -1, keys[pgas.rank()]);
            int[] expected = pgas.rank() == 3 ? new int[] {3} : new int[] {1, 5, 0, 2, 4};
            assertArrayEquals(expected, clusterRanks(parent));
            assertEquals(pgas.rank(), expected[parent.rank()]);
            assertThrows(IllegalArgumentException.class, () -> parent.clusterRank(parent.size()));

            try (Team child = parent.split(parent.rank() % 2, 0)) {
                parent.close();
                parent.close();
                assertThrows(IllegalStateException.class, parent::barrier);
                long[] members = switch (pgas.rank()) {
                    case 3 -> new long[] {3};
                    case 2, 5 -> new long[] {5, 2};
                    default -> new long[] {1, 0, 4};
                };
                assertArrayEquals(members, child.allGather(pgas.rank()));
            }
        });
    }

    @Test
    void rowsColumnsAndTheWholeClusterMakeTheirCollectivesAtOnce() {
        CLUSTER.run(pgas -> {
            try (Team row = pgas.split(pgas.rank() / 3, -pgas.rank());
                    Team column = pgas.split(pgas.rank() % 3, 0)) {
                List<Runnable> work = List.of(
                        () -> SerialModel.checkAll(row),
                        () -> SerialModel.checkAll(column),
                        () -> new SerialModel(pgas, JAVA_DOUBLE, 5_003).checkReductions(Reduction.SUM, 4));
                Threads.runAll(
                        Thread.ofVirtual(),
                        work.size(),
                        index -> work.get(index).run());
            }
        });
    }

    @Test
    void aMistakeFailsOnlyItsOwnTeamWhichGoesOn() {
        CLUSTER.run(pgas -> {
            try (Team team = pgas.split(pgas.rank() % 2, 0)) {
                Runnable call = pgas.rank() == 4 ? team::barrier : () -> team.scan(Reduction.SUM, 1);
                if (pgas.rank() % 2 == 0) {
                    String message =
                            assertThrowsExactly(PgasException.class, call::run).getMessage();
                    assertTrue(message.contains("rank 4 called barrier()"), message);
                    assertTrue(message.contains("scan(SUM, long[1])"), message);
                } else {
                    call.run();
                }
                assertEquals(3, team.allReduce(Reduction.SUM, 1));
            }
        });
    }

    @Test
    void aMemberThatClosesTheTeamIsNamedByTheRestAndTheClusterGoesOn() {
        CLUSTER.run(pgas -> {
            for (int leaver : new int[] {0, 4}) {
                try (Team team = pgas.split(0, -pgas.rank())) {
                    if (pgas.rank() == leaver) {
                        team.close();
                    }
                    for (int attempt = 0; pgas.rank() != leaver && attempt < 2; attempt++) {
                        Runnable call = () -> team.allReduce(Reduction.SUM, Span.of(new long[5_000]));
                        assertEquals(
                                leaver,
                                assertThrows(RankUnavailableException.class, call::run)
                                        .rank());
                    }
                    pgas.barrier();
                }
            }
        });
    }

    @Test
    void aTeamsWindowUsesItsNumbersAndOutlivesIt() {
        CLUSTER.run(pgas -> {
            GlobalMemory memory = pgas.memory();
            Team team = pgas.split(pgas.rank() % 2, -pgas.rank());
            try (Window window = team.createWindow(8)) {
                team.close();
                assertEquals(4 + pgas.rank() % 2, window.pointer(0).rank());
                assertThrows(IllegalArgumentException.class, () -> window.pointer(3));
                for (int round = 0; round < 20; round++) {
                    window.lock(0);
                    memory.nonBlocking().putLong(window.pointer(0), memory.getLong(window.pointer(0)) + 1);
                    window.unlock(0);
                }
                window.fence();
                assertEquals(60, memory.getLong(window.pointer(0)));

                // Unlocking flushes the part's rank, and not the one that has its number in the cluster.
                window.lock(0);
                memory.nonBlocking().putLong(window.pointer(0).plus(8), 1);
                assertThrows(InvalidPointerException.class, () -> window.unlock(0));
            }
        });
    }

    @Test
    void closedTeamsGiveTheirMemoryBack() {
        try (LocalCluster cluster = LocalCluster.start(2, config -> config.heapLimit(4 << 20))) {
            cluster.run(pgas -> {
                Span data = Span.of(new long[40_000]);
                // Either the mailboxes or the channels alone would fill the heap.
                for (int round = 0; round < 5_000; round++) {
                    try (Team team = pgas.split(0, 0)) {
                        if (round % 200 == 0) {
                            team.broadcast(0, data.slice(0, 20_000));
                            Window window = team.createWindow(8);
                            team.broadcast(0, data);
                            window.close();
                        }
                    }
                }
            });
        }
    }

    /** A close waits for a second before it goes on in the background. */
    @Tag("slow")
    @Test
    void twoTeamsWindowsCloseInEitherOrder() {
        try (LocalCluster cluster = LocalCluster.start(2, RouteKind.MAPPED)) {
            cluster.run(pgas -> {
                List<Window> windows = List.of(
                        pgas.split(0, 0).createWindow(8), pgas.split(0, 0).createWindow(8));
                CompletableFuture<Void> returned = new CompletableFuture<>();
                CompletableFuture<Void> first = Threads.start(() -> {
                    windows.get(pgas.rank()).close();
                    returned.complete(null);
                    pgas.memory().flush();
                });
                returned.join();
                windows.get(1 - pgas.rank()).close();
                first.join();
                pgas.barrier();
                for (Window window : windows) {
                    assertThrows(
                            InvalidPointerException.class, () -> pgas.memory().getLong(window.pointer(pgas.rank())));
                }
            });
        }
    }

    private static int[] clusterRanks(Team team) {
        return IntStream.range(0, team.size()).map(team::clusterRank).toArray();
    }
}
