package io.pgas.samples;

import io.pgas.GlobalMemory;
import io.pgas.GlobalPtr;
import io.pgas.Pgas;
import io.pgas.Reduction;
import io.pgas.Window;
import java.util.Locale;
import java.util.stream.IntStream;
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
    private final GlobalMemory memory;
    private final long words;
    private final long wordsPerRank;
    private final long updates;
    private final long firstOwn;
    private final int ownWords;

    private Gups(Pgas pgas, int logSize) {
        this.pgas = pgas;
        memory = pgas.memory();
        words = 1L << logSize;
        wordsPerRank = Math.ceilDiv(words, pgas.size());
        updates = UPDATES_PER_WORD * words;
        firstOwn = wordsPerRank * pgas.rank();
        ownWords = Math.clamp(words - firstOwn, 0, (int) wordsPerRank);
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
        try (Window table = pgas.createWindow((long) ownWords * Long.BYTES)) {
            memory.put(
                    table.pointer(pgas.rank()),
                    LongStream.range(firstOwn, firstOwn + ownWords).toArray());
            table.fence();
            long start = System.nanoTime();
            update(table);
            table.fence();
            long nanos = System.nanoTime() - start;

            long wrong = pgas.allReduce(Reduction.SUM, verify(table));
            if (pgas.rank() == 0) {
                System.out.printf(
                        Locale.ROOT,
                        "%d updates of %d words in %.3f s: %.4f GUP/s%n",
                        updates,
                        words,
                        nanos / 1e9,
                        (double) updates / nanos);
                System.out.println("wrong words: " + wrong);
                System.out.println(wrong == 0 ? "gups: OK" : "gups: FAILED");
            }
            return wrong;
        }
    }

    private void update(Window table) {
        long first = updates * pgas.rank() / pgas.size();
        long count = updates * (pgas.rank() + 1) / pgas.size() - first;
        long random = numberAt(first);
        for (long done = 1; done <= count; done++) {
            random = next(random);
            long index = random & (words - 1);
            GlobalPtr word = table.pointer((int) (index / wordsPerRank)).plus(index % wordsPerRank * Long.BYTES);
            memory.nonBlocking().accumulateLong(word, Reduction.XOR, random);
            if (done % LOOK_AHEAD == 0) {
                memory.flush();
            }
        }
    }

    /** Repeats the whole stream on a private copy of this rank's part, which must undo it, and counts the words that differ. */
    private long verify(Window table) {
        long[] own = new long[ownWords];
        memory.get(table.pointer(pgas.rank()), own);
        long random = 1;
        for (long done = 0; done < updates; done++) {
            random = next(random);
            long index = (random & (words - 1)) - firstOwn;
            if (index >= 0 && index < ownWords) {
                own[(int) index] ^= random;
            }
        }
        return IntStream.range(0, ownWords)
                .filter(index -> own[index] != firstOwn + index)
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
