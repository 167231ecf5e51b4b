package io.pgas.benchmarks.workers;

import io.pgas.GlobalLongArray;
import io.pgas.NonBlocking;
import io.pgas.Pgas;
import io.pgas.Reduction;
import io.pgas.Span;
import io.pgas.benchmarks.report.Unit;
import java.util.SplittableRandom;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** The updates of the sample {@code gups} on a table of 128 MiB: by a list of indexes, and by a word operation for each. */
@State(Scope.Thread)
public class RandomAccessBenchmark {
    private static final long WORDS = 1 << 24;

    private final Table table = Worker.fixture(Table.class);
    private final SplittableRandom random = new SplittableRandom();
    private final long[] indexes = new long[Unit.WINDOW];
    private final long[] operands = new long[Unit.WINDOW];

    /** The table, and what the XOR of all its words should be. */
    static final class Table {
        final Pgas pgas = Ranks.join();
        final GlobalLongArray words = GlobalLongArray.create(pgas, WORDS);
        long parity;
    }

    @Benchmark
    public void byList() {
        draw();
        table.words.accumulate(indexes, Reduction.XOR, Span.of(operands));
    }

    @Benchmark
    public void oneByOne() {
        draw();
        NonBlocking started = table.pgas.memory().nonBlocking();
        for (int at = 0; at < indexes.length; at++) {
            started.accumulateLong(table.words.pointer(indexes[at]), Reduction.XOR, operands[at]);
        }
        table.pgas.memory().flush();
    }

    @TearDown
    public void checkParity() {
        long[] piece = new long[4096];
        long parity = 0;
        for (long start = 0; start < WORDS; start += piece.length) {
            table.words.get(start, Span.of(piece));
            for (long word : piece) {
                parity ^= word;
            }
        }
        Worker.check(parity == table.parity, "an update was lost");
    }

    private void draw() {
        for (int at = 0; at < indexes.length; at++) {
            operands[at] = random.nextLong();
            indexes[at] = operands[at] & (WORDS - 1);
            table.parity ^= operands[at];
        }
    }
}
