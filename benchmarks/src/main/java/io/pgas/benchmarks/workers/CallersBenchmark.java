package io.pgas.benchmarks.workers;

import java.util.Arrays;
import java.util.SplittableRandom;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Threads;
import org.openjdk.jmh.infra.ThreadParams;

/** Blocking puts by many threads at once. Each has keys of its own, so that it can read its last put back. */
@State(Scope.Thread)
@Threads(CallersBenchmark.CALLERS)
public class CallersBenchmark {
    static final int CALLERS = 16;

    private final Dataset dataset = Worker.fixture(Dataset.class);
    private final Store store = dataset.store.forAnotherThread();
    private final SplittableRandom random = new SplittableRandom();
    private final byte[] value = Dataset.newValue();
    private int caller;
    private long key;

    @Setup
    public void findKeys(ThreadParams thread) {
        caller = thread.getThreadIndex();
    }

    @Benchmark
    public void put() {
        key = ((long) random.nextInt(dataset.keys / CALLERS) * CALLERS) + caller;
        Dataset.stamp(value, key, random.nextLong());
        store.put(key, value);
    }

    @TearDown
    public void readBack() {
        Worker.check(Arrays.equals(store.get(key), value), "the last put is not there");
        store.leaveThread();
    }
}
