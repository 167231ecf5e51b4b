package io.pgas.samples;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.pgas.GlobalLongArray;
import io.pgas.Pgas;
import io.pgas.Reduction;
import io.pgas.Span;
import java.lang.foreign.MemorySegment;
import java.util.Locale;
import java.util.stream.LongStream;

/**
 * The HPC Challenge's RandomAccess: updates to random words of a table that is spread over all ranks, in giga-updates per second.
 *
 * <p>The table has 2^n words, and word i starts as i. The stream of numbers is the powers of x modulo x^64 + x^2 + x + 1 over GF(2).
 * Each of its first 4 * 2^n numbers is XORed into the word that its low n bits select. The rules let a rank have 1,024 updates
 * outstanding and let 1% of the table come out wrong; these updates are atomic, so none may.
 */
public final class Gups {
    private static final long POLYNOMIAL = 7;
    private static final int UPDATES_PER_WORD = 4;
    private static final int LOOK_AHEAD = 1024;

    private final Pgas pgas;
    private final long words;
    private final long updates;
    private long[] indexes = {};
    private long[] operands = {};

    private Gups(Pgas pgas, int logSize) {
        this.pgas = pgas;
        words = 1L << logSize;
        updates = UPDATES_PER_WORD * words;
    }

    /** Runs one rank. All exit with status 1 if the verification finds a wrong word. */
    public static void main(String[] arguments) {
        int logSize = NumberOption.parse(arguments, "--log-size", 20, 30);
        long wrong;
        try (Pgas pgas = Pgas.join()) {
            wrong = new Gups(pgas, logSize).run();
        }
        if (wrong != 0) {
            System.exit(1);
        }
    }

    private long run() {
        try (GlobalLongArray table = GlobalLongArray.create(pgas, words)) {
            MemorySegment own = table.local();
            for (long at = 0; at < table.localLength(); at++) {
                own.setAtIndex(JAVA_LONG, at, table.localStart() + at);
            }
            pgas.barrier();
            long start = System.nanoTime();
            update(table);
            pgas.barrier();
            long nanos = System.nanoTime() - start;

            long wrong = pgas.allReduce(Reduction.SUM, verify(table));
            if (pgas.rank() == 0) {
                System.out.printf(
                        Locale.ROOT,
                        "%d updates of %d words in %.1f ms: %.4f GUP/s%n",
                        updates,
                        words,
                        nanos / 1e6,
                        (double) updates / nanos);
                System.out.println("wrong words: " + wrong);
                System.out.println(wrong == 0 ? "gups: OK" : "gups: FAILED");
            }
            return wrong;
        }
    }

    private void update(GlobalLongArray table) {
        long first = updates * pgas.rank() / pgas.size();
        long count = updates * (pgas.rank() + 1) / pgas.size() - first;
        long random = numberAt(first);
        for (long done = 0; done < count; done += LOOK_AHEAD) {
            random = updateBatch(table, random, (int) Math.min(LOOK_AHEAD, count - done));
        }
    }

    /** Applies the numbers that follow {@code last}, and returns the last of them. */
    private long updateBatch(GlobalLongArray table, long last, int count) {
        if (count != indexes.length) {
            indexes = new long[count];
            operands = new long[count];
        }
        long random = last;
        for (int at = 0; at < count; at++) {
            random = next(random);
            indexes[at] = random & (words - 1);
            operands[at] = random;
        }
        table.accumulate(indexes, Reduction.XOR, Span.of(operands));
        return random;
    }

    /** Repeats the whole stream on this rank's part with plain stores, which must undo it, and counts the words that differ. */
    private long verify(GlobalLongArray table) {
        MemorySegment own = table.local();
        long start = table.localStart();
        long length = table.localLength();
        long random = 1;
        for (long done = 0; done < updates; done++) {
            random = next(random);
            long at = (random & (words - 1)) - start;
            if (at >= 0 && at < length) {
                own.setAtIndex(JAVA_LONG, at, own.getAtIndex(JAVA_LONG, at) ^ random);
            }
        }
        return LongStream.range(0, length)
                .filter(at -> own.getAtIndex(JAVA_LONG, at) != start + at)
                .count();
    }

    /** Multiplies by x. */
    private static long next(long number) {
        return (number << 1) ^ (number < 0 ? POLYNOMIAL : 0);
    }

    /** Jumps ahead in the stream, by squaring and multiplying. */
    private static long numberAt(long position) {
        long power = 1;
        for (long bit = Long.highestOneBit(position); bit != 0; bit >>>= 1) {
            power = (position & bit) == 0 ? square(power) : next(square(power));
        }
        return power;
    }

    private static long square(long number) {
        long product = 0;
        for (long bit = Long.MIN_VALUE; bit != 0; bit >>>= 1) {
            product = next(product) ^ ((number & bit) == 0 ? 0 : number);
        }
        return product;
    }
}
