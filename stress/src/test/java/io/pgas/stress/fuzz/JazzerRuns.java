package io.pgas.stress.fuzz;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.pgas.stress.harness.Child;
import io.pgas.stress.harness.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import org.junit.jupiter.api.Test;

/** Jazzer itself, which stress/run starts and {@code mvn verify} does not. */
class JazzerRuns {
    private static final Duration SLACK = Duration.ofMinutes(2);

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

    /** Keeps the corpus and any finding under target/fuzz, so that one run carries on from the last. */
    private static void assertNothingFound(Fuzzer fuzzer) throws IOException {
        long seconds = Long.getLong("pgas.fuzz.seconds", 2);
        Path directory = Path.of("target", "fuzz", fuzzer.name().toLowerCase(Locale.ROOT));
        try (Child jazzer = fuzzer.start(directory.toAbsolutePath(), "-max_total_time=" + seconds)) {
            assertEquals(0, jazzer.awaitExit(SLACK.plusSeconds(seconds)), jazzer::transcript);
            String summary = jazzer.errors()
                    .lines()
                    .filter(line -> line.contains("DONE"))
                    .findAny()
                    .orElseThrow(() -> new AssertionError(jazzer.transcript()));
            System.out.println(fuzzer + " " + summary);
        }
    }
}
