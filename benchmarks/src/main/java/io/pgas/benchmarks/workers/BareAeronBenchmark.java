package io.pgas.benchmarks.workers;

import io.pgas.benchmarks.report.Unit;
import org.agrona.concurrent.UnsafeBuffer;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** The baselines for the Aeron route: the same traffic with no protocol above it. */
@State(Scope.Thread)
public class BareAeronBenchmark {
    private final BareAeron end = Worker.fixture(BareAeron.class);
    private final UnsafeBuffer block = new UnsafeBuffer(new Block().bytes.asByteBuffer());

    @Benchmark
    public void roundTrip() {
        end.exchange(1, BareAeron.LONG_SPIN_NANOS);
    }

    @Benchmark
    public void pipelined() {
        end.exchange(Unit.WINDOW, BareAeron.LONG_SPIN_NANOS);
    }

    @Benchmark
    public void put() {
        end.put(block);
    }
}
