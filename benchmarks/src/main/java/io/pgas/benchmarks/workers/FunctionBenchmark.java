package io.pgas.benchmarks.workers;

import io.pgas.Pgas;
import io.pgas.benchmarks.report.Unit;
import io.pgas.collections.Codec;
import io.pgas.collections.RemoteFunction;
import io.pgas.collections.RemoteFunctions;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Calls of a function on another process that counts them. Back pressure holds the caller to the handler's rate. */
@State(Scope.Thread)
public class FunctionBenchmark {
    private final Counter counter = Worker.fixture(Counter.class);

    /** The function on every rank of a job, and how many calls this rank has made. */
    static final class Counter {
        final RemoteFunction<Long, Long> count;
        final int target;
        long made;
        private long handled;

        Counter() {
            Pgas pgas = Ranks.join();
            RemoteFunctions functions = RemoteFunctions.create(pgas);
            count = functions.register("count", Codec.LONG, Codec.LONG, step -> handled += step);
            target = pgas.size() - 1;
            functions.start();
        }
    }

    @Benchmark
    public void send() {
        for (int index = 0; index < Unit.WINDOW; index++) {
            counter.count.send(counter.target, 1L);
        }
        counter.made += Unit.WINDOW;
    }

    @Benchmark
    public void roundTrip() {
        Worker.check(
                Long.valueOf(++counter.made)
                        .equals(counter.count.call(counter.target, 1L).join()),
                "the count");
    }

    @TearDown
    public void checkCount() {
        roundTrip();
    }
}
