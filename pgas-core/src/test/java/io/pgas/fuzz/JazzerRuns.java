package io.pgas.fuzz;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.pgas.testing.Child;
import io.pgas.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Jazzer itself, which stress/run starts and {@code mvn verify} does not. */
class JazzerRuns {
    private static final Duration SLACK = Duration.ofMinutes(2);
    private static final Duration POLL = Duration.ofMillis(200);

    @Test
    void catchesABrokenParserAndKeepsTheInput() throws IOException {
        Fuzzer.BROKEN_RECORDS.seeds().forEach(Fuzzer.BROKEN_RECORDS::feed);
        try (Scratch scratch = Scratch.onDisk();
                Child jazzer = Fuzzer.BROKEN_RECORDS.start(scratch.path(), "-seed=1", "-runs=5000000")) {
            assertNotEquals(0, jazzer.awaitExit(SLACK), jazzer::transcript);
            Path finding = scratch.contents().stream()
                    .filter(file -> file.getFileName().toString().startsWith("crash-"))
                    .findAny()
                    .orElseThrow(() -> new AssertionError(jazzer.transcript()));
            byte[] input = Files.readAllBytes(finding);
            assertThrows(AssertionError.class, () -> Fuzzer.BROKEN_RECORDS.feed(input));
            Fuzzer.RECORDS.feed(input);
        }
    }

    @Test
    void findsNothingInFrames() throws IOException {
        assertNothingFound(Fuzzer.FRAMES);
    }

    @Test
    void findsNothingInRecords() throws IOException {
        assertNothingFound(Fuzzer.RECORDS);
    }

    @Test
    void findsNothingInHeaders() throws IOException {
        assertNothingFound(Fuzzer.HEADERS);
    }

    @Test
    void findsNothingInAnyParser() throws InterruptedException, ExecutionException {
        List<Callable<Void>> runs = Stream.of(Fuzzer.FRAMES, Fuzzer.RECORDS, Fuzzer.HEADERS)
                .<Callable<Void>>map(fuzzer -> () -> {
                    assertNothingFound(fuzzer);
                    return null;
                })
                .toList();
        try (ExecutorService sideBySide = Executors.newCachedThreadPool()) {
            for (Future<Void> run : sideBySide.invokeAll(runs)) {
                run.get();
            }
        }
    }

    /**
     * Fuzzes for so many seconds of processor time, however many others share the cores. Keeps the corpus and any finding
     * under target/fuzz, so that one run carries on from the last.
     */
    private static void assertNothingFound(Fuzzer fuzzer) throws IOException {
        Duration share = Duration.ofSeconds(Long.getLong("pgas.fuzz.seconds", 2));
        Path directory = Path.of("target", "fuzz", fuzzer.name().toLowerCase(Locale.ROOT));
        Path stop = directory.resolve("stop").toAbsolutePath();
        Files.deleteIfExists(stop);
        try (Child jazzer = fuzzer.start(directory.toAbsolutePath(), "-stop_file=" + stop)) {
            jazzer.awaitError("INITED", SLACK);
            Duration goal = processorTime(jazzer).plus(share);
            while (jazzer.isAlive() && processorTime(jazzer).compareTo(goal) < 0) {
                LockSupport.parkNanos(POLL.toNanos());
            }
            Files.writeString(stop, "stop");
            assertEquals(0, jazzer.awaitExit(SLACK), jazzer::transcript);
            String[] summary = jazzer.awaitError("DONE").split("\\s+", 3);
            System.out.println(fuzzer + ": " + summary[0].substring(1) + " executions in " + share.toSeconds()
                    + " s of a core; " + summary[2]);
        }
    }

    private static Duration processorTime(Child child) {
        return ProcessHandle.of(child.pid())
                .flatMap(process -> process.info().totalCpuDuration())
                .orElse(Duration.ZERO);
    }
}
