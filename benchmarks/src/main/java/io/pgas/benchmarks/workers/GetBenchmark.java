package io.pgas.benchmarks.workers;

import java.lang.foreign.MemorySegment;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** A blocking get of a block from another process. */
@State(Scope.Thread)
public class GetBenchmark {
    private final SharedMemory shared = Worker.fixture(SharedMemory.class);
    private final Block block = new Block();
    private final MemorySegment copy = Block.allocate();

    @Setup
    public void write() {
        block.restamp();
        shared.memory.put(shared.block, block.bytes);
    }

    @Benchmark
    public void get() {
        shared.memory.get(shared.block, copy);
    }

    @TearDown
    public void check() {
        block.checkCopy(copy);
    }
}
