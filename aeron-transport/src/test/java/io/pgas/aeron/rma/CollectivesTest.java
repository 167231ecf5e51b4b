package io.pgas.aeron.rma;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertThrowsExactly;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.LocalCluster;
import io.pgas.OutOfGlobalMemoryException;
import io.pgas.Pgas;
import io.pgas.PgasException;
import io.pgas.Reduction;
import io.pgas.RouteKind;
import io.pgas.Segment;
import io.pgas.Span;
import io.pgas.testing.Layout;
import io.pgas.testing.Ranks;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
final class CollectivesTest {
    static final class AllCollectives {
        static void main() {
            try (Pgas pgas = Pgas.join()) {
                SerialModel.checkAll(pgas);
                IO.println("checked");
            }
        }
    }

    @Tag("processes")
    @Test
    void collectivesCrossProcessesOnBothRoutes() {
        assertEquals(Collections.nCopies(3, "checked"), Ranks.run(3, Layout.hosts(2), AllCollectives.class));
    }

    @ParameterizedTest
    @CsvSource({
        "1, MAPPED",
        "2, MAPPED",
        "3, MAPPED",
        "4, MAPPED",
        "5, MAPPED",
        "6, MAPPED",
        "13, MAPPED",
        "2, AERON",
        "3, AERON"
    })
    void everyCollectiveAgreesWithASerialModel(int size, RouteKind route) {
        try (LocalCluster cluster = LocalCluster.start(size, route)) {
            cluster.run(SerialModel::checkAll);
        }
    }

    @Tag("slow")
    @ParameterizedTest
    @CsvSource({"1, MAPPED", "2, MAPPED", "3, MAPPED", "5, MAPPED", "4, AERON", "5, AERON", "6, AERON"})
    void soItDoesWithDataOfSeveralBlocks(int size, RouteKind route) {
        try (LocalCluster cluster = LocalCluster.start(size, route)) {
            cluster.run(pgas -> {
                SerialModel.checkAll(pgas);
                checkSeveralBlocks(pgas);
            });
        }
    }

    @Test
    void longDataGoesRoundTheRingsOfBothRoutes() {
        try (LocalCluster cluster = LocalCluster.start(3, config -> config.hosts(2))) {
            cluster.run(CollectivesTest::checkSeveralBlocks);
        }
    }

    @Test
    void everyReductionWorksOnEveryTypeThatHasIt() {
        try (LocalCluster cluster = LocalCluster.start(3, RouteKind.MAPPED)) {
            cluster.run(pgas -> {
                for (ValueLayout type : SerialModel.TYPES) {
                    SerialModel model = new SerialModel(pgas, type, 1_501);
                    for (Reduction reduction : Reduction.values()) {
                        if (!model.isReal()
                                || !List.of(Reduction.AND, Reduction.OR, Reduction.XOR)
                                        .contains(reduction)) {
                            model.checkReductions(reduction, 1);
                        }
                    }
                }
            });
        }
    }

    @Test
    void memoryThatIsConfinedToItsThreadCrossesTheNetwork() {
        try (LocalCluster cluster = LocalCluster.start(2, RouteKind.AERON)) {
            cluster.run(pgas -> {
                try (Arena arena = Arena.ofConfined()) {
                    MemorySegment data = arena.allocate(200_003).fill((byte) (pgas.rank() + 1));
                    pgas.broadcast(1, Span.of(data));
                    assertEquals(-1, data.mismatch(arena.allocate(200_003).fill((byte) 2)));
                }
            });
        }
    }

    @Test
    void noRoomForLongDataOnOneRankFailsThemAllWithNothingWrittenAndTheyGoOn() {
        try (LocalCluster cluster = LocalCluster.start(3, config -> config.heapLimit(4 << 20))) {
            cluster.run(pgas -> {
                long[] data = new long[100_000];
                data[0] = 1;
                pgas.allReduce(Reduction.SUM, Span.of(data).slice(0, 1_000));
                List<Segment> filling = new ArrayList<>();
                if (pgas.rank() == 1) {
                    assertThrows(OutOfGlobalMemoryException.class, () -> {
                        while (true) {
                            filling.add(pgas.attach(64 << 10));
                        }
                    });
                }
                assertThrows(OutOfGlobalMemoryException.class, () -> pgas.allReduce(Reduction.SUM, Span.of(data)));
                assertThrows(OutOfGlobalMemoryException.class, () -> pgas.allToAll(new long[][] {data, data, data}));
                assertEquals(3, data[0]);
                pgas.allReduce(Reduction.SUM, Span.of(data).slice(0, 1_000));
                filling.forEach(Segment::close);
                pgas.allReduce(Reduction.SUM, Span.of(data));
                assertEquals(27, data[0]);
            });
        }
    }

    @Test
    void ranksThatDisagreeAllThrowWithNothingWrittenAndGoOn() {
        try (LocalCluster cluster = LocalCluster.start(5, config -> config.hosts(2))) {
            cluster.run(pgas -> {
                long[] data = new long[30_000];
                Arrays.fill(data, pgas.rank() + 1);
                long[] before = data.clone();
                Span all = Span.of(data);
                List<Runnable> calls = List.of(
                        pgas::barrier,
                        () -> pgas.broadcast(0, all.slice(0, 2)),
                        () -> pgas.broadcast(1, all.slice(0, 2)),
                        () -> pgas.broadcast(1, all),
                        () -> pgas.allGather(all.slice(0, 2), all.slice(0, 10)),
                        () -> pgas.allGather(all.slice(0, 3), all.slice(0, 15)),
                        () -> pgas.allReduce(Reduction.SUM, all),
                        () -> pgas.allReduce(Reduction.SUM, all.slice(0, 1)),
                        () -> pgas.allReduce(Reduction.MAX, all.slice(0, 1)),
                        () -> pgas.allReduce(Reduction.MAX, 1.0),
                        () -> pgas.allToAll(new long[5][1]),
                        () -> pgas.allToAll(new int[5][2]),
                        () -> pgas.allToAll(all.slice(0, 10_000), all.slice(10_000, 10_000)),
                        () -> pgas.gather(0, all.slice(0, 2), all.slice(0, 10)),
                        () -> pgas.reduce(0, Reduction.SUM, all),
                        () -> pgas.reduce(1, Reduction.SUM, all),
                        () -> pgas.scan(Reduction.SUM, all),
                        () -> pgas.exclusiveScan(Reduction.SUM, all),
                        () -> pgas.allReduceWithLocation(Reduction.MAX, all.slice(0, 1), all.slice(1, 1)),
                        () -> pgas.split(0, 0),
                        () -> pgas.createWindow(8));
                for (int usual = 0; usual < calls.size(); usual++) {
                    for (int odd = 0; odd < usual; odd++) {
                        Runnable call = calls.get(pgas.rank() == (usual + odd) % 5 ? odd : usual);
                        String message = assertThrowsExactly(PgasException.class, call::run)
                                .getMessage();
                        assertTrue(message.matches(".* while rank \\d called .*"), message);
                    }
                }
                assertArrayEquals(before, data);
                assertEquals(5, pgas.allReduce(Reduction.SUM, 1));
            });
        }
    }

    @Test
    void aBadArgumentOnOneRankFailsThemAllAndNamesIt() {
        Span eight = Span.of(new long[8]);
        List<Consumer<Pgas>> mistakes = List.of(
                pgas -> pgas.broadcast(4, 1),
                pgas -> pgas.broadcast(0, Span.of(Span.of(new long[1]).segment().asReadOnly())),
                pgas -> pgas.allGather(Span.of(new long[1]), Span.of(new long[3])),
                pgas -> pgas.allReduce(Reduction.XOR, 1.0),
                pgas -> pgas.allReduce(null, 1),
                pgas -> pgas.allToAll(new long[3][0]),
                pgas -> pgas.allToAll(new long[4][]),
                pgas -> pgas.allToAll(Span.of(new long[5]), Span.of(new long[5])),
                pgas -> pgas.allToAll(eight.slice(0, 4), eight.slice(3, 4)),
                pgas -> pgas.gather(2, eight, null),
                pgas -> pgas.reduce(-1, Reduction.SUM, eight),
                pgas -> pgas.scan(Reduction.OR, Span.of(new float[1])),
                pgas -> pgas.allReduceWithLocation(Reduction.SUM, 1, 1),
                pgas -> pgas.allReduceWithLocation(Reduction.MIN, eight, eight),
                pgas -> pgas.allReduceWithLocation(Reduction.MIN, eight, Span.of(new int[8])),
                pgas -> pgas.createWindow(-1));
        try (LocalCluster cluster = Clusters.mixed()) {
            cluster.run(pgas -> {
                for (Consumer<Pgas> mistake : mistakes) {
                    if (pgas.rank() == 2) {
                        RuntimeException own = assertThrows(RuntimeException.class, () -> mistake.accept(pgas));
                        assertTrue(own instanceof IllegalArgumentException || own instanceof NullPointerException);
                    } else {
                        String message = assertThrows(PgasException.class, () -> pgas.broadcast(0, 1))
                                .getMessage();
                        assertTrue(message.contains("rank 2 passed a bad argument"), message);
                    }
                }
                assertEquals(4, pgas.allReduce(Reduction.SUM, 1));
            });
        }
    }

    /** Over a mebibyte, and enough for a broadcast to go along a chain. */
    private static void checkSeveralBlocks(Pgas pgas) {
        SerialModel model = new SerialModel(pgas, ValueLayout.JAVA_DOUBLE, Math.max(4, pgas.size()) * 32_768 + 1_237);
        model.checkCopies(pgas.size() / 2);
        model.checkReductions(Reduction.SUM, pgas.size() / 2);
        model.checkLocations(Reduction.MIN);
    }
}
