package io.pgas.aeron.rma;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.GlobalMemory;
import io.pgas.GlobalPtr;
import io.pgas.InvalidPointerException;
import io.pgas.LocalCluster;
import io.pgas.Reduction;
import io.pgas.RouteKind;
import io.pgas.Span;
import io.pgas.Strides;
import io.pgas.Transfers;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.function.DoubleBinaryOperator;
import java.util.function.LongBinaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each transfer means the same on every route, whether it blocks, is flushed or has a future. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
final class TransfersTest {
    private static final Map<Reduction, LongBinaryOperator> ON_LONGS = Map.of(
            Reduction.SUM, Long::sum,
            Reduction.PRODUCT, (value, operand) -> value * operand,
            Reduction.MIN, Math::min,
            Reduction.MAX, Math::max,
            Reduction.AND, (value, operand) -> value & operand,
            Reduction.OR, (value, operand) -> value | operand,
            Reduction.XOR, (value, operand) -> value ^ operand,
            Reduction.REPLACE, (_, operand) -> operand);
    private static final Map<Reduction, DoubleBinaryOperator> ON_DOUBLES = Map.of(
            Reduction.SUM, Double::sum,
            Reduction.PRODUCT, (value, operand) -> value * operand,
            Reduction.MIN, Math::min,
            Reduction.MAX, Math::max,
            Reduction.REPLACE, (_, operand) -> operand);

    /** Enough for several pieces of ints. */
    private static final int MANY = 40_001;

    private static LocalCluster cluster;

    private final Random random = new Random(1);
    private final GlobalMemory owner = cluster.rank(0).memory();

    enum Style {
        BLOCKING,
        FLUSHED,
        TRACKED
    }

    record Way(RouteKind route, Style style) {
        void run(Consumer<Transfers> operations) {
            GlobalMemory memory = cluster.rank(Clusters.rankUsing(route)).memory();
            switch (style) {
                case BLOCKING -> operations.accept(memory);
                case FLUSHED -> {
                    operations.accept(memory.nonBlocking());
                    memory.flush();
                }
                case TRACKED -> {
                    try {
                        memory.nonBlocking().track(operations).join();
                    } catch (CompletionException failure) {
                        memory.flush();
                        throw (RuntimeException) failure.getCause();
                    }
                }
            }
        }
    }

    @BeforeAll
    static void start() {
        cluster = Clusters.mixed();
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    static List<Way> ways() {
        List<Way> ways = new ArrayList<>();
        for (RouteKind route : RouteKind.values()) {
            assertEquals(route, cluster.rank(Clusters.rankUsing(route)).routeKind(0));
            Arrays.stream(Style.values()).forEach(style -> ways.add(new Way(route, style)));
        }
        return ways;
    }

    @ParameterizedTest
    @MethodSource("ways")
    void arraysGoThereAndBackInOrderAndTheirSourceIsFreeAtOnce(Way way) {
        for (int length : new int[] {0, 1, 1_000, 8_192, 8_193, 400_000}) {
            long[] sent = random.longs(length).toArray();
            long[] source = sent.clone();
            long[] back = new long[length];
            GlobalPtr target = attach(8L * length);
            way.run(transfers -> {
                transfers.put(target, source);
                Arrays.fill(source, -1);
                transfers.get(target, back);
            });
            assertArrayEquals(sent, back);
        }
    }

    @ParameterizedTest
    @MethodSource("ways")
    void slicesAndWordsTouchOnlyTheirElements(Way way) {
        GlobalPtr target = attach(32);
        int[] back = {9, 9, 9, 9, 9, 9, 9, 9};
        way.run(transfers -> {
            transfers.put(target.plus(4), Span.of(new int[] {1, 2, 3, 4}).slice(1, 2));
            transfers.putInt(target.plus(12), -5);
            transfers.putLong(target.plus(16), 7L << 32 | 6);
            transfers.get(target, Span.of(back).slice(1, 6));
        });
        assertArrayEquals(new int[] {9, 0, 2, 3, -5, 6, 7, 9}, back);
    }

    @ParameterizedTest
    @MethodSource("ways")
    void stridedCopiesLeaveTheGapsAlone(Way way) {
        for (Strides shape : List.of(
                new Strides(5, 1, 1, 7),
                new Strides(9_000, 3, 5, 4),
                new Strides(3, 20_001, 20_002, 20_005),
                new Strides(0, 2, 2, 2),
                new Strides(2, 0, 0, 0))) {
            int[] local = random.ints(shape.blocks() * shape.localStride()).toArray();
            int[] remote = random.ints(shape.blocks() * shape.remoteStride()).toArray();
            GlobalPtr target = attach(4L * remote.length);
            owner.put(target, remote);
            int[] expectedBack = new int[local.length];
            for (int block = 0; block < shape.blocks(); block++) {
                int from = (int) (block * shape.localStride());
                System.arraycopy(local, from, remote, (int) (block * shape.remoteStride()), (int) shape.blockLength());
                System.arraycopy(local, from, expectedBack, from, (int) shape.blockLength());
            }
            int[] back = new int[local.length];
            way.run(transfers -> {
                transfers.put(target, Span.of(local), shape);
                transfers.get(target, Span.of(back), shape);
            });
            int[] stored = new int[remote.length];
            owner.get(target, stored);
            assertArrayEquals(remote, stored, shape.toString());
            assertArrayEquals(expectedBack, back, shape.toString());
        }
    }

    @ParameterizedTest
    @MethodSource("ways")
    void longsAndIntsAccumulateAsJavaComputes(Way way) {
        ON_LONGS.forEach((reduction, operator) -> {
            int length = reduction == Reduction.MIN ? MANY : 50;
            long[] longs = random.longs(length).toArray();
            long[] longOperands = random.longs(length).toArray();
            int[] ints = random.ints(length).toArray();
            int[] intOperands = random.ints(length).toArray();
            GlobalPtr longTarget = attach(8L * length);
            GlobalPtr intTarget = attach(4L * length);
            long[] longsAfter = new long[length];
            int[] intsAfter = new int[length];
            int[] exchanged = intOperands.clone();
            way.run(transfers -> {
                transfers.put(longTarget, longs);
                transfers.put(intTarget, ints);
                transfers.accumulateLong(longTarget, reduction, longOperands[0]);
                transfers.accumulate(
                        longTarget.plus(8), reduction, Span.of(longOperands).slice(1, length - 1));
                transfers.getAndAccumulate(intTarget, reduction, Span.of(exchanged), Span.of(exchanged));
                transfers.accumulateInt(intTarget, reduction, -3);
                transfers.get(longTarget, longsAfter);
                transfers.get(intTarget, intsAfter);
            });
            assertArrayEquals(ints, exchanged);
            Arrays.setAll(longs, index -> operator.applyAsLong(longs[index], longOperands[index]));
            Arrays.setAll(ints, index -> (int) operator.applyAsLong(ints[index], intOperands[index]));
            ints[0] = (int) operator.applyAsLong(ints[0], -3);
            assertArrayEquals(longs, longsAfter, reduction.name());
            assertArrayEquals(ints, intsAfter, reduction.name());
        });
    }

    @ParameterizedTest
    @MethodSource("ways")
    void doublesAccumulateAsJavaComputes(Way way) {
        ON_DOUBLES.forEach((reduction, operator) -> {
            double[] values = {1.5, -2, 0.0, Double.NaN, 1e308, -7};
            double[] operands = {0.25, -3, -0.0, 1, 1e308, -8};
            GlobalPtr target = attach(48);
            double[] after = new double[values.length];
            way.run(transfers -> {
                transfers.put(target, values);
                transfers.accumulate(target, reduction, Arrays.copyOf(operands, 5));
                transfers.accumulateDouble(target.plus(40), reduction, operands[5]);
                transfers.get(target, after);
            });
            Arrays.setAll(values, index -> operator.applyAsDouble(values[index], operands[index]));
            assertArrayEquals(values, after, reduction.name());
        });
    }

    @ParameterizedTest
    @MethodSource("ways")
    void aBadPointerChangesNothingAndRaisesNoSignal(Way way) {
        long[] ones = LongStream.generate(() -> 1).limit(MANY).toArray();
        GlobalPtr target = attach(8L * MANY);
        GlobalPtr signal = attach(8);
        GlobalPtr stale = Clusters.stale(cluster);
        List<Consumer<Transfers>> refused = List.of(
                transfers -> transfers.put(target.plus(8), ones),
                transfers -> transfers.get(stale, new byte[1]),
                transfers -> transfers.putLong(GlobalPtr.NULL, 1),
                transfers -> transfers.putLong(new GlobalPtr(-8), 1),
                transfers -> transfers.accumulateLong(target.plus(4), Reduction.MAX, 1),
                transfers -> transfers.accumulate(target.plus(4), Reduction.SUM, new long[] {1}),
                transfers -> transfers.put(target, Span.of(ones), new Strides(2, 1, 1, MANY)),
                transfers -> transfers.signal(stale, Reduction.SUM, 1),
                transfers -> transfers.putSignal(target.plus(8), Span.of(ones), signal, Reduction.SUM, 1),
                transfers -> transfers.putSignal(target, Span.of(ones), stale, Reduction.SUM, 1),
                transfers -> transfers.putSignal(target, Span.of(ones), GlobalPtr.NULL, Reduction.SUM, 1));
        refused.forEach(operation -> assertThrows(InvalidPointerException.class, () -> way.run(operation)));
        way.run(transfers -> transfers.get(target, ones));
        assertArrayEquals(new long[MANY], ones);
        assertEquals(0, owner.getLong(signal));
    }

    @ParameterizedTest
    @MethodSource("ways")
    void badArgumentsAreRefused(Way way) {
        GlobalPtr target = attach(64);
        GlobalPtr elsewhere = cluster.rank(1).attach(8).pointer();
        Span two = Span.of(new long[2]);
        List<Consumer<Transfers>> refused = List.of(
                transfers -> transfers.accumulateDouble(target, Reduction.XOR, 1),
                transfers -> transfers.accumulate(target, Reduction.SUM, Span.of(new byte[8])),
                transfers -> transfers.getAndAccumulate(target, Reduction.SUM, two, Span.of(new double[2])),
                transfers -> transfers.get(target, two, new Strides(2, 1, 2, 1)),
                transfers -> transfers.get(target, two, new Strides(2, 2, 1, 2)),
                transfers -> transfers.get(target, two, new Strides(2, 1, 1, Long.MAX_VALUE / 8)),
                transfers -> transfers.get(target, two.segment().asReadOnly()),
                transfers -> transfers.putSignal(target, two, elsewhere, Reduction.SUM, 1));
        refused.forEach(operation -> assertThrows(IllegalArgumentException.class, () -> way.run(operation)));
    }

    @Test
    void accumulatesOnEveryRouteAndWordAtomicsLoseNoUpdate() {
        int rounds = 20_000;
        int width = 4;
        GlobalPtr longs = attach(8L * width);
        GlobalPtr doubles = attach(8L * width);
        long[] longOnes = LongStream.generate(() -> 1).limit(width).toArray();
        double[] doubleOnes = LongStream.of(longOnes).asDoubleStream().toArray();
        cluster.run(pgas -> {
            GlobalMemory memory = pgas.memory();
            pgas.barrier();
            for (int round = 0; round < rounds; round++) {
                memory.nonBlocking().accumulate(doubles, Reduction.SUM, doubleOnes);
                if (pgas.rank() == 0) {
                    IntStream.range(0, width).forEach(index -> memory.getAndAddLong(longs.plus(8L * index), 1));
                } else {
                    memory.nonBlocking().accumulate(longs, Reduction.SUM, longOnes);
                }
            }
            pgas.barrier();
        });
        owner.get(longs, longOnes);
        owner.get(doubles, doubleOnes);
        int total = rounds * cluster.size();
        assertTrue(Arrays.stream(longOnes).allMatch(sum -> sum == total), Arrays.toString(longOnes));
        assertTrue(Arrays.stream(doubleOnes).allMatch(sum -> sum == total), Arrays.toString(doubleOnes));
    }

    private static GlobalPtr attach(long bytes) {
        return cluster.rank(0).attach(bytes).pointer();
    }
}
