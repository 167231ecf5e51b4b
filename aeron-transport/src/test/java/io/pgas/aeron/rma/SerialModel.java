package io.pgas.aeron.rma;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.pgas.Communicator;
import io.pgas.Extremum;
import io.pgas.Reduction;
import io.pgas.Span;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * Makes each collective and compares the result, to the bit, with that of plain loops over all ranks' inputs, which every rank can
 * generate. Elements of any type are modelled as the bits of longs.
 */
final class SerialModel {
    static final List<ValueLayout> TYPES = List.of(JAVA_INT, JAVA_LONG, JAVA_FLOAT, JAVA_DOUBLE);

    private final Communicator ranks;
    private final int rank;
    private final int size;
    private final ValueLayout type;
    private final Class<?> carrier;
    private final int length;
    private final long[][] inputs;

    SerialModel(Communicator ranks, ValueLayout type, int length) {
        this.ranks = ranks;
        this.rank = ranks.rank();
        this.size = ranks.size();
        this.type = type;
        this.carrier = type.carrier();
        this.length = length;
        this.inputs = IntStream.range(0, size).mapToObj(this::generate).toArray(long[][]::new);
    }

    /** Checks everything at lengths that travel in the rounds, through scratch memory, and in one or several pieces. */
    static void checkAll(Communicator ranks) {
        int turn = 0;
        for (int length : new int[] {0, 1, 5, 47, 301, 2_731, 9_001}) {
            ValueLayout type = TYPES.get((turn + ranks.size()) % TYPES.size());
            SerialModel model = new SerialModel(ranks, type, length);
            int root = turn++ % ranks.size();
            model.checkCopies(root);
            model.checkReductions(Reduction.SUM, root);
            model.checkReductions(Reduction.REPLACE, root);
            model.checkLocations(turn % 2 == 0 ? Reduction.MIN : Reduction.MAX);
            checkArrays(ranks, length);
        }
        checkScalars(ranks);
    }

    void checkCopies(int root) {
        checkBroadcast(root);
        long[] all = Arrays.stream(inputs).flatMapToLong(Arrays::stream).toArray();
        Span gathered = span(new long[all.length]);
        ranks.allGather(own(), gathered);
        check("allGather", all, gathered);

        // The own block lies inside the result, and not in its place.
        gathered = span(Arrays.copyOf(inputs[rank], all.length));
        ranks.gather(root, gathered.slice(0, length), rank == root ? gathered : null);
        check("gather", rank == root ? all : Arrays.copyOf(inputs[rank], all.length), gathered);

        int block = length / size;
        Span incoming = span(new long[block * size]);
        ranks.allToAll(own().slice(0, (long) block * size), incoming);
        check(
                "allToAll",
                Arrays.stream(inputs)
                        .flatMapToLong(input -> Arrays.stream(input, rank * block, (rank + 1) * block))
                        .toArray(),
                incoming);
    }

    void checkBroadcast(int root) {
        Span data = own();
        ranks.broadcast(root, data);
        check("broadcast", inputs[root], data);
    }

    void checkReductions(Reduction reduction, int root) {
        long[] total = tree(reduction, 0, size);
        Span data = own();
        ranks.allReduce(reduction, data);
        check("allReduce " + reduction, total, data);

        data = own();
        ranks.reduce(root, reduction, data);
        check("reduce " + reduction, rank == root ? total : inputs[rank], data);

        data = own();
        ranks.scan(reduction, data);
        check("scan " + reduction, prefix(reduction, rank), data);

        data = own();
        ranks.exclusiveScan(reduction, data);
        check("exclusiveScan " + reduction, rank == 0 ? identity(reduction) : prefix(reduction, rank - 1), data);
    }

    /** Few distinct values make ties, and the locations are in no order of rank. */
    void checkLocations(Reduction reduction) {
        long[] values = new long[length];
        long[] locations = new long[length];
        long[] best = new long[length];
        long[] where = new long[length];
        for (int index = 0; index < length; index++) {
            int extreme = 0;
            for (int peer = 0; peer < size; peer++) {
                int value = Math.floorMod(Long.hashCode(inputs[peer][index]), 3) - 1;
                long location = inputs[peer][length - 1 - index];
                int order = reduction == Reduction.MIN ? value - extreme : extreme - value;
                if (peer == 0 || order < 0 || (order == 0 && location < where[index])) {
                    extreme = value;
                    where[index] = location;
                }
                if (peer == rank) {
                    values[index] = bits(value);
                    locations[index] = location;
                }
            }
            best[index] = bits(extreme);
        }
        Span data = span(values);
        ranks.allReduceWithLocation(reduction, data, Span.of(locations));
        check("allReduceWithLocation", best, data);
        assertArrayEquals(where, locations);
    }

    private static void checkScalars(Communicator ranks) {
        int rank = ranks.rank();
        int size = ranks.size();
        SerialModel model = new SerialModel(ranks, JAVA_DOUBLE, 20);
        long[] sums = model.tree(Reduction.SUM, 0, size);
        for (int index = 0; index < sums.length; index++) {
            double[] own = {Double.longBitsToDouble(model.inputs[rank][index])};
            // The two forms are the same call.
            if ((rank + index) % 2 == 0) {
                own[0] = ranks.allReduce(Reduction.SUM, own[0]);
            } else {
                ranks.allReduce(Reduction.SUM, Span.of(own));
            }
            assertEquals(Double.longBitsToDouble(sums[index]), own[0]);
        }
        assertEquals(size - 1, ranks.allReduce(Reduction.REPLACE, rank));
        assertEquals(size - 1, ranks.broadcast(size - 1, rank));
        assertEquals(rank + 1, ranks.scan(Reduction.SUM, 1));
        assertEquals(0.5 * rank, ranks.exclusiveScan(Reduction.SUM, 0.5));
        assertEquals(
                new Extremum(Double.NaN, 10L * (size / 2)),
                ranks.allReduceWithLocation(Reduction.MAX, rank >= size / 2 ? Double.NaN : 1, 10L * rank));
        assertEquals(
                new Extremum(-0.0, size - 1),
                ranks.allReduceWithLocation(Reduction.MIN, rank == size - 1 ? -0.0 : 0.0, rank));
    }

    private static void checkArrays(Communicator ranks, int longest) {
        int[][] outgoing = new int[ranks.size()][];
        Arrays.setAll(outgoing, peer -> message(ranks.rank(), peer, longest));
        int[][] incoming = ranks.allToAll(outgoing);
        for (int peer = 0; peer < ranks.size(); peer++) {
            assertArrayEquals(message(peer, ranks.rank(), longest), incoming[peer]);
        }
    }

    private static int[] message(int sender, int receiver, int longest) {
        SplittableRandom random = new SplittableRandom(sender * 7_919L + receiver * 104_729L);
        return random.ints(Math.max(0, random.nextInt(-longest / 3, longest + 1)))
                .toArray();
    }

    /** Sums of such unlike magnitudes round differently in almost every order. */
    private long[] generate(int peer) {
        SplittableRandom random = new SplittableRandom(ranks.clusterRank(peer) * 31L + length);
        long[] input = new long[length];
        for (int index = 0; index < length; index++) {
            long noise = random.nextLong();
            input[index] = isReal() ? bits((noise >> 8) / (double) (1L << (40 + (noise & 15)))) : narrow(noise);
        }
        return input;
    }

    /** The upper part of a run of ranks is the greatest power of two that leaves a lower part. */
    private long[] tree(Reduction reduction, int from, int to) {
        if (to - from == 1) {
            return inputs[from];
        }
        int middle = to - Integer.highestOneBit(to - from - 1);
        return combine(reduction, tree(reduction, from, middle), tree(reduction, middle, to));
    }

    private long[] prefix(Reduction reduction, int last) {
        return last == 0 ? inputs[0] : combine(reduction, prefix(reduction, last - 1), inputs[last]);
    }

    private long[] identity(Reduction reduction) {
        long greatest = carrier == int.class ? Integer.MAX_VALUE : Long.MAX_VALUE;
        long[] identity = new long[length];
        Arrays.fill(
                identity,
                switch (reduction) {
                    case PRODUCT -> bits(1);
                    case AND -> -1;
                    case MIN -> isReal() ? bits(Double.POSITIVE_INFINITY) : greatest;
                    case MAX -> isReal() ? bits(Double.NEGATIVE_INFINITY) : ~greatest;
                    default -> 0;
                });
        return identity;
    }

    private long[] combine(Reduction reduction, long[] lower, long[] higher) {
        long[] result = new long[length];
        Arrays.setAll(result, index -> combine(reduction, lower[index], higher[index]));
        return result;
    }

    /** Rounding a double's result gives a float's, since it has over twice the digits. */
    private long combine(Reduction reduction, long left, long right) {
        boolean real = isReal();
        return switch (reduction) {
            case SUM -> real ? bits(value(left) + value(right)) : narrow(left + right);
            case PRODUCT -> real ? bits(value(left) * value(right)) : narrow(left * right);
            case MIN -> real ? bits(Math.min(value(left), value(right))) : Math.min(left, right);
            case MAX -> real ? bits(Math.max(value(left), value(right))) : Math.max(left, right);
            case AND -> left & right;
            case OR -> left | right;
            case XOR -> left ^ right;
            case REPLACE -> right;
        };
    }

    boolean isReal() {
        return carrier == float.class || carrier == double.class;
    }

    private long narrow(long value) {
        return carrier == long.class ? value : (int) value;
    }

    private long bits(double value) {
        return carrier == double.class
                ? Double.doubleToLongBits(value)
                : carrier == float.class ? Float.floatToIntBits((float) value) : (long) value;
    }

    private double value(long bits) {
        return carrier == double.class ? Double.longBitsToDouble(bits) : Float.intBitsToFloat((int) bits);
    }

    private Span own() {
        return span(inputs[rank]);
    }

    /** Even ranks use an array, and odd ones memory off the Java heap at an odd address. */
    private Span span(long[] elements) {
        MemorySegment segment = segmentOf(elements);
        if (rank % 2 == 1) {
            segment = Arena.ofAuto().allocate(segment.byteSize() + 1).asSlice(1).copyFrom(segment);
        }
        return Span.of(segment, type);
    }

    private MemorySegment segmentOf(long[] elements) {
        if (type.byteSize() == Long.BYTES) {
            return MemorySegment.ofArray(elements.clone());
        }
        int[] narrowed = new int[elements.length];
        Arrays.setAll(narrowed, index -> (int) elements[index]);
        return MemorySegment.ofArray(narrowed);
    }

    private void check(String call, long[] expected, Span actual) {
        assertEquals(
                -1,
                Arrays.mismatch(
                        segmentOf(expected).toArray(JAVA_BYTE), actual.segment().toArray(JAVA_BYTE)),
                () -> "the first wrong byte of " + call + " of " + actual + " on rank " + rank + " of " + size);
    }
}
