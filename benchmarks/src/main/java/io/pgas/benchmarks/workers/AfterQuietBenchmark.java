package io.pgas.benchmarks.workers;

import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** A round trip to a process that has had time to fall asleep. */
@State(Scope.Thread)
@BenchmarkMode(Mode.SampleTime)
public class AfterQuietBenchmark {
    private static final long QUIET_MILLIS = 5;

    @Setup(Level.Invocation)
    public void keepQuiet() throws InterruptedException {
        Thread.sleep(QUIET_MILLIS);
    }

    @Benchmark
    public void pgas(WordBenchmark word) {
        word.fetchAdd();
    }

    @Benchmark
    public void bareAeron() {
        Worker.fixture(BareAeron.class).exchange(1, BareAeron.BRIEF_SPIN_NANOS);
    }
}
