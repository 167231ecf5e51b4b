package io.pgas.benchmarks.workers;

import java.io.IOException;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** A datagram to another process and back. */
@State(Scope.Thread)
public class RawUdpBenchmark {
    private final RawUdp end = Worker.fixture(RawUdp.class);

    @Benchmark
    public void roundTrip() throws IOException {
        end.roundTrip();
    }
}
