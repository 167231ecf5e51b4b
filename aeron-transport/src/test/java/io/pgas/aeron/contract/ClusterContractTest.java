package io.pgas.aeron.contract;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.GlobalPtr;
import io.pgas.LocalCluster;
import io.pgas.OutOfGlobalMemoryException;
import io.pgas.Pgas;
import io.pgas.PgasConfig;
import io.pgas.Reduction;
import io.pgas.RouteKind;
import io.pgas.Segment;
import io.pgas.Transfers;
import io.pgas.testing.Access;
import io.pgas.testing.Scratch;
import io.pgas.testing.Threads;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Collectives and closing, with one rank on the own route and three on the others. */
@ParameterizedClass(name = "{0}")
@EnumSource(RouteKind.class)
class ClusterContractTest {
    @Parameter
    RouteKind route;

    private Scratch heaps;
    private LocalCluster cluster;

    @BeforeEach
    void start() {
        heaps = Scratch.inSharedMemory();
        cluster = LocalCluster.start(
                route == RouteKind.OWN ? 1 : 3,
                config -> config.directory(heaps.path())
                        .transport(route == RouteKind.AERON ? PgasConfig.Transport.AERON : PgasConfig.Transport.SHM));
    }

    @AfterEach
    void closingLeavesNoFile() {
        try (Scratch directory = heaps) {
            cluster.close();
            assertEquals(List.of(), directory.contents());
        }
    }

    @Test
    void nobodyLeavesABarrierBeforeEverybodysWritesAreVisible() {
        cluster.run(pgas -> {
            GlobalPtr counter = pgas.broadcast(0, pgas.attach(8).pointer());
            for (long round = 1; round <= 200; round++) {
                Transfers adder = round % 2 == 0 ? pgas.memory() : pgas.memory().nonBlocking();
                adder.accumulateLong(counter, Reduction.SUM, 1);
                pgas.barrier();
                assertEquals(round * pgas.size(), pgas.memory().getLong(counter));
                pgas.barrier();
            }
        });
    }

    @Test
    void broadcastAndAllGatherCarryAnyBitsFromEveryRank() {
        cluster.run(pgas -> {
            for (int round = 0; round < 60; round++) {
                int root = round % pgas.size();
                assertEquals(token(round, root), pgas.broadcast(root, token(round, pgas.rank())));
                int number = round;
                assertEquals(
                        IntStream.range(0, pgas.size())
                                .mapToObj(rank -> token(number, rank))
                                .toList(),
                        pgas.allGather(token(round, pgas.rank())));
            }
            assertEquals(GlobalPtr.NULL, pgas.broadcast(0, GlobalPtr.NULL));
            assertThrows(UnsupportedOperationException.class, pgas.allGather(GlobalPtr.NULL)::clear);
        });
    }

    @Test
    void interruptedAndVirtualThreadsMakeFirstContactTakePartAndClose() {
        Threads.runAll(Thread.ofVirtual(), cluster.size(), rank -> {
            Pgas pgas = cluster.rank(rank);
            Thread.currentThread().interrupt();
            for (GlobalPtr word : pgas.allGather(pgas.attach(8).pointer())) {
                pgas.memory().getAndAddLong(word, 1);
            }
            pgas.barrier();
            assertTrue(Thread.interrupted());
        });
        cluster.run(pgas -> {
            Thread.currentThread().interrupt();
            pgas.barrier();
            pgas.close();
            assertTrue(Thread.interrupted());
        });
    }

    @Test
    void badArgumentsAreRefusedAndChangeNothing() {
        cluster.run(pgas -> {
            assertThrows(IllegalArgumentException.class, () -> pgas.attach(-1));
            assertThrows(OutOfGlobalMemoryException.class, () -> pgas.attach(Long.MAX_VALUE));
            assertThrows(IllegalArgumentException.class, () -> pgas.routeKind(-1));
            assertThrows(IllegalArgumentException.class, () -> pgas.routeKind(pgas.size()));
            assertThrows(IllegalArgumentException.class, () -> pgas.broadcast(pgas.size(), GlobalPtr.NULL));
            assertEquals(RouteKind.OWN, pgas.routeKind(pgas.rank()));
            assertEquals(route, pgas.routeKind((pgas.rank() + 1) % pgas.size()));
            pgas.barrier();
        });
    }

    @Test
    void afterCloseEveryCallThrowsAndClosingAgainDoesNothing() {
        cluster.run(pgas -> {
            Segment segment = pgas.attach(8);
            List<GlobalPtr> words = pgas.allGather(segment.pointer());
            words.forEach(pgas.memory()::getLong);
            pgas.close();

            for (GlobalPtr word : words) {
                for (Access access : Access.ALL) {
                    assertThrows(IllegalStateException.class, () -> access.apply(pgas.memory(), word), access.name());
                }
            }
            assertThrows(IllegalStateException.class, () -> pgas.attach(8));
            assertThrows(IllegalStateException.class, () -> pgas.routeKind(0));
            assertThrows(IllegalStateException.class, pgas.memory()::flush);
            assertThrows(IllegalStateException.class, pgas::barrier);
            assertThrows(IllegalStateException.class, () -> pgas.broadcast(0, GlobalPtr.NULL));
            assertThrows(IllegalStateException.class, () -> pgas.allGather(GlobalPtr.NULL));
            segment.close();
            pgas.close();
        });
    }

    private static GlobalPtr token(int round, int rank) {
        return new GlobalPtr((round * 1024L + rank + 1) * 0x9E3779B97F4A7C15L);
    }
}
