package io.pgas.benchmarks.contest;

import io.pgas.benchmarks.report.Sample;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;

/**
 * Work that running workers time themselves. They get the line {@code NAME MILLISECONDS}, and answer
 * {@code round took COST P99 ALLOCATED}.
 *
 * @param callers how many of the workers do it at once; their figures are averaged
 * @param stretch how many times the usual length a round takes, for work that makes few calls
 */
public record AskedWork(String name, int callers, int stretch) implements Work {
    private static final Duration WARMING_ROUND = Duration.ofMillis(250);
    private static final Duration GLANCE = Duration.ofMillis(20);

    /** A round that gives the optimizing compilers less to do than this has found its code compiled. */
    private static final Duration SETTLED = Duration.ofMillis(25);

    private static final int SETTLED_ROUNDS = 2;

    /** Returns work for the first worker alone. */
    public static AskedWork named(String name) {
        return new AskedWork(name, 1, 1);
    }

    @Override
    public Sample play(ProcessGroup group, Duration length) throws IOException, InterruptedException {
        return ask(group, length.multipliedBy(stretch));
    }

    /**
     * Plays until the compilers of all the group's JVMs have nothing left to do. Pausing while they work is several
     * times quicker than making them share the cores with spinning threads.
     */
    @Override
    public void warm(ProcessGroup group, Duration limit) throws IOException, InterruptedException {
        long deadline = System.nanoTime() + limit.toNanos();
        int settledRounds = 0;
        do {
            long before = compilerNanos(group);
            ask(group, WARMING_ROUND);
            long after = compilerNanos(group);
            if (after == 0) {
                return; // No JVM.
            }
            long earlier;
            do {
                earlier = after;
                Thread.sleep(GLANCE);
                after = compilerNanos(group);
            } while (after - earlier > GLANCE.toNanos() / 10 && System.nanoTime() - deadline < 0);
            settledRounds = after - before < SETTLED.toNanos() ? settledRounds + 1 : 0;
        } while (settledRounds < SETTLED_ROUNDS && System.nanoTime() - deadline < 0);
    }

    private Sample ask(ProcessGroup group, Duration length) throws IOException, InterruptedException {
        List<Sample> samples = askEach(group, length);
        return new Sample(mean(samples, Sample::cost), mean(samples, Sample::p99), mean(samples, Sample::allocated));
    }

    List<Sample> askEach(ProcessGroup group, Duration length) throws IOException, InterruptedException {
        List<Child> asked = group.workers().subList(0, callers);
        for (Child worker : asked) {
            worker.send(name + " " + length.toMillis());
        }
        List<Sample> samples = new ArrayList<>();
        for (Child worker : asked) {
            String[] figures = worker.await("round took", ProcessGroup.PATIENCE.plus(length.multipliedBy(2)))
                    .split(" ", -1);
            samples.add(new Sample(
                    Double.parseDouble(figures[0]), Double.parseDouble(figures[1]), Double.parseDouble(figures[2])));
        }
        return samples;
    }

    private static double mean(List<Sample> samples, ToDoubleFunction<Sample> figure) {
        return samples.stream().mapToDouble(figure).average().orElseThrow();
    }

    private static long compilerNanos(ProcessGroup group) throws IOException {
        long total = 0;
        for (Child worker : group.workers()) {
            total += ProcessorTime.ofThreads(worker.pid(), "C2 Compiler");
        }
        return total;
    }
}
