package io.pgas.benchmarks.workers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;
import org.openjdk.jmh.util.Statistics;

/**
 * A contestant's JVM. It sets up its role and then, for each line {@code Class.method MILLISECONDS} of its input, has
 * JMH run that benchmark in this same JVM, so that compiled code and data last from round to round. Any failure ends
 * the process.
 */
public final class Worker {
    /** Static, because JMH makes a benchmark's state anew for every run and can hand it nothing but strings. */
    private static volatile @Nullable Object fixture;

    private Worker() {}

    /** Takes the role, the assignment's index, the number of workers, and the role's settings. */
    public static void main(String[] arguments) throws IOException, RunnerException, ClassNotFoundException {
        Thread.currentThread().setUncaughtExceptionHandler(Worker::die);
        List<Integer> numbers =
                Stream.of(arguments).skip(1).map(Integer::valueOf).toList();
        fixture = Role.valueOf(arguments[0])
                .setUp(new Assignment(numbers.get(0), numbers.get(1), numbers.subList(2, numbers.size())));
        // Set-up's survivors would otherwise be copied during the first rounds.
        System.gc();
        System.out.println("worker ready");
        BufferedReader commands = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String command = commands.readLine(); command != null; command = commands.readLine()) {
            String[] words = command.split(" ", -1);
            System.out.println(
                    command.equals("count")
                            ? "blocks put " + fixture(SharedMemory.class).blocksPut
                            : "round took " + play(words[0], Long.parseLong(words[1])));
        }
        System.exit(0);
    }

    static <T> T fixture(Class<T> type) {
        return type.cast(Objects.requireNonNull(fixture));
    }

    /** Runs the side of a benchmark that only answers. */
    static void serve(Runnable loop) {
        Thread.ofPlatform().daemon().uncaughtExceptionHandler(Worker::die).start(loop);
    }

    static void check(boolean correct, String mistake) {
        if (!correct) {
            throw new IllegalStateException("wrong result: " + mistake);
        }
    }

    /**
     * Takes the mean from a loop that never reads the clock, and the p99 from a shorter one that times single calls. A
     * class that names its mode has calls so long that each is timed, and gives their median.
     */
    private static String play(String benchmark, long millis) throws RunnerException, ClassNotFoundException {
        String name = Worker.class.getPackageName() + "." + benchmark;
        if (Class.forName(name.substring(0, name.lastIndexOf('.'))).isAnnotationPresent(BenchmarkMode.class)) {
            Statistics calls = sample(name, millis);
            return calls.getPercentile(50) + " " + calls.getPercentile(99) + " " + Double.NaN;
        }
        RunResult loop = new Runner(options(name, Mode.AverageTime, millis)
                        .addProfiler(GCProfiler.class)
                        .build())
                .runSingle();
        double allocated = Objects.requireNonNull(loop.getSecondaryResults().get("gc.alloc.rate.norm"))
                .getScore();
        return loop.getPrimaryResult().getScore() + " "
                + sample(name, millis / 3).getPercentile(99) + " " + allocated;
    }

    private static Statistics sample(String name, long millis) throws RunnerException {
        return new Runner(options(name, Mode.SampleTime, millis).build())
                .runSingle()
                .getPrimaryResult()
                .getStatistics();
    }

    /** The short warm-up refills the caches, and wakes the other side, after the rivals' turns. */
    private static ChainedOptionsBuilder options(String name, Mode mode, long millis) {
        return new OptionsBuilder()
                .include("^" + Pattern.quote(name) + "$")
                .mode(mode)
                .timeUnit(TimeUnit.NANOSECONDS)
                .forks(0)
                .warmupIterations(1)
                .warmupTime(TimeValue.milliseconds(Math.max(1, millis / 8)))
                .measurementIterations(1)
                .measurementTime(TimeValue.milliseconds(Math.max(1, millis)))
                .verbosity(VerboseMode.SILENT)
                .shouldFailOnError(true);
    }

    private static void die(Thread thread, Throwable failure) {
        thread.getThreadGroup().uncaughtException(thread, failure);
        System.exit(1);
    }
}
