package io.pgas.collections.lincheck;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.testing.model.Call;
import io.pgas.testing.model.Model;
import io.pgas.testing.model.Verb;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jetbrains.lincheck.LincheckAssertionError;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.function.ThrowingConsumer;

/** Lincheck's model checker, which stress/run starts and {@code mvn verify} does not. */
class ModelChecks {
    private static final int INTERLEAVINGS = Integer.getInteger("pgas.lincheck.interleavings", 100);
    private static final int WATCHED_INTERLEAVINGS = Integer.getInteger("pgas.lincheck.watched", 20);
    private static final int RANDOM_SCENARIOS = Integer.getInteger("pgas.lincheck.scenarios", 0);
    private static final long SEED = Long.getLong("pgas.lincheck.seed", 1);

    /** A checker that sees no step finds fewer than half of these: the orders of whole calls. It would pass anything. */
    private static final int FEWEST_INTERLEAVINGS = 20;

    /** A random scenario gets this share of a chosen one's interleavings. */
    private static final int RANDOM_SHARE = 10;

    /** A control's search ends at its first failure. */
    private static final int CONTROL_INTERLEAVINGS = 3000;

    private static final String WRONG_RESULTS = "Invalid execution results";

    /** An interleaving of names has about this many times the steps of any other. */
    private static final int NAME_COST = 5;

    private record Subject(String name, Search search, List<Scenario> chosen, Scenario.Calls calls, int cost) {}

    private static final List<Subject> SUBJECTS = List.of(
            new Subject("map", new Search(MapTrial.class, Model.SLOTS), MapTrial.SCENARIOS, anyOf(MapTrial.VERBS), 1),
            new Subject(
                    "queue",
                    new Search(QueueTrial.class, Model.QUEUE),
                    QueueTrial.SCENARIOS,
                    anyOf(QueueTrial.VERBS),
                    1),
            new Subject(
                    "list", new Search(ListTrial.class, Model.LIST), ListTrial.SCENARIOS, anyOf(ListTrial.VERBS), 1),
            new Subject(
                    "pool", new Search(PoolTrial.class, Model.STACK), PoolTrial.SCENARIOS, anyOf(PoolTrial.VERBS), 1),
            new Subject("work", new Search(WorkTrial.class, Model.WORK), WorkTrial.SCENARIOS, WorkTrial::randomCall, 1),
            new Subject(
                    "moves in a map",
                    new Search(MapTrial.class, Model.SLOTS),
                    MapTrial.MOVES,
                    anyOf(MapTrial.VERBS),
                    2),
            new Subject(
                    "moves in a queue",
                    new Search(QueueTrial.class, Model.QUEUE),
                    QueueTrial.MOVES,
                    anyOf(QueueTrial.VERBS),
                    2),
            new Subject(
                    "moves in a list",
                    new Search(ListTrial.class, Model.LIST),
                    ListTrial.MOVES,
                    anyOf(ListTrial.VERBS),
                    2),
            new Subject(
                    "moves of jobs",
                    new Search(WorkTrial.class, Model.WORK),
                    WorkTrial.MOVES,
                    WorkTrial::randomCall,
                    2),
            new Subject(
                    "names",
                    new Search(NameTrial.class, Model.NAME),
                    NameTrial.SCENARIOS,
                    (lane, _, random) -> NameTrial.randomCall(lane, random),
                    NAME_COST));

    @TestFactory
    Stream<DynamicTest> isLinearizable() {
        return forEachSubject(subject -> {
            Search search = subject.search();
            int each = Math.max(FEWEST_INTERLEAVINGS, INTERLEAVINGS / subject.cost());
            report(subject.name() + ", chosen", subject.chosen(), all -> search.forResults(all, each));
            List<Scenario> random = new ArrayList<>();
            for (Random source = new Random(SEED); random.size() < RANDOM_SCENARIOS; ) {
                random.add(Scenario.random(subject.calls(), source));
            }
            if (!random.isEmpty()) {
                int fewer = Math.max(FEWEST_INTERLEAVINGS, each / RANDOM_SHARE);
                report(subject.name() + ", random", random, all -> search.forResults(all, fewer));
            }
        });
    }

    @TestFactory
    Stream<DynamicTest> isObstructionFree() {
        return forEachSubject(subject -> {
            int each = Math.max(FEWEST_INTERLEAVINGS / 2, WATCHED_INTERLEAVINGS / subject.cost());
            report(
                    subject.name() + ", watched",
                    subject.chosen(),
                    all -> subject.search().forObstructions(all, each));
        });
    }

    @TestFactory
    Stream<DynamicTest> catchesACompareAndSetThatIsAReadAndAWrite() {
        return forEachSubject(subject -> assertCaught(
                WRONG_RESULTS,
                () -> subject.search().withTornSwaps().forResults(subject.chosen(), CONTROL_INTERLEAVINGS)));
    }

    @Test
    void catchesAFreeWithoutAHazardScan() {
        Search hasty = new Search(PoolTrial.Hasty.class, Model.STACK);
        assertCaught(WRONG_RESULTS, () -> hasty.forResults(PoolTrial.SCENARIOS, CONTROL_INTERLEAVINGS));
    }

    @Test
    void catchesAReadThatMissesReuse() {
        Search unversioned = new Search(MapTrial.Unversioned.class, Model.SLOTS);
        assertCaught(WRONG_RESULTS, () -> unversioned.forResults(MapTrial.Unversioned.REUSE, CONTROL_INTERLEAVINGS));
    }

    @Test
    void catchesALock() {
        Search locked = new Search(QueueTrial.Locked.class, Model.QUEUE);
        assertCaught(
                "should be non-blocking", () -> locked.forObstructions(QueueTrial.SCENARIOS, CONTROL_INTERLEAVINGS));
    }

    private static Scenario.Calls anyOf(List<Verb> verbs) {
        return (_, _, random) -> Call.random(verbs, random);
    }

    private static Stream<DynamicTest> forEachSubject(ThrowingConsumer<Subject> check) {
        String wanted = System.getProperty("pgas.lincheck.subject", "");
        return DynamicTest.stream(
                SUBJECTS.stream().filter(subject -> subject.name().startsWith(wanted)), Subject::name, check);
    }

    private static void report(String name, List<Scenario> scenarios, ToLongFunction<List<Scenario>> search) {
        long start = System.nanoTime();
        long tried = search.applyAsLong(scenarios);
        double seconds = (System.nanoTime() - start) / 1e9;
        System.out.printf(
                Locale.ROOT,
                "%s: %d interleavings of %d scenarios in %.1f s%n",
                name,
                tried,
                scenarios.size(),
                seconds);
        assertTrue(tried >= (long) FEWEST_INTERLEAVINGS * scenarios.size() / 2, "only " + tried + " interleavings");
    }

    private static void assertCaught(String verdict, Executable search) {
        long before = Trial.MADE.sum();
        String report = assertThrows(LincheckAssertionError.class, search).getMessage();
        System.out.println("caught within " + (Trial.MADE.sum() - before) + " interleavings");
        assertTrue(report.contains(verdict), report);
    }
}
