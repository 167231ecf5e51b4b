package io.pgas.benchmarks.workers;

import io.pgas.GlobalMemory;
import io.pgas.GlobalPtr;
import io.pgas.benchmarks.report.Unit;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** Blocking fetch-adds on a word of another process, shared out among threads. The figure is that of a window of them. */
@State(Scope.Thread)
@OperationsPerInvocation(ThreadsBenchmark.WINDOWS)
public class ThreadsBenchmark {
    /** Enough that handing out the work hardly counts. */
    static final int WINDOWS = 16;

    private static final int CALLS = WINDOWS * Unit.WINDOW;
    private static final ExecutorService PLATFORM =
            Executors.newCachedThreadPool(Thread.ofPlatform().daemon().factory());
    private static final ExecutorService VIRTUAL = Executors.newVirtualThreadPerTaskExecutor();

    private final GlobalMemory memory = Worker.fixture(SharedMemory.class).memory;
    private final GlobalPtr word = Worker.fixture(SharedMemory.class).word;

    @Benchmark
    public void one() throws InterruptedException {
        share(PLATFORM, 1);
    }

    @Benchmark
    public void eight() throws InterruptedException {
        share(PLATFORM, 8);
    }

    @Benchmark
    public void eightVirtual() throws InterruptedException {
        share(VIRTUAL, 8);
    }

    @Benchmark
    public void many() throws InterruptedException {
        share(PLATFORM, 1024);
    }

    @Benchmark
    public void manyVirtual() throws InterruptedException {
        share(VIRTUAL, 1024);
    }

    private void share(ExecutorService executor, int threads) throws InterruptedException {
        long before = memory.getLong(word);
        Callable<Long> calls = () -> {
            long sum = 0;
            for (int call = 0; call < CALLS / threads; call++) {
                sum += memory.getAndAddLong(word, 1) - before;
            }
            return sum;
        };
        long sum = executor.invokeAll(Collections.nCopies(threads, calls)).stream()
                .mapToLong(result -> result.resultNow())
                .sum();
        Worker.check(sum == CALLS * (CALLS - 1L) / 2, "the threads' fetch-adds");
    }
}
