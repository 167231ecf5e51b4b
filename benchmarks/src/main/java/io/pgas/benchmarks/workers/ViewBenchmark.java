package io.pgas.benchmarks.workers;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.pgas.GlobalLongArray;
import io.pgas.Pgas;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.stream.LongStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** Loads and atomics through views, and the same sweep over a Java array. */
@State(Scope.Thread)
public class ViewBenchmark {
    private static final VarHandle WORD = JAVA_LONG.varHandle().withInvokeExactBehavior();
    private static final int LENGTH = 1 << 17;
    private static final long SUM = (long) LENGTH * (LENGTH - 1) / 2;

    private final MemorySegment word = Worker.fixture(Views.class).word;
    private final MemorySegment local = Worker.fixture(Views.class).local;
    private final long[] array = Worker.fixture(Views.class).array;
    private long expected = word.get(JAVA_LONG, 0);

    /** A word of the last rank, this rank's part of an array, and a Java array with the same contents. */
    static final class Views {
        final long[] array = LongStream.range(0, LENGTH).toArray();
        final MemorySegment word;
        final MemorySegment local;

        Views() {
            Pgas pgas = Ranks.join();
            word = pgas.memory()
                    .view(pgas.allGather(pgas.attach(Long.BYTES).pointer()).getLast())
                    .segment();
            local = GlobalLongArray.create(pgas, (long) LENGTH * pgas.size())
                    .local()
                    .copyFrom(MemorySegment.ofArray(array));
        }
    }

    @Benchmark
    public void fetchAdd() {
        Worker.check((long) WORD.getAndAdd(word, 0L, 1L) == expected++, "fetch-add");
    }

    @Benchmark
    public void sweepLocalPart() {
        long sum = 0;
        for (long at = 0, length = local.byteSize() / Long.BYTES; at < length; at++) {
            sum += local.getAtIndex(JAVA_LONG, at);
        }
        Worker.check(sum == SUM, "the sum");
    }

    @Benchmark
    public void sweepJavaArray() {
        long sum = 0;
        for (long element : array) {
            sum += element;
        }
        Worker.check(sum == SUM, "the sum");
    }
}
