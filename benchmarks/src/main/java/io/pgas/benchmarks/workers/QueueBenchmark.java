package io.pgas.benchmarks.workers;

import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** The same calls on every contestant's queue. */
@State(Scope.Thread)
public class QueueBenchmark {
    private final Fifo fifo = Worker.fixture(Fifo.class);
    private final byte[] element = Dataset.newValue();
    private long number;

    @Benchmark
    public void offerAndPoll() {
        Dataset.stamp(element, ++number, 0);
        Worker.check(fifo.offer().test(element), "an offer was refused");
        Dataset.check(number, fifo.poll().get());
    }
}
