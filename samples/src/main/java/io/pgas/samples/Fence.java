package io.pgas.samples;

import io.pgas.NonBlocking;
import io.pgas.Pgas;
import io.pgas.Reduction;
import io.pgas.Window;
import java.util.Arrays;
import java.util.Locale;
import java.util.stream.LongStream;

/** The ranks form a ring. Between two fences each puts into both its neighbours' windows; then it checks what it was sent. */
public final class Fence {
    private Fence() {}

    /** Runs one rank. All exit with status 1 if any found a wrong value. */
    public static void main(String[] arguments) {
        int rounds = NumberOption.parse(arguments, "--rounds", 20, 100_000_000);
        long wrong;
        try (Pgas pgas = Pgas.join();
                // Two halves, one for each neighbour. Sizes differ by rank.
                Window window = pgas.createWindow(2L * Long.BYTES * (8 + pgas.rank() % 5))) {
            window.fence();
            long start = System.nanoTime();
            long wrongHere = 0;
            for (int round = 0; round < rounds; round++) {
                wrongHere += exchange(pgas, window, round);
            }
            double micros = (System.nanoTime() - start) / 1e3 / rounds;
            wrong = pgas.allReduce(Reduction.SUM, wrongHere);
            if (pgas.rank() == 0) {
                System.out.printf(Locale.ROOT, "%d ranks, %d rounds of %.1f us%n", pgas.size(), rounds, micros);
                System.out.println(wrong == 0 ? "fence: OK" : "fence: FAILED with " + wrong + " wrong halves");
            }
        }
        if (wrong != 0) {
            System.exit(1);
        }
    }

    /** Returns how many halves of this rank's part held something wrong. */
    private static int exchange(Pgas pgas, Window window, int round) {
        int rank = pgas.rank();
        int left = Math.floorMod(rank - 1, pgas.size());
        int right = (rank + 1) % pgas.size();
        NonBlocking started = pgas.memory().nonBlocking();
        started.put(window.pointer(right), message(window, rank, right, round));
        started.put(window.pointer(left).plus(window.byteSize(left) / 2), message(window, rank, left, round));
        window.fence();

        long[] fromLeft = new long[halfLength(window, rank)];
        long[] fromRight = new long[fromLeft.length];
        started.get(window.pointer(rank), fromLeft);
        started.get(window.pointer(rank).plus(window.byteSize(rank) / 2), fromRight);
        // Completes the gets, and keeps the next round's puts from overtaking them.
        window.fence();
        return (Arrays.equals(fromLeft, message(window, left, rank, round)) ? 0 : 1)
                + (Arrays.equals(fromRight, message(window, right, rank, round)) ? 0 : 1);
    }

    private static long[] message(Window window, int sender, int receiver, int round) {
        long first = (round + 1L) << 32 | (long) sender << 16;
        return LongStream.range(first, first + halfLength(window, receiver)).toArray();
    }

    private static int halfLength(Window window, int rank) {
        return (int) (window.byteSize(rank) / 2 / Long.BYTES);
    }
}
