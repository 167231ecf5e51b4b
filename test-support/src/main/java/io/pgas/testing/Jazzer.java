package io.pgas.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/**
 * How to run Jazzer, which must be on the test's class path, on a class that has a {@code fuzzerTestOneInput}.
 *
 * @param name of the directory under target/fuzz
 */
public record Jazzer(String name, Class<?> target, List<byte[]> seeds, int longestInput) {
    /** Bounds Jazzer's start and its end. */
    public static final Duration SLACK = Duration.ofMinutes(2);

    private static final Duration POLL = Duration.ofMillis(200);

    /** Starts Jazzer, which grows {@code directory}/corpus from the seeds and writes what it finds beside it. */
    public Child start(Path directory, String... limits) throws IOException {
        Path corpus = Files.createDirectories(directory.resolve("corpus"));
        int number = 0;
        for (byte[] seed : seeds) {
            Files.write(corpus.resolve("seed-" + number++), seed);
        }
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                "--sun-misc-unsafe-memory-access=allow",
                "-XX:+EnableDynamicAgentLoading",
                "-XX:+UseSerialGC",
                "-XX:-UsePerfData",
                "-Xmx256m",
                "-Djava.io.tmpdir=" + directory,
                "-cp",
                System.getProperty("java.class.path"),
                "com.code_intelligence.jazzer.Jazzer",
                "--target_class=" + target.getName(),
                "--instrumentation_includes=io.pgas.internal.**:io.pgas.collections.internal.**:" + target.getName(),
                "--custom_hook_includes=io.pgas.**",
                "-max_len=" + longestInput,
                "-use_value_profile=1",
                "-timeout=60",
                "-print_final_stats=1"));
        command.addAll(List.of(limits));
        command.add(corpus.toString());
        return Child.start(name, Child.builder(command).directory(directory.toFile()));
    }

    /**
     * Fuzzes for so many seconds of processor time, however many others share the cores. Keeps the corpus and any finding
     * under target/fuzz, so that one run carries on from the last.
     */
    public void assertNothingFound() throws IOException {
        Duration share = Duration.ofSeconds(Long.getLong("pgas.fuzz.seconds", 2));
        Path directory = Path.of("target", "fuzz", name);
        Path stop = directory.resolve("stop").toAbsolutePath();
        Files.deleteIfExists(stop);
        try (Child jazzer = start(directory.toAbsolutePath(), "-stop_file=" + stop)) {
            jazzer.awaitError("INITED", SLACK);
            Duration goal = processorTime(jazzer).plus(share);
            while (jazzer.isAlive() && processorTime(jazzer).compareTo(goal) < 0) {
                LockSupport.parkNanos(POLL.toNanos());
            }
            Files.writeString(stop, "stop");
            if (jazzer.awaitExit(SLACK) != 0) {
                throw new AssertionError(jazzer.transcript());
            }
            String[] summary = jazzer.awaitError("DONE").split("\\s+", 3);
            System.out.println(name + ": " + summary[0].substring(1) + " executions in " + share.toSeconds()
                    + " s of a core; " + summary[2]);
        }
    }

    private static Duration processorTime(Child child) {
        return ProcessHandle.of(child.pid())
                .flatMap(process -> process.info().totalCpuDuration())
                .orElse(Duration.ZERO);
    }
}
