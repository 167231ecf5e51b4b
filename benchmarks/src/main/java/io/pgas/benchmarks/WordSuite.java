package io.pgas.benchmarks;

import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.Options;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;

/**
 * Word operations and their baselines, in one JMH run.
 *
 * @param methods a pattern for the methods of {@link WordBenchmark} to run
 */
record WordSuite(String name, String description, String methods) implements Suite {
    /** What the profiler reports for code that allocates nothing: its own few bytes, over millions of operations. */
    private static final double NO_ALLOCATION = 0.01;

    @Override
    public List<Figure> run() throws RunnerException {
        Options options = new OptionsBuilder()
                .include(WordBenchmark.class.getSimpleName() + "." + methods + "$")
                .include(RawAddBenchmark.class.getName())
                .include(BareAeronBenchmark.class.getName())
                .mode(Mode.AverageTime)
                .timeUnit(TimeUnit.NANOSECONDS)
                .forks(1)
                .measurementIterations(11)
                .measurementTime(TimeValue.milliseconds(250))
                .jvmArgs(Peer.JVM_OPTIONS.toArray(String[]::new))
                .jvmArgsAppend("--sun-misc-unsafe-memory-access=allow") // For JMH itself.
                .addProfiler(GCProfiler.class)
                .shouldFailOnError(true)
                .build();
        Collection<RunResult> results = new Runner(options).run();
        RunResult mapped = find(results, "MappedWordBenchmark.fetchAdd");
        double overRaw = median(mapped) / median(find(results, "RawAddBenchmark.rawAdd"));
        double overEcho =
                median(find(results, "AeronWordBenchmark.fetchAdd")) / median(find(results, "BareAeronBenchmark.echo"));
        double allocated = Objects.requireNonNull(mapped.getSecondaryResults().get("gc.alloc.rate.norm"))
                .getScore();
        return List.of(
                new Figure("mapped fetch-add, in raw adds", overRaw, 8),
                new Figure("mapped fetch-add, bytes allocated", allocated, NO_ALLOCATION),
                new Figure("fetch-add over Aeron, in bare Aeron echoes", overEcho, 1.5));
    }

    private static RunResult find(Collection<RunResult> results, String benchmark) {
        return results.stream()
                .filter(result -> result.getParams().getBenchmark().endsWith("." + benchmark))
                .findFirst()
                .orElseThrow();
    }

    private static double median(RunResult result) {
        return result.getPrimaryResult().getStatistics().getPercentile(50);
    }
}
