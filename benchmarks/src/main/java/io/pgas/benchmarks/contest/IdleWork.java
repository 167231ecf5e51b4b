package io.pgas.benchmarks.contest;

import io.pgas.benchmarks.report.Sample;
import java.io.IOException;
import java.time.Duration;
import java.util.List;

/** Doing nothing. Its cost is the share of a core that the busiest process takes, with all the JVM's threads. */
public final class IdleWork implements Work {
    /** Long enough to hold what happens only every second or two. */
    private static final int STRETCH = 6;

    @Override
    public Sample play(ProcessGroup group, Duration length) throws IOException, InterruptedException {
        List<Child> workers = group.workers();
        long[] before = new long[workers.size()];
        long start = System.nanoTime();
        for (int index = 0; index < before.length; index++) {
            before[index] = ProcessorTime.ofThreads(workers.get(index).pid(), "");
        }
        Thread.sleep(length.multipliedBy(STRETCH));
        long elapsed = System.nanoTime() - start;
        long most = 0;
        for (int index = 0; index < before.length; index++) {
            most = Math.max(most, ProcessorTime.ofThreads(workers.get(index).pid(), "") - before[index]);
        }
        return Sample.of(100.0 * most / elapsed);
    }

    /** An idle loop reaches the compilers' thresholds slowly, and nothing can hurry it. */
    @Override
    public void warm(ProcessGroup group, Duration limit) throws InterruptedException {
        Thread.sleep(limit);
    }
}
