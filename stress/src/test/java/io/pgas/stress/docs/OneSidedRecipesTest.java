package io.pgas.stress.docs;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.Extremum;
import io.pgas.GlobalMemory;
import io.pgas.GlobalPtr;
import io.pgas.LocalCluster;
import io.pgas.NonBlocking;
import io.pgas.Pgas;
import io.pgas.PgasConfig;
import io.pgas.Reduction;
import io.pgas.RouteKind;
import io.pgas.Span;
import io.pgas.Strides;
import io.pgas.Team;
import io.pgas.Window;
import io.pgas.samples.LockFreeStack;
import io.pgas.testing.Layout;
import io.pgas.testing.Ranks;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs the examples of the pages on memory, which {@link RecipesAreRunTest} holds equal to these. */
@Tag("processes")
class OneSidedRecipesTest {
    /** The examples that join by the environment. */
    @SuppressWarnings("UnusedVariable")
    static final class Joining {
        static void main() {
            try (Pgas pgas = Pgas.join();
                    Window window = pgas.createWindow(8 * 100)) {
                int right = (pgas.rank() + 1) % pgas.size();
                double[] row = new double[100];
                pgas.memory().nonBlocking().put(window.pointer(right), row);
                window.fence();
                pgas.memory().get(window.pointer(pgas.rank()), row);
                double total = pgas.allReduce(Reduction.SUM, row[0]);
            }

            try (Pgas pgas = Pgas.join(PgasConfig.builder()
                    .environment()
                    .timeout(Duration.ofSeconds(10))
                    .build())) {
                IO.println("ranks " + pgas.allReduce(Reduction.SUM, 1));
            }
        }
    }

    @Test
    void joining() {
        assertEquals(List.of("ranks 2", "ranks 2"), Ranks.run(2, Layout.SHM, Joining.class));
    }

    @Test
    void theProgramOfTheGuideCountsEveryPrimeOnce() {
        assertEquals(List.of("1228 of 1229 primes are on odd ranks"), Ranks.run(4, Layout.SHM, Primes.class));
    }

    @ParameterizedTest
    @EnumSource(names = {"MAPPED", "AERON"})
    void aColumnOfAMatrix(RouteKind route) {
        try (LocalCluster cluster = LocalCluster.start(2, route)) {
            GlobalMemory memory = cluster.rank(0).memory();
            int rows = 2;
            int columns = 5;
            GlobalPtr matrix = cluster.rank(1).attach(80).pointer();
            memory.put(matrix, new double[] {0, 1, 2, 3, 4, 5, 6, 7, 8, 9});
            double[] column = new double[rows];

            memory.get(matrix.plus(3 * 8), Span.of(column), new Strides(rows, 1, 1, columns));

            assertArrayEquals(new double[] {3, 8}, column);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MAPPED", "AERON"})
    void withoutBlocking(RouteKind route) {
        try (LocalCluster cluster = LocalCluster.start(2, route)) {
            GlobalMemory memory = cluster.rank(0).memory();
            GlobalPtr histogram = cluster.rank(1).attach(40).pointer();
            GlobalPtr counter = histogram.plus(16);
            GlobalPtr above = histogram.plus(24);
            GlobalPtr below = histogram.plus(32);
            memory.put(counter, new long[] {5, 6, 7});
            long bin = 1;
            long[] top = new long[1];
            long[] bottom = new long[1];

            NonBlocking started = memory.nonBlocking();
            started.accumulateLong(histogram.plus(8 * bin), Reduction.SUM, 1);
            CompletableFuture<Long> ticket = started.getAndAddLong(counter, 1);
            CompletableFuture<Void> halo = started.track(transfers -> {
                transfers.get(above, top);
                transfers.get(below, bottom);
            });
            memory.flush();

            halo.join();
            assertEquals(
                    List.of(1L, 5L, 6L, 7L),
                    List.of(memory.getLong(histogram.plus(8)), ticket.join(), top[0], bottom[0]));
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MAPPED", "AERON"})
    void aSignal(RouteKind route) {
        try (LocalCluster cluster = LocalCluster.start(2, route)) {
            int sender = 0;
            GlobalMemory memory = cluster.rank(sender).memory();
            GlobalPtr inbox = cluster.rank(1).attach(16).pointer();
            GlobalPtr arrived = inbox.plus(8);
            long[] message = {42};

            memory.nonBlocking().putSignal(inbox, Span.of(message), arrived, Reduction.SUM, 1);
            memory.waitUntil(arrived, count -> count >= 1, sender);

            assertEquals(42, memory.getLong(inbox));
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MAPPED", "AERON"})
    void aLockedUpdate(RouteKind route) {
        try (LocalCluster cluster = LocalCluster.start(3, route)) {
            cluster.run(pgas -> {
                try (Window window = pgas.createWindow(8)) {
                    GlobalMemory memory = pgas.memory();
                    int target = 0;
                    long amount = 5;
                    long[] account = new long[1];

                    window.lock(target);
                    try {
                        memory.get(window.pointer(target), account);
                        account[0] += amount;
                        memory.nonBlocking().put(window.pointer(target), account);
                    } finally {
                        window.unlock(target);
                    }

                    window.fence();
                    assertEquals(15, memory.getLong(window.pointer(target)));
                }
            });
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MAPPED", "AERON"})
    void anArrayOfDoublesIsReadAtomically(RouteKind route) {
        try (LocalCluster cluster = LocalCluster.start(2, route)) {
            GlobalMemory memory = cluster.rank(0).memory();
            double[] stored = {-0.0, 1.5, Double.NaN};
            int length = stored.length;
            GlobalPtr array = cluster.rank(1).attach(8L * length).pointer();
            memory.put(array, stored);

            long[] bits = new long[length];
            memory.getAndAccumulate(array, Reduction.OR, Span.of(bits), Span.of(bits));
            double[] values =
                    Arrays.stream(bits).mapToDouble(Double::longBitsToDouble).toArray();

            assertArrayEquals(stored, values);
            memory.get(array, values);
            assertArrayEquals(stored, values);
        }
    }

    /** Rank 0 writes to rank 1 and then to rank 2. Rank 2 posts first, which must not let rank 0 into rank 1's window. */
    @ParameterizedTest
    @EnumSource(names = {"MAPPED", "AERON"})
    void anEarlyPostDoesNotPassForAnotherTargets(RouteKind route) {
        try (LocalCluster cluster = LocalCluster.start(3, route)) {
            cluster.run(pgas -> {
                try (Window data = pgas.createWindow(8)) {
                    GlobalMemory memory = pgas.memory();
                    if (pgas.rank() == 0) {
                        for (int target : List.of(1, 2)) {
                            epoch(memory, data, new int[0], new int[] {target}, 9);
                        }
                    } else {
                        GlobalPtr own = data.pointer(pgas.rank());
                        if (pgas.rank() == 1) {
                            assertTrue(
                                    memory.waitUntil(own, value -> value != 0, Duration.ofMillis(300))
                                            .isEmpty(),
                                    "written before the post");
                        }
                        epoch(memory, data, new int[] {0}, new int[0], 0);
                        assertEquals(9, memory.getLong(own));
                    }
                }
            });
        }
    }

    /** Runs the actors of the jcstress example, in a JVM of their own since it keeps its cluster for good. */
    static final class Actors {
        static void main() {
            System.setProperty("route", "MAPPED");
            var state = new PushThenPop();
            var result = new JJ_Result();
            var first = CompletableFuture.runAsync(() -> state.first(result));
            state.second(result);
            first.join();
            IO.println(result.r1 * result.r2 + " " + (result.r1 + result.r2));
        }
    }

    @Test
    void theActorsOfTheStressTestPopEachValueOnce() {
        assertEquals(List.of("2 3"), Ranks.run(1, Layout.SHM, Actors.class));
    }

    @Test
    void aStackInALocalCluster() {
        try (LocalCluster cluster = LocalCluster.start(3, RouteKind.AERON)) {
            GlobalPtr top = cluster.rank(0).attach(Long.BYTES).pointer();
            cluster.run(pgas -> {
                LockFreeStack stack = new LockFreeStack(pgas, top);
                stack.push(pgas.rank());
                assertTrue(stack.pop().isPresent());
            });
        }
    }

    @Test
    void theHeaviestRowOfAGrid() {
        try (LocalCluster cluster = LocalCluster.start(6, RouteKind.MAPPED)) {
            double[] values = {9, 0, 5, 6, 1, 8};
            cluster.run(pgas -> assertEquals(1, heaviestRow(pgas, 2, values[pgas.rank()])));
        }
    }

    private static long heaviestRow(Pgas pgas, int columns, double value) {
        try (Team row = pgas.split(pgas.rank() / columns, pgas.rank());
                Team column = pgas.split(pgas.rank() % columns, pgas.rank())) {
            double rowTotal = row.allReduce(Reduction.SUM, value);
            Extremum heaviest = column.allReduceWithLocation(Reduction.MAX, rowTotal, column.rank());
            return heaviest.location();
        }
    }

    private static void epoch(GlobalMemory memory, Window window, int[] origins, int[] targets, long value) {
        window.post(origins);
        window.start(targets);
        for (int target : targets) {
            memory.nonBlocking().putLong(window.pointer(target), value);
        }
        window.complete();
        window.awaitCompletion();
    }
}
