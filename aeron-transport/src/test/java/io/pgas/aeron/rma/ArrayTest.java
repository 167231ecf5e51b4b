package io.pgas.aeron.rma;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.management.ThreadMXBean;
import io.pgas.ArrayBlock;
import io.pgas.ArrayShape;
import io.pgas.GlobalArray;
import io.pgas.GlobalDoubleArray;
import io.pgas.GlobalFloatArray;
import io.pgas.GlobalIntArray;
import io.pgas.GlobalLongArray;
import io.pgas.LocalCluster;
import io.pgas.OutOfGlobalMemoryException;
import io.pgas.RankUnavailableException;
import io.pgas.Reduction;
import io.pgas.RouteKind;
import io.pgas.Span;
import io.pgas.Team;
import io.pgas.internal.runtime.RunningRank;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** Every array here spans all three routes. */
class ArrayTest {
    private static final LocalCluster CLUSTER = Clusters.mixed();

    static final List<ArrayShape> SHAPES = List.of(
            ArrayShape.of(3),
            ArrayShape.of(101).withHalo(2),
            ArrayShape.of(6).withPeriodicHalo(5),
            ArrayShape.of(7, 9).withHalo(1),
            ArrayShape.of(7, 9).withPeriodicHalo(4),
            ArrayShape.of(3, 5).withGridRows(4).withHalo(2),
            ArrayShape.of(5, 11).withGridRows(1).withPeriodicHalo(1),
            ArrayShape.of(13, 3).withGridRows(4));

    @AfterAll
    static void stop() {
        CLUSTER.close();
    }

    @ParameterizedTest
    @FieldSource("SHAPES")
    void rangesBlocksAndListsAgreeWithAPlainArray(ArrayShape shape) {
        CLUSTER.run(pgas -> {
            try (GlobalIntArray array = GlobalIntArray.create(pgas, shape)) {
                int[] model = new int[(int) array.length()];
                SplittableRandom random = new SplittableRandom(1);
                for (int step = 0; step < 24; step++) {
                    change(array, model, random, step % 6, random.nextInt(pgas.size()) == pgas.rank());
                    pgas.barrier();
                }
                int[] found = new int[model.length];
                array.get(0, Span.of(found));
                assertArrayEquals(model, found);
                long[] indexes = random.longs(20, 0, model.length).toArray();
                int[] gathered = new int[indexes.length];
                array.gather(indexes, Span.of(gathered));
                assertArrayEquals(valuesAt(model, indexes), gathered);

                ArrayBlock own = array.localBlock();
                int[] block = new int[(int) own.length()];
                array.get(own, Span.of(block));
                assertArrayEquals(valuesAt(model, indexesOf(array, own)), block);
                for (long index : indexesOf(array, own)) {
                    long at = array.localIndex(index / shape.columns(), index % shape.columns());
                    assertEquals(model[(int) index], array.local().getAtIndex(JAVA_INT, at));
                    assertEquals(pgas.rank(), array.rankOf(index));
                }
                assertEquals(model.length, pgas.allReduce(Reduction.SUM, array.localLength()));
            }
        });
    }

    @ParameterizedTest
    @FieldSource("SHAPES")
    void halosMirrorTheirOwnersInEveryRoundWithNoBarrier(ArrayShape shape) {
        CLUSTER.run(pgas -> {
            try (GlobalLongArray array = GlobalLongArray.create(pgas, shape)) {
                ArrayBlock own = array.localBlock();
                long above = shape.dimensions() == 1 ? 0 : shape.halo();
                for (long round = 1; round <= 20; round++) {
                    for (long index : indexesOf(array, own)) {
                        array.set(index, 1000 * round + index);
                    }
                    array.exchangeHalo();
                    for (long row = own.row() - above; own.length() > 0 && row < own.endRow() + above; row++) {
                        for (long column = own.column() - shape.halo();
                                column < own.endColumn() + shape.halo();
                                column++) {
                            long index = array.index(
                                    Math.floorMod(row, shape.rows()), Math.floorMod(column, shape.columns()));
                            boolean inside = row >= 0 && row < shape.rows() && column >= 0 && column < shape.columns();
                            assertEquals(
                                    inside || shape.isPeriodic() ? 1000 * round + index : 0,
                                    array.local().getAtIndex(JAVA_LONG, array.localIndex(row, column)));
                        }
                    }
                }
            }
        });
    }

    @Test
    void elementsOfEveryTypeAreAtomicAgainstListsAndRanges() {
        CLUSTER.run(pgas -> {
            try (GlobalIntArray ints = GlobalIntArray.create(pgas, 5);
                    GlobalLongArray longs = GlobalLongArray.create(pgas, 5);
                    GlobalFloatArray floats = GlobalFloatArray.create(pgas, 5);
                    GlobalDoubleArray doubles = GlobalDoubleArray.create(pgas, 5)) {
                int count = 5000;
                long[] indexes = LongStream.range(0, count).map(at -> at % 5).toArray();
                float[] halves = new float[count];
                Arrays.fill(halves, -0.5f);
                ints.accumulate(
                        indexes,
                        Reduction.SUM,
                        Span.of(IntStream.range(0, count).map(_ -> -1).toArray()));
                longs.accumulate(
                        indexes,
                        Reduction.SUM,
                        Span.of(LongStream.range(0, count).map(_ -> 1L << 33).toArray()));
                floats.accumulate(indexes, Reduction.SUM, Span.of(halves));
                doubles.accumulate(0, Reduction.SUM, Span.of(new double[] {1, 1, 1, 1, 1}));
                for (int index = 0; index < 5; index++) {
                    ints.getAndAdd(index, -1);
                    longs.getAndAdd(index, 1L << 33);
                    floats.getAndAdd(index, -0.5f);
                    doubles.getAndAdd(index, 0.25);
                }
                pgas.barrier();
                int own = pgas.rank() == 0 ? 4 : pgas.rank() - 1;
                assertEquals(-4004, ints.getAndAccumulate(own, Reduction.MAX, -7));
                assertEquals(4004L << 33, longs.getAndAccumulate(own, Reduction.MIN, -7));
                assertEquals(-2002, floats.getAndAccumulate(own, Reduction.MAX, -7));
                assertEquals(5, doubles.getAndAccumulate(own, Reduction.MIN, -7));
                assertTrue(ints.compareAndSet(own, -7, 1) && longs.compareAndSet(own, -7, 1));
                assertTrue(floats.compareAndSet(own, -7, 1) && doubles.compareAndSet(own, -7, 1));
                assertFalse(floats.compareAndSet(own, -7, 2) || doubles.compareAndSet(own, -7, 2));
                assertEquals(4, ints.get(own) + longs.get(own) + floats.get(own) + doubles.get(own));
            }
        });
    }

    @Test
    void anArrayOnATeamUsesTheTeamsNumbers() {
        CLUSTER.run(pgas -> {
            try (Team team = pgas.split(pgas.rank() % 2, -pgas.rank());
                    GlobalIntArray array =
                            GlobalIntArray.create(team, ArrayShape.of(2).withPeriodicHalo(1))) {
                int other = 1 - team.rank();
                assertEquals(other, array.rankOf(other));
                assertEquals(pgas.rank() ^ 2, array.pointer(other).rank());
                array.scatter(new long[] {other}, Span.of(new int[] {pgas.rank()}));
                team.barrier();
                array.exchangeHalo();
                assertArrayEquals(
                        new int[] {pgas.rank(), pgas.rank() ^ 2, pgas.rank()},
                        array.local().toArray(JAVA_INT));
            }
        });
    }

    @Test
    void mistakesAreRefusedWithNothingChanged() {
        CLUSTER.run(pgas -> {
            GlobalDoubleArray array = GlobalDoubleArray.create(pgas, ArrayShape.of(4, 5));
            long[] indexes = new long[3000];
            indexes[2999] = 20;
            double[] ones = new double[3000];
            Arrays.fill(ones, 1);
            Span six = Span.of(ones).slice(0, 6);
            assertThrows(IndexOutOfBoundsException.class, () -> array.scatter(indexes, Span.of(ones)));
            assertThrows(IndexOutOfBoundsException.class, () -> array.put(15, six));
            assertThrows(IndexOutOfBoundsException.class, () -> array.put(new ArrayBlock(0, 3, 2, 3), six));
            assertThrows(IndexOutOfBoundsException.class, () -> array.set(-1, 1));
            assertThrows(IndexOutOfBoundsException.class, () -> array.index(0, 5));
            assertThrows(IndexOutOfBoundsException.class, () -> array.localIndex(-1, 0));
            assertThrows(IllegalArgumentException.class, () -> array.put(0, Span.of(new long[] {1})));
            assertThrows(IllegalArgumentException.class, () -> array.put(new ArrayBlock(0, 0, 2, 2), six));
            assertThrows(IllegalArgumentException.class, () -> array.accumulate(0, Reduction.XOR, six));
            pgas.barrier();
            try (Arena confined = Arena.ofConfined()) {
                MemorySegment found = confined.allocate(20 * Double.BYTES).fill((byte) 1);
                array.get(0, Span.of(found, JAVA_DOUBLE));
                assertEquals(-1, found.mismatch(MemorySegment.ofArray(new double[20])));
            }

            MemorySegment local = array.local();
            array.close();
            array.close();
            pgas.barrier();
            assertThrows(IllegalStateException.class, () -> array.get(0));
            assertThrows(IllegalStateException.class, () -> local.get(JAVA_LONG, 0));
        });
    }

    @Test
    void anArrayThatCannotBeMadeIsRefusedOnEveryRank() {
        assertThrows(IllegalArgumentException.class, () -> ArrayShape.of(-1));
        assertThrows(IllegalArgumentException.class, () -> ArrayShape.of(1L << 32, 1L << 32));
        assertThrows(IllegalArgumentException.class, () -> ArrayShape.of(2, 9).withPeriodicHalo(3));
        CLUSTER.run(pgas -> {
            String message = assertThrows(
                            IllegalArgumentException.class, () -> GlobalIntArray.create(pgas, pgas.rank() == 2 ? 8 : 9))
                    .getMessage();
            assertTrue(message.contains("int[8]") && message.contains("int[9]"), message);
            assertThrows(
                    IllegalArgumentException.class,
                    () -> GlobalIntArray.create(pgas, ArrayShape.of(6, 6).withGridRows(3)));
            assertThrows(OutOfGlobalMemoryException.class, () -> GlobalLongArray.create(pgas, 1L << 44));
            try (GlobalLongArray empty =
                    GlobalLongArray.create(pgas, ArrayShape.of(0, 3).withHalo(1))) {
                empty.exchangeHalo();
                empty.put(0, Span.of(new long[0]));
                assertEquals(0, empty.localLength());
            }
        });
    }

    @Test
    void aWriteThatReachedOnlySomeOwnersIsNotCalledSafeToRepeat() {
        try (LocalCluster cluster = LocalCluster.start(2, RouteKind.MAPPED)) {
            GlobalLongArray[] arrays = new GlobalLongArray[2];
            cluster.run(pgas -> arrays[pgas.rank()] = GlobalLongArray.create(pgas, 2));
            ((RunningRank) cluster.rank(1)).halt();
            assertThrows(RankUnavailableException.class, cluster.rank(0)::barrier);
            GlobalLongArray array = arrays[0];
            Span ones = Span.of(new long[] {1, 1});
            List<Executable> writes = List.of(
                    () -> array.put(0, ones),
                    () -> array.accumulate(0, Reduction.SUM, ones),
                    () -> array.accumulate(new long[] {1, 0}, Reduction.SUM, ones));
            for (int done = 0; done < writes.size(); done++) {
                RankUnavailableException lost = assertThrows(RankUnavailableException.class, writes.get(done));
                assertEquals(done + 1, array.get(0));
                assertEquals(1, lost.rank());
                assertEquals(RankUnavailableException.Outcome.UNKNOWN, lost.outcome());
            }
        }
    }

    @Test
    void aListAmongMappedRanksAllocatesLessThanAByteForEachElement() {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        CLUSTER.run(pgas -> {
            try (Team host = pgas.split(pgas.rank() / 2, 0);
                    GlobalLongArray array = GlobalLongArray.create(host, 100)) {
                long[] indexes = new SplittableRandom(1).longs(20_000, 0, 100).toArray();
                Span values = Span.of(new long[indexes.length]);
                array.gather(indexes, values);
                array.accumulate(indexes, Reduction.SUM, values);
                long before = threads.getCurrentThreadAllocatedBytes();
                array.gather(indexes, values);
                array.accumulate(indexes, Reduction.SUM, values);
                long allocated = threads.getCurrentThreadAllocatedBytes() - before;
                assertTrue(allocated < 2L * indexes.length, allocated + " bytes");
            }
        });
    }

    @Test
    void aViewOverAeronIsRefusedByTheRoutesName() {
        var pointer = CLUSTER.rank(0).attach(8).pointer();
        String message = assertThrows(
                        UnsupportedOperationException.class,
                        () -> CLUSTER.rank(2).memory().view(pointer))
                .getMessage();
        assertTrue(message.contains("the route to rank 0 is AERON"), message);
    }

    /** Makes one of six kinds of random change to the model, and to the array if {@code acts}. */
    private static void change(GlobalArray array, int[] model, SplittableRandom random, int kind, boolean acts) {
        long start = random.nextLong(model.length);
        long row = start / array.shape().columns();
        long column = start % array.shape().columns();
        ArrayBlock block = new ArrayBlock(
                row,
                column,
                1 + random.nextLong(array.shape().rows() - row),
                1 + random.nextLong(array.shape().columns() - column));
        long[] indexes = switch (kind / 2) {
            case 0 ->
                LongStream.rangeClosed(start, random.nextLong(start, model.length))
                        .toArray();
            case 1 -> indexesOf(array, block);
            default -> random.longs(model.length / 2, 0, model.length).toArray();
        };
        int[] values = random.ints(indexes.length).toArray();
        for (int at = 0; at < indexes.length; at++) {
            model[(int) indexes[at]] = values[at] + (kind % 2 == 0 ? 0 : model[(int) indexes[at]]);
        }
        switch (acts ? kind : -1) {
            case 0 -> array.put(start, Span.of(values));
            case 1 -> array.accumulate(start, Reduction.SUM, Span.of(values));
            case 2 -> array.put(block, Span.of(values));
            case 3 -> array.accumulate(block, Reduction.SUM, Span.of(values));
            case 4 -> array.scatter(indexes, Span.of(values));
            case 5 -> array.accumulate(indexes, Reduction.SUM, Span.of(values));
            default -> {}
        }
    }

    private static long[] indexesOf(GlobalArray array, ArrayBlock block) {
        return LongStream.range(0, block.length())
                .map(at -> array.index(block.row() + at / block.columns(), block.column() + at % block.columns()))
                .toArray();
    }

    private static int[] valuesAt(int[] model, long[] indexes) {
        return LongStream.of(indexes).mapToInt(index -> model[(int) index]).toArray();
    }
}
