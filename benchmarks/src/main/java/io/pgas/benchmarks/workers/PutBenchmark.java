package io.pgas.benchmarks.workers;

import java.lang.foreign.MemorySegment;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** A blocking put of a block into another process. */
@State(Scope.Thread)
public class PutBenchmark {
    private final SharedMemory shared = Worker.fixture(SharedMemory.class);
    private final Block block = new Block();

    @Benchmark
    public void put() {
        block.restamp();
        shared.memory.put(shared.block, block.bytes);
        shared.blocksPut++;
    }

    @TearDown
    public void readBack() {
        MemorySegment copy = Block.allocate();
        shared.memory.get(shared.block, copy);
        block.checkCopy(copy);
    }
}
