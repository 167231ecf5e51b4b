package io.pgas.benchmarks.workers;

import io.pgas.benchmarks.report.Unit;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/**
 * The floor for the mapped route: the bare instruction or copy on a file in shared memory, with no pointer to check.
 */
@State(Scope.Thread)
public class RawMemoryBenchmark {
    private static final VarHandle WORD = ValueLayout.JAVA_LONG.varHandle().withInvokeExactBehavior();

    private final MemorySegment mapping = Worker.fixture(MemorySegment.class);
    private long expected = mapping.get(ValueLayout.JAVA_LONG, 0);

    /** The source of the copies, which must have arrived when they end. */
    @State(Scope.Thread)
    public static class Source {
        final Block block = new Block();

        @TearDown
        public void compare() {
            block.checkCopy(Worker.fixture(MemorySegment.class));
        }
    }

    static MemorySegment mapFile() throws IOException {
        try (FileChannel channel = FileChannel.open(
                Path.of("raw"), StandardOpenOption.CREATE_NEW, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            return channel.map(FileChannel.MapMode.READ_WRITE, 0, Unit.BLOCK_BYTES, Arena.global());
        }
    }

    @Benchmark
    public void fetchAdd() {
        Worker.check((long) WORD.getAndAdd(mapping, 0L, 1L) == expected++, "fetch-add");
    }

    @Benchmark
    public void compareAndSwap() {
        long before = expected++;
        Worker.check((long) WORD.compareAndExchange(mapping, 0L, before, before + 1) == before, "compare-and-swap");
    }

    @Benchmark
    public void copy(Source source) {
        source.block.restamp();
        mapping.copyFrom(source.block.bytes);
    }
}
