package io.pgas.benchmarks.workers;

import io.pgas.GlobalMemory;
import io.pgas.GlobalPtr;
import io.pgas.NonBlocking;
import io.pgas.benchmarks.report.Unit;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** Atomics on a word of another process, whose application is blocked. */
@State(Scope.Thread)
public class WordBenchmark {
    private final GlobalMemory memory = Worker.fixture(SharedMemory.class).memory;
    private final GlobalPtr word = Worker.fixture(SharedMemory.class).word;
    private final List<CompletableFuture<Long>> window = new ArrayList<>(Unit.WINDOW);
    private long expected = memory.getLong(word);

    @Benchmark
    public void fetchAdd() {
        Worker.check(memory.getAndAddLong(word, 1) == expected++, "fetch-add");
    }

    @Benchmark
    public void compareAndSwap() {
        long before = expected++;
        Worker.check(memory.compareAndExchangeLong(word, before, before + 1) == before, "compare-and-swap");
    }

    @Benchmark
    public void pipelinedFetchAdd() {
        NonBlocking started = memory.nonBlocking();
        window.clear();
        for (int index = 0; index < Unit.WINDOW; index++) {
            window.add(started.getAndAddLong(word, 1));
        }
        memory.flush();
        for (CompletableFuture<Long> fetched : window) {
            Worker.check(fetched.join() == expected++, "pipelined fetch-add");
        }
    }
}
