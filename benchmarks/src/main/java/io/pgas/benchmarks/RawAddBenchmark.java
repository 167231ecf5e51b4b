package io.pgas.benchmarks;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** The floor for the mapped route: one atomic add on a file in shared memory, with no pointer to check. */
@State(Scope.Thread)
@Warmup(iterations = 2, time = 1)
public class RawAddBenchmark {
    private static final VarHandle WORD = ValueLayout.JAVA_LONG.varHandle().withInvokeExactBehavior();

    private MemorySegment mapping = MemorySegment.NULL;

    @Setup
    public void map() throws IOException {
        Path file = Files.createTempFile(Path.of("/dev/shm"), "pgas-benchmark", "");
        try (FileChannel channel = FileChannel.open(
                file, StandardOpenOption.READ, StandardOpenOption.WRITE, StandardOpenOption.DELETE_ON_CLOSE)) {
            mapping = channel.map(FileChannel.MapMode.READ_WRITE, 0, Long.BYTES, Arena.global());
        }
    }

    @Benchmark
    public long rawAdd() {
        return (long) WORD.getAndAdd(mapping, 0L, 1L);
    }
}
