package io.pgas.collections.sim;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;

import io.pgas.testing.Scratch;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SimulationTest {
    private static final List<Workloads> ALL = List.of(Workloads.values());
    private static final int DEFAULT_SEEDS = 400;
    private static final int SEEDS_TO_CATCH_A_CONTROL = 200;

    @AutoClose
    private final Scratch heaps = Scratch.inSharedMemory();

    @Test
    @Timeout(value = 1, unit = TimeUnit.DAYS)
    void everySeedKeepsEveryPromiseAndTheRarePathsAreReached() {
        Long only = Long.getLong("pgas.sim.seed");
        long first = only == null ? 1 : only;
        int seeds = Integer.getInteger("pgas.sim.seeds", only == null ? DEFAULT_SEEDS : 1);
        Map<Rare, Integer> reached = new EnumMap<>(Rare.class);
        long calls = 0;
        for (long seed = first; seed < first + seeds; seed++) {
            World.Report report = run(seed, Sabotage.NONE, ALL);
            calls += report.calls();
            report.reached().forEach(situation -> reached.merge(situation, 1, Integer::sum));
        }
        System.out.println(seeds + " seeds, " + calls + " calls; seeds that reached each rare path: " + reached);
        if (seeds >= DEFAULT_SEEDS) {
            Set<Rare> missed = EnumSet.allOf(Rare.class);
            missed.removeAll(reached.keySet());
            assertEquals(Set.of(), missed, "rare paths that no seed reached");
        }
    }

    @Test
    void aSeedDecidesEveryFrameAndEveryOutcomeOnAnyThread() {
        long previous = 0;
        for (long next = 1; next <= 15; next++) {
            long seed = next;
            World.Report report = run(seed, Sabotage.NONE, ALL);
            CompletableFuture<World.Report> again =
                    CompletableFuture.supplyAsync(() -> run(seed, Sabotage.NONE, ALL), Thread.ofPlatform()::start);
            assertEquals(report, again.join(), "seed " + seed);
            assertNotEquals(previous, report.digest());
            previous = report.digest();
        }
    }

    @ParameterizedTest
    @EnumSource(
            mode = EnumSource.Mode.EXCLUDE,
            names = {"NONE", "SERVED_TWICE"})
    void aBrokenProtocolIsCaughtAndItsSeedReplaysTheFailure(Sabotage sabotage) {
        Workloads workload = switch (sabotage.promise) {
            case "lock" -> Workloads.LOCK;
            case "expiry" -> Workloads.EXPIRY;
            case "feed" -> Workloads.FEED;
            default -> Workloads.WORDS;
        };
        assertCaught(sabotage, workload, sabotage.promise);
    }

    /** A copy that is repeated at once changes nothing, so it has no place here. */
    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "COPIES")
    void theChecksOnTheDataCatchARequestThatIsServedTwice(Workloads workload) {
        assertCaught(Sabotage.SERVED_TWICE, workload, "");
    }

    private void assertCaught(Sabotage sabotage, Workloads workload, String promise) {
        List<Workloads> choice = sabotage == Sabotage.CORRUPTION ? List.of(Workloads.COPIES) : List.of(workload);
        for (long next = 1; next <= SEEDS_TO_CATCH_A_CONTROL; next++) {
            long seed = next;
            try {
                run(seed, sabotage, choice);
            } catch (AssertionError caught) {
                Violation violation = assertInstanceOf(Violation.class, caught.getCause(), caught::getMessage);
                assertTrue(violation.getMessage().startsWith(promise), caught::getMessage);
                AssertionError replayed = assertThrows(AssertionError.class, () -> run(seed, sabotage, choice));
                assertEquals(caught.getMessage(), replayed.getMessage());
                return;
            }
        }
        fail(sabotage + " went unnoticed");
    }

    private World.Report run(long seed, Sabotage sabotage, List<Workloads> choice) {
        return World.run(seed, sabotage, choice, heaps.path());
    }
}
