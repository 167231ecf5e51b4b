package io.pgas.benchmarks.workers;

import io.pgas.benchmarks.workers.CollectiveRank.Call;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.BenchmarkParams;

/** Rank 0's view of collectives that follow each other without a pause. */
@State(Scope.Thread)
public class CollectiveBenchmark {
    private final CollectiveRank rank = Worker.fixture(CollectiveRank.class);

    @Setup
    public void begin(BenchmarkParams run) {
        String name = run.getBenchmark();
        rank.begin(
                switch (name.substring(name.lastIndexOf('.') + 1)) {
                    case "barrier" -> Call.BARRIER;
                    case "allReduceOne" -> Call.ALL_REDUCE_ONE;
                    case "allReduce" -> Call.ALL_REDUCE;
                    case "broadcast" -> Call.BROADCAST;
                    case "allToAll" -> Call.ALL_TO_ALL;
                    default -> throw new IllegalArgumentException(name);
                });
    }

    @TearDown
    public void end() {
        rank.end();
    }

    @Benchmark
    public void barrier() {
        rank.barrier();
    }

    @Benchmark
    public void allReduceOne() {
        rank.allReduceOne();
    }

    @Benchmark
    public void allReduce() {
        rank.allReduce();
    }

    @Benchmark
    public void broadcast() {
        rank.broadcast();
    }

    @Benchmark
    public void allToAll() {
        rank.allToAll();
    }
}
