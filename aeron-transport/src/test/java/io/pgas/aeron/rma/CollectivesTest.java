package io.pgas.aeron.rma;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertThrowsExactly;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.LocalCluster;
import io.pgas.Pgas;
import io.pgas.PgasException;
import io.pgas.Reduction;
import io.pgas.Span;
import io.pgas.testing.Layout;
import io.pgas.testing.Ranks;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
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
                CollectivesTest.checkAll(pgas);
                IO.println("checked");
            }
        }
    }

    @Tag("processes")
    @Test
    void collectivesCrossProcessesOnBothRoutes() {
        assertEquals(Collections.nCopies(3, "checked"), Ranks.run(3, Layout.hosts(2), AllCollectives.class));
    }

    /** Empty, inline, lent, and too long to gather for a reduction. */
    private static final int[] LENGTHS = {0, 1, 100, 20_000};

    @ParameterizedTest
    @CsvSource({"1, 1", "2, 1", "3, 3", "6, 2", "8, 1", "13, 1"})
    void everyCollectiveIsRightAtEverySize(int size, int hosts) {
        try (LocalCluster cluster = LocalCluster.start(size, config -> config.hosts(hosts))) {
            cluster.run(CollectivesTest::checkAll);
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
        List<Consumer<Pgas>> mistakes = List.of(
                pgas -> pgas.broadcast(4, 1),
                pgas -> pgas.broadcast(0, Span.of(Span.of(new long[1]).segment().asReadOnly())),
                pgas -> pgas.allGather(Span.of(new long[1]), Span.of(new long[3])),
                pgas -> pgas.allReduce(Reduction.XOR, 1.0),
                pgas -> pgas.allReduce(null, 1),
                pgas -> pgas.allToAll(new long[3][0]),
                pgas -> pgas.allToAll(new long[4][]),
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

    /** Runs on every rank, here and in separate processes. */
    static void checkAll(Pgas pgas) {
        int size = pgas.size();
        for (int root = 0; root < size; root++) {
            assertEquals(root, pgas.broadcast(root, pgas.rank()));
        }
        assertArrayEquals(LongStream.range(0, size).toArray(), pgas.allGather(pgas.rank()));
        assertEquals(size - 1, pgas.allReduce(Reduction.REPLACE, pgas.rank()));
        assertEquals(-0.5 * (size - 1), pgas.allReduce(Reduction.MIN, -0.5 * pgas.rank()));
        for (int length : LENGTHS) {
            long[] data = longsOf(pgas.rank(), length);
            long[] all = new long[size * length];
            pgas.allGather(Span.of(data), Span.of(all));
            long[] sums = new long[length];
            for (int peer = 0; peer < size; peer++) {
                long[] expected = longsOf(peer, length);
                assertArrayEquals(expected, Arrays.copyOfRange(all, peer * length, (peer + 1) * length));
                Arrays.setAll(sums, index -> sums[index] + expected[index]);
            }
            pgas.allReduce(Reduction.SUM, Span.of(data));
            assertArrayEquals(sums, data);

            data = longsOf(pgas.rank(), length);
            pgas.broadcast(size / 2, Span.of(data));
            assertArrayEquals(longsOf(size / 2, length), data);
            checkAllToAll(pgas, length / 4);
        }
        checkSameBits(pgas);
    }

    private static void checkAllToAll(Pgas pgas, int longest) {
        int[][] outgoing = new int[pgas.size()][];
        Arrays.setAll(outgoing, peer -> message(pgas.rank(), peer, longest));
        int[][] incoming = pgas.allToAll(outgoing);
        for (int peer = 0; peer < pgas.size(); peer++) {
            assertArrayEquals(message(peer, pgas.rank(), longest), incoming[peer]);
        }
    }

    /** Sums of such unlike magnitudes round differently in almost every order. */
    private static void checkSameBits(Pgas pgas) {
        Random random = new Random(pgas.rank());
        double[] many = IntStream.range(0, 3_000)
                .mapToDouble(_ -> Math.scalb(random.nextGaussian(), random.nextInt(40)))
                .toArray();
        double[] few = Arrays.copyOf(many, 100);
        pgas.allReduce(Reduction.SUM, Span.of(many));
        pgas.allReduce(Reduction.SUM, Span.of(few));
        assertArrayEquals(Arrays.copyOf(many, few.length), few);
        double[] onRankZero = many.clone();
        pgas.broadcast(0, Span.of(onRankZero));
        assertArrayEquals(onRankZero, many);
    }

    private static long[] longsOf(int rank, int length) {
        return new Random(rank).longs(length).toArray();
    }

    private static int[] message(int sender, int receiver, int longest) {
        Random random = new Random(sender * 7_919L + receiver * 104_729L);
        return random.ints(random.nextInt(longest + 1)).toArray();
    }
}
