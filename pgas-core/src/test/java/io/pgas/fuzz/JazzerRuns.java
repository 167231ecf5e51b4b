package io.pgas.fuzz;

import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.pgas.testing.Child;
import io.pgas.testing.Jazzer;
import io.pgas.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Jazzer itself, which stress/run starts and {@code mvn verify} does not. */
class JazzerRuns {

    @Test
    void catchesABrokenParserAndKeepsTheInput() throws IOException {
        Fuzzer.BROKEN_RECORDS.seeds().forEach(Fuzzer.BROKEN_RECORDS::feed);
        try (Scratch scratch = Scratch.onDisk();
                Child jazzer = Fuzzer.BROKEN_RECORDS.jazzer().start(scratch.path(), "-seed=1", "-runs=5000000")) {
            assertNotEquals(0, jazzer.awaitExit(Jazzer.SLACK), jazzer::transcript);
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
        Fuzzer.FRAMES.jazzer().assertNothingFound();
    }

    @Test
    void findsNothingInRecords() throws IOException {
        Fuzzer.RECORDS.jazzer().assertNothingFound();
    }

    @Test
    void findsNothingInHeaders() throws IOException {
        Fuzzer.HEADERS.jazzer().assertNothingFound();
    }

    @Test
    void findsNothingInAnyParser() throws InterruptedException, ExecutionException {
        List<Callable<Void>> runs = Stream.of(Fuzzer.FRAMES, Fuzzer.RECORDS, Fuzzer.HEADERS)
                .<Callable<Void>>map(fuzzer -> () -> {
                    fuzzer.jazzer().assertNothingFound();
                    return null;
                })
                .toList();
        try (ExecutorService sideBySide = Executors.newCachedThreadPool()) {
            for (Future<Void> run : sideBySide.invokeAll(runs)) {
                run.get();
            }
        }
    }
}
