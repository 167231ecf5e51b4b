package io.pgas.benchmarks.workers;

import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Rank 0's view of all ranks building one linked list. */
@State(Scope.Thread)
@BenchmarkMode(Mode.SampleTime)
public class ListBenchmark {
    private final ListBuilder builder = Worker.fixture(ListBuilder.class);

    @Setup(Level.Invocation)
    public void start() {
        builder.startList();
    }

    @Benchmark
    public void build() {
        builder.appendAll();
    }

    @TearDown(Level.Invocation)
    public void finish() {
        builder.checkAndDetach();
    }
}
