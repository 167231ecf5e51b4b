package io.pgas.collections.lincheck;

import static org.jetbrains.lincheck.datastructures.ManagedStrategyGuaranteeKt.forClasses;

import io.pgas.testing.model.Model;
import io.pgas.testing.steps.ArrayHeap;
import io.pgas.testing.steps.Participant;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jetbrains.kotlinx.lincheck.Actor;
import org.jetbrains.kotlinx.lincheck.execution.ExecutionScenario;
import org.jetbrains.lincheck.datastructures.ModelCheckingOptions;

/**
 * Lincheck's model checker on one kind of {@link Trial}. It switches threads only before a participant's steps: left to
 * itself, it would spend most of its interleavings on the fields of cursors, guards and buffers.
 *
 * <p>A search tries up to so many interleavings of each scenario, those with fewer switches first, and returns how many it
 * tried.
 */
public record Search(Class<? extends Trial> trial, Model model, boolean tearsSwaps) {
    /** No loop of a caller that runs alone is this long, so one that gets here is waiting for somebody. */
    private static final int LONGEST_LOOP = 300;

    /** These take no step. Some take locks of their own, and Lincheck fails on the codecs' views of byte arrays. */
    private static final List<String> UNWATCHED = List.of(
            ArrayHeap.class.getName(),
            ConcurrentHashMap.class.getName(),
            "io.pgas.collections.internal.codec.",
            "io.pgas.collections.internal.partition.KeyHash",
            "java.nio.",
            "java.security.",
            "sun.");

    Search(Class<? extends Trial> trial, Model model) {
        this(trial, model, false);
    }

    Search withTornSwaps() {
        return new Search(trial, model, true);
    }

    /** Looks for wrong results, and sees only steps. */
    long forResults(List<Scenario> scenarios, int interleavings) {
        return run(Screen.class, options(interleavings), scenarios);
    }

    /** Also watches the code between the steps, for locks and for loops that wait. */
    long forObstructions(List<Scenario> scenarios, int interleavings) {
        String participant = Participant.class.getName();
        ModelCheckingOptions options = options(interleavings)
                .checkObstructionFreedom(true)
                .enableAwaitLoopsAnalysis(false)
                .loopIterationsBeforeThreadSwitch(LONGEST_LOOP)
                .loopBound(2 * LONGEST_LOOP)
                .addGuarantee(forClasses(Search::isUnwatched).allMethods().ignore())
                .addGuarantee(forClasses(ArrayHeap.class.getPackageName() + ".ArrayMemory")
                        .methods("getByte", "putByte", "clear")
                        .ignore())
                .addGuarantee(forClasses(participant)
                        .methods((String method) -> !method.equals("step"))
                        .ignore())
                // A muted method is watched, but has no switch points of its own.
                .addGuarantee(forClasses((String name) -> !name.equals(participant))
                        .allMethods()
                        .mute$lincheck());
        return run(trial, options, scenarios);
    }

    Trial newTrial() {
        try {
            return trial.getConstructor().newInstance();
        } catch (ReflectiveOperationException failure) {
            throw new LinkageError("cannot make a " + trial, failure);
        }
    }

    private static ModelCheckingOptions options(int interleavings) {
        return new ModelCheckingOptions()
                .iterations(0)
                .invocationsPerIteration(interleavings)
                .minimizeFailedScenario(false)
                .sequentialSpecification(Sequential.class)
                .addGuarantee(forClasses((String _) -> true)
                        .methods("beginUnwatched", "endUnwatched")
                        .ignore());
    }

    private long run(Class<?> tested, ModelCheckingOptions options, List<Scenario> scenarios) {
        scenarios.forEach(scenario -> options.addCustomScenario(translate(tested, scenario)));
        long before = Trial.MADE.sum();
        options.check(tested);
        return Trial.MADE.sum() - before;
    }

    private static boolean isUnwatched(String className) {
        for (String prefix : UNWATCHED) {
            if (className.startsWith(prefix)) {
                return true;
            }
        }
        return false;
    }

    private ExecutionScenario translate(Class<?> tested, Scenario scenario) {
        List<List<Actor>> threads = new ArrayList<>();
        for (int index = 0; index < scenario.lanes().size(); index++) {
            int lane = index;
            threads.add(scenario.lanes().get(lane).stream()
                    .map(call -> actor(tested, "call", lane, call))
                    .toList());
        }
        threads.removeIf(List::isEmpty);
        return new ExecutionScenario(
                List.of(actor(tested, "begin", this, scenario.beginning())),
                threads,
                List.of(actor(tested, "end")),
                null);
    }

    private static Actor actor(Class<?> tested, String name, Object... arguments) {
        Method method = Stream.of(tested.getMethods())
                .filter(candidate -> candidate.getName().equals(name))
                .findAny()
                .orElseThrow();
        return new Actor(method, List.of(arguments));
    }
}
