package io.pgas.benchmarks;

import java.util.Collection;
import java.util.List;
import java.util.Objects;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.Options;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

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
                .include(WordBenchmark.class.getName() + "." + methods + "$")
                .include(RawAddBenchmark.class.getName())
                .include(BareAeronBenchmark.class.getName())
                .mode(Mode.AverageTime)
                .timeUnit(TimeUnit.NANOSECONDS)
                .forks(1)
                .warmupIterations(3)
                .warmupTime(TimeValue.seconds(1))
                .measurementIterations(7)
                .measurementTime(TimeValue.milliseconds(400))
                .jvmArgs(Peer.JVM_OPTIONS.toArray(String[]::new))
                .jvmArgsAppend("--sun-misc-unsafe-memory-access=allow") // For JMH itself.
                .addProfiler(GCProfiler.class)
                .shouldFailOnError(true)
                .build();
        Collection<RunResult> results = new Runner(options).run();
        RunResult mapped = find(results, "fetchAdd", "mapped");
        double overRaw = median(mapped) / median(find(results, "rawAdd", null));
        double overEcho = median(find(results, "fetchAdd", "aeron")) / median(find(results, "echo", null));
        double allocated = Objects.requireNonNull(mapped.getSecondaryResults().get("gc.alloc.rate.norm"))
                .getScore();
        return List.of(
                new Figure("mapped fetch-add, in raw adds", overRaw, 8),
                new Figure("mapped fetch-add, bytes allocated", allocated, NO_ALLOCATION),
                new Figure("fetch-add over Aeron, in bare Aeron echoes", overEcho, 1.5));
    }

    private static RunResult find(Collection<RunResult> results, String method, @Nullable String route) {
        return results.stream()
                .filter(result -> result.getParams().getBenchmark().endsWith("." + method))
                .filter(result -> Objects.equals(route, result.getParams().getParam("route")))
                .findFirst()
                .orElseThrow();
    }

    private static double median(RunResult result) {
        return result.getPrimaryResult().getStatistics().getPercentile(50);
    }
}
