package io.pgas.stress.fuzz;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.stress.harness.Child;
import io.pgas.stress.harness.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class FuzzTest {
    private static final String SECONDS = "pgas.fuzz.seconds";
    private static final Duration SLACK = Duration.ofMinutes(2);
    private static final int MUTANTS = 4000;

    @ParameterizedTest
    @EnumSource(names = {"FRAMES", "RECORDS", "HEADERS"})
    void survivesItsSeedsCutShortAndAltered(Fuzzer fuzzer) {
        List<byte[]> seeds = fuzzer.seeds();
        seeds.forEach(fuzzer::feed);
        SplittableRandom random = new SplittableRandom(1);
        for (int mutant = 0; mutant < MUTANTS; mutant++) {
            byte[] seed = seeds.get(mutant % seeds.size());
            byte[] input = Arrays.copyOf(seed, mutant % 5 == 0 ? random.nextInt(1, seed.length) : seed.length);
            for (int changes = random.nextInt(4); changes > 0; changes--) {
                input[random.nextInt(input.length)] = (byte) (random.nextBoolean() ? -1 : random.nextInt());
            }
            fuzzer.feed(input);
        }
    }

    @Test
    void recordedFramesReachTheServicesOfAFreshEndpoint() {
        long servedFromRawFrames = FrameSeeds.all().stream()
                .filter(script -> script[1] == FrameTarget.RECEIVE)
                .map(script -> FrameTarget.play(script, _ -> {}))
                .filter(scene -> scene.requestsServed() > 0 && scene.malformedFrames() == 0)
                .count();
        assertEquals(14, servedFromRawFrames, "seven requests, in a job and in a service");
    }

    @Test
    void jazzerCatchesABrokenParserAndKeepsTheInput() throws IOException {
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

    /** Keeps the corpus and any finding under target/fuzz, so that one run carries on from the last. */
    @ParameterizedTest
    @EnumSource(names = {"FRAMES", "RECORDS", "HEADERS"})
    @EnabledIfSystemProperty(named = SECONDS, matches = "\\d+", disabledReason = "a long run: set " + SECONDS)
    @Timeout(value = 1, unit = TimeUnit.DAYS)
    void jazzerFindsNothing(Fuzzer fuzzer) throws IOException {
        long seconds = Long.getLong(SECONDS);
        Path directory = Path.of("target", "fuzz", fuzzer.name().toLowerCase(Locale.ROOT));
        try (Child jazzer = fuzzer.start(directory.toAbsolutePath(), "-max_total_time=" + seconds)) {
            assertEquals(0, jazzer.awaitExit(SLACK.plusSeconds(seconds)), jazzer::transcript);
            List<String> summary =
                    jazzer.errors().lines().filter(line -> line.contains("DONE")).toList();
            assertTrue(!summary.isEmpty(), jazzer::transcript);
            System.out.println(fuzzer + " " + summary.getLast());
        }
    }
}
