package io.pgas.samples;

import io.pgas.ArrayBlock;
import io.pgas.ArrayShape;
import io.pgas.GlobalDoubleArray;
import io.pgas.Pgas;
import io.pgas.Span;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/**
 * Jacobi's iteration for Laplace's equation on a square grid that is zero beyond its edges: in each step, every point becomes the mean
 * of its four neighbours. Rank 0 then repeats it on plain arrays, and the results must agree to the bit.
 */
public final class Jacobi {
    /** The points are aligned, but this layout does not check that at each access. */
    private static final ValueLayout.OfDouble POINT = ValueLayout.JAVA_DOUBLE_UNALIGNED;

    private Jacobi() {}

    /** Runs one rank. All exit with status 1 if a row differs from the serial run's. */
    public static void main(String[] arguments) {
        int[] options = NumberOption.parse(
                arguments,
                List.of(new NumberOption("--size", 1000, 16_384), new NumberOption("--steps", 200, 1_000_000)));
        long wrong;
        try (Pgas pgas = Pgas.join()) {
            wrong = run(pgas, options[0], options[1]);
            if (pgas.rank() == 0) {
                System.out.println(wrong == 0 ? "jacobi: OK" : "jacobi: FAILED with " + wrong + " wrong rows");
            }
        }
        if (wrong != 0) {
            System.exit(1);
        }
    }

    /** Returns how many rows came out wrong. */
    static long run(Pgas pgas, int size, int steps) {
        ArrayShape shape = ArrayShape.of(size, size).withHalo(1);
        try (GlobalDoubleArray even = GlobalDoubleArray.create(pgas, shape);
                GlobalDoubleArray odd = GlobalDoubleArray.create(pgas, shape)) {
            List<GlobalDoubleArray> grids = List.of(even, odd);
            ArrayBlock own = even.localBlock();
            for (long row = own.row(); row < own.endRow(); row++) {
                for (long column = own.column(); column < own.endColumn(); column++) {
                    even.local().setAtIndex(POINT, even.localIndex(row, column), initial(row, column));
                }
            }
            // The first half gives the compiler time.
            iterate(grids, 0, steps / 2);
            pgas.barrier();
            long start = System.nanoTime();
            iterate(grids, steps / 2, steps);
            pgas.barrier();
            if (pgas.rank() == 0) {
                double millis = (System.nanoTime() - start) / 1e6;
                System.out.printf(
                        Locale.ROOT,
                        "the last %d steps of %d x %d in %.1f ms%n",
                        steps - steps / 2,
                        size,
                        size,
                        millis);
            }
            return pgas.broadcast(0, pgas.rank() == 0 ? countWrongRows(grids.get(steps % 2), size, steps) : 0);
        }
    }

    private static double initial(long row, long column) {
        return (row * 31 + column * 17) % 101;
    }

    private static void iterate(List<GlobalDoubleArray> grids, int firstStep, int endStep) {
        for (int step = firstStep; step < endStep; step++) {
            GlobalDoubleArray from = grids.get(step % 2);
            GlobalDoubleArray to = grids.get(1 - step % 2);
            ArrayBlock own = from.localBlock();
            from.exchangeHalo();
            for (long row = own.row(); row < own.endRow(); row++) {
                sweepRow(
                        from.local(),
                        to.local(),
                        from.localIndex(row, own.column()),
                        own.columns(),
                        from.localStride());
            }
        }
    }

    /** Carries two points along, since the compiler cannot know that a store leaves them unchanged. */
    private static void sweepRow(MemorySegment from, MemorySegment to, long first, long length, long stride) {
        MemorySegment above = from.asSlice((first - stride) * Double.BYTES);
        MemorySegment below = from.asSlice((first + stride) * Double.BYTES);
        MemorySegment ahead = from.asSlice((first + 1) * Double.BYTES);
        MemorySegment means = to.asSlice(first * Double.BYTES);
        double left = from.getAtIndex(POINT, first - 1);
        double centre = from.getAtIndex(POINT, first);
        for (int x = 0, end = (int) length; x < end; x++) {
            double right = ahead.getAtIndex(POINT, x);
            means.setAtIndex(POINT, x, (above.getAtIndex(POINT, x) + below.getAtIndex(POINT, x) + left + right) * 0.25);
            left = centre;
            centre = right;
        }
    }

    private static long countWrongRows(GlobalDoubleArray result, int size, int steps) {
        double[][][] grids = new double[2][size + 2][size + 2];
        for (int row = 0; row < size; row++) {
            for (int column = 0; column < size; column++) {
                grids[0][row + 1][column + 1] = initial(row, column);
            }
        }
        for (int step = 0; step < steps; step++) {
            double[][] from = grids[step % 2];
            double[][] to = grids[1 - step % 2];
            for (int y = 1; y <= size; y++) {
                for (int x = 1; x <= size; x++) {
                    to[y][x] = (from[y - 1][x] + from[y + 1][x] + from[y][x - 1] + from[y][x + 1]) * 0.25;
                }
            }
        }
        long wrong = 0;
        double[] found = new double[size];
        for (int row = 0; row < size; row++) {
            result.get(result.index(row, 0), Span.of(found));
            wrong += Arrays.equals(found, 0, size, grids[steps % 2][row + 1], 1, size + 1) ? 0 : 1;
        }
        return wrong;
    }
}
