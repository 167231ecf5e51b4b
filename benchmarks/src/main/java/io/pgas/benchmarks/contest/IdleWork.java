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
    public Sample play(Squad squad, Duration length) throws IOException, InterruptedException {
        List<Child> players = squad.players();
        long[] before = new long[players.size()];
        long start = System.nanoTime();
        for (int index = 0; index < before.length; index++) {
            before[index] = ProcessorTime.ofThreads(players.get(index).pid(), "");
        }
        Thread.sleep(length.multipliedBy(STRETCH));
        long elapsed = System.nanoTime() - start;
        long most = 0;
        for (int index = 0; index < before.length; index++) {
            most = Math.max(most, ProcessorTime.ofThreads(players.get(index).pid(), "") - before[index]);
        }
        return Sample.of(100.0 * most / elapsed);
    }

    /** An idle loop reaches the compilers' thresholds slowly, and nothing can hurry it. */
    @Override
    public void warm(Squad squad, Duration limit) throws InterruptedException {
        Thread.sleep(limit);
    }
}
