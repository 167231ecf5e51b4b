package io.pgas.fuzz;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class FuzzTest {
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
        assertEquals(2L * FrameSeeds.requests().size(), servedFromRawFrames, "each, in a job and in a service");
    }
}
