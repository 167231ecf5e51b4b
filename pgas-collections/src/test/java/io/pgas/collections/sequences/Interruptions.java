package io.pgas.collections.sequences;

import static io.pgas.collections.sequences.Call.contents;
import static io.pgas.collections.sequences.Call.remove;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.collections.Codec;
import io.pgas.collections.internal.chain.Chain;
import io.pgas.collections.internal.chain.Scan;
import io.pgas.collections.internal.names.Kind;
import io.pgas.collections.internal.names.Placement;
import io.pgas.collections.internal.names.Structure;
import io.pgas.collections.internal.sweep.HeapSweep;
import io.pgas.internal.pool.Guard;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.pool.StructureCheck;
import io.pgas.internal.pool.Tracer;
import io.pgas.testing.steps.ArrayWorld;
import io.pgas.testing.steps.EveryStep;
import io.pgas.testing.steps.EveryStep.Fate;
import io.pgas.testing.steps.EveryStep.Scene;
import io.pgas.testing.steps.Participant;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/**
 * Stops a victim before each memory access and each message of each operation, while a survivor runs a whole script. All
 * results must be those of a sequential model with the victim's operation at one place in the script; for a dead victim, at
 * its start or nowhere.
 */
abstract class Interruptions<C extends Chain> {
    private static final int PAGES = 96;
    private static final int ABSENT = -1;
    private static final int CHURN = 12;

    /** Tidying before a script's first calls drops a dead victim's hazards, which would otherwise hide a stale pointer. */
    private static final int TIDIED_CALLS = 6;

    /** What a stopped caller may keep back: its hazards, the node in its hands and its guard's retired list. */
    private static final int KEPT_BACK = 6;

    private final Kind kind;
    private final int ranks;
    private final long parameter;
    private final int overheadBlocks;

    /** For the handles of the present trial. */
    private final IdentityHashMap<C, Runnable> compactors = new IdentityHashMap<>();

    /** Takes the structure's description, and the most blocks that it needs when empty. */
    Interruptions(Kind kind, int ranks, long parameter, int overheadBlocks) {
        this.kind = kind;
        this.ranks = ranks;
        this.parameter = parameter;
        this.overheadBlocks = overheadBlocks;
    }

    abstract C handle(Participant participant, Structure structure);

    /** Adjusts a structure that has just been created. */
    void prepare(Participant creator, Structure structure) {}

    abstract Call<C> add(long item);

    /** Returns the histories before the victim starts. */
    abstract List<List<Call<C>>> beginnings();

    abstract List<Call<C>> victimsCalls();

    abstract List<List<Call<C>>> survivorsScripts();

    @TestFactory
    Stream<DynamicTest> aKilledCallerBlocksNobodyAndItsOperationIsWholeOrAbsent() {
        return testsOf(Fate.KILLED);
    }

    @TestFactory
    Stream<DynamicTest> aFrozenCallerBlocksNobodyAndResumesCorrectly() {
        return testsOf(Fate.FROZEN);
    }

    @TestFactory
    Stream<DynamicTest> aStoppedMoverBlocksNobodyAndChangesNothing() {
        return Stream.of(Fate.values()).map(fate -> DynamicTest.dynamicTest(fate.name(), () -> stopMover(fate, false)));
    }

    @Test
    void aMoverWhoseSwapsAreAReadAndAWriteIsCaught() {
        assertThrows(AssertionError.class, () -> stopMover(Fate.FROZEN, true));
    }

    @TestFactory
    Stream<DynamicTest> aStoppedCallerWhoseNodesMoveBlocksNobodyAndResumesCorrectly() {
        List<Call<C>> script = List.of(compact(), compact(), add(6), remove(6), compact(), add(7), contents());
        return Stream.of(Fate.values())
                .flatMap(fate -> victimsCalls().stream()
                        .map(call -> DynamicTest.dynamicTest(fate + ", " + call, () -> {
                            for (List<Call<C>> beginning : beginningsOfMoves()) {
                                EveryStep.check(fate, () -> new Trial(beginning, call, script, fate).scene(true));
                            }
                        })));
    }

    private void stopMover(Fate fate, boolean tearsSwaps) {
        List<List<Call<C>>> scripts = List.of(
                List.of(remove(2), add(6), contents()),
                List.of(add(6), remove(1), compact(), remove(6), remove(2), compact(), add(7), add(8), contents()));
        for (List<Call<C>> beginning : beginningsOfMoves()) {
            for (List<Call<C>> script : scripts) {
                EveryStep.check(fate, () -> {
                    Trial trial = new Trial(beginning, compact(), script, fate);
                    if (tearsSwaps) {
                        IntStream.range(0, ranks)
                                .forEach(rank -> trial.world.heap(rank).tearSwaps());
                    }
                    return trial.scene(true);
                });
            }
        }
    }

    /** The last node is live, removed behind a live one, and removed and alone. */
    private List<List<Call<C>>> beginningsOfMoves() {
        return List.of(List.of(add(1), add(2)), List.of(add(2), add(4), remove(4)), List.of(add(2), remove(2)));
    }

    /** Moves every block, as the process whose handle it is given. */
    private Call<C> compact() {
        return new Call<>(
                "compact",
                handle -> {
                    compactors.get(handle).run();
                    return "done";
                },
                _ -> "done");
    }

    private C compactableHandle(Participant participant, Structure structure) {
        C handle = handle(participant, structure);
        compactors.put(
                handle,
                () -> IntStream.range(0, ranks).forEach(rank -> {
                    Pool pool = participant.pools(rank).open(structure.token(rank), kind.poolKind());
                    participant.pools(rank).compact(pool, kind.relocator(pool, participant.heap(rank)));
                }));
        return handle;
    }

    /** Returns a script whose middle reuses nodes many times over and leaves the contents as they were. */
    List<Call<C>> aroundChurn(List<Call<C>> before, List<Call<C>> after) {
        List<Call<C>> script = new ArrayList<>(before);
        for (int item = 100; item < 100 + CHURN; item++) {
            script.add(add(item));
            script.add(remove(item));
        }
        script.addAll(after);
        return script;
    }

    private Stream<DynamicTest> testsOf(Fate fate) {
        return victimsCalls().stream()
                .flatMap(call -> Stream.of(true, false)
                        .map(mapped -> DynamicTest.dynamicTest(
                                call + (mapped ? ", mapped" : ", shipped"), () -> atEveryStep(call, fate, mapped))));
    }

    final void atEveryStep(Call<C> call, Fate fate, boolean mapped) {
        for (List<Call<C>> beginning : beginnings()) {
            for (List<Call<C>> script : survivorsScripts()) {
                int steps = EveryStep.check(fate, () -> new Trial(beginning, call, script, fate).scene(mapped));
                assertTrue(steps >= 2, "the victim was never stopped");
            }
        }
    }

    private final class Trial {
        private final List<Call<C>> beginning;
        private final Call<C> call;
        private final List<Call<C>> script;
        private final Fate fate;
        private final ArrayWorld world = new ArrayWorld(ranks, PAGES);
        private final Participant survivor = world.join(0);
        private final Structure structure = open(survivor);
        private final C survivorsHandle;
        private final List<Object> results = new ArrayList<>();
        private Object victimsResult;
        private Object contents;

        Trial(List<Call<C>> beginning, Call<C> call, List<Call<C>> script, Fate fate) {
            this.beginning = beginning;
            this.call = call;
            this.script = script;
            this.fate = fate;
            compactors.clear();
            this.survivorsHandle = compactableHandle(survivor, structure);
        }

        Scene scene(boolean mapped) {
            prepare(survivor, structure);
            beginning.forEach(each -> each.runOn(survivorsHandle));
            Participant victim = world.join(-1, rank -> mapped);
            Structure opened = open(victim);
            IntStream.range(0, ranks).forEach(opened::token);
            C victimsHandle = compactableHandle(victim, opened);
            return new Scene(
                    victim, () -> victimsResult = call.real().apply(victimsHandle), this::survive, this::check);
        }

        private Structure open(Participant participant) {
            return Structure.open(participant, "it", kind, List.of(Codec.LONG), Placement.everywhere(ranks), parameter);
        }

        private void survive() {
            for (Call<C> each : script) {
                if (results.size() < TIDIED_CALLS) {
                    IntStream.range(0, ranks)
                            .forEach(rank -> survivor.pools(rank).tidy());
                }
                results.add(each.real().apply(survivorsHandle));
            }
            long size = survivorsHandle.run(Scan.count(Long.MAX_VALUE)).matches();
            long blocks = 0;
            for (int rank = 0; rank < ranks; rank++) {
                survivor.pools(rank).tidy();
                blocks += survivor.pools(rank)
                        .open(
                                structure.token(rank),
                                structure.descriptor().kind().poolKind())
                        .usage()
                        .blocks();
            }
            assertTrue(blocks <= size + overheadBlocks + KEPT_BACK, blocks + " blocks for " + size + " elements");
        }

        private void check() {
            contents = Call.<C>contents().real().apply(survivorsHandle);
            IntStream places = fate == Fate.FROZEN
                    ? IntStream.rangeClosed(0, script.size())
                    : IntStream.of(victimsResult == null ? ABSENT : 0, 0);
            assertTrue(
                    places.anyMatch(this::isExplainedBy),
                    () -> "after " + beginning + ", " + call + " gave " + victimsResult + "; " + script + " gave "
                            + results + "; the contents are " + contents);
            if (call.name().equals(compact().name())) {
                checkSweptAndSound();
            }
        }

        /** After a sweep the blocks in use are those that the check reaches. */
        private void checkSweptAndSound() {
            for (int rank = 0; rank < ranks; rank++) {
                assertEquals(
                        List.of(),
                        HeapSweep.run(survivor.heap(rank), Duration.ZERO).obstacles());
                Pool pool = survivor.pools(rank).open(structure.token(rank), kind.poolKind());
                Tracer tracer = kind.tracer(pool, survivor.heap(rank), structure.descriptor());
                StructureCheck check = new StructureCheck(survivor.pools(rank));
                assertTrue(check.check("it", pool, tracer), () -> check.finish().toString());
                Set<Long> reached = new HashSet<>();
                try (Guard guard = pool.enter()) {
                    tracer.trace(guard, reached::add);
                }
                survivor.pools(rank).tidy();
                assertEquals(reached.size(), pool.usage().blocks());
            }
        }

        private boolean isExplainedBy(int place) {
            List<Long> model = new ArrayList<>();
            beginning.forEach(each -> each.runOnModel(model));
            for (int index = 0; index <= script.size(); index++) {
                if (index == place && !call.model().apply(model).equals(victimsResult) && victimsResult != null) {
                    return false;
                }
                if (index < script.size()
                        && !script.get(index).model().apply(model).equals(results.get(index))) {
                    return false;
                }
            }
            return model.equals(contents);
        }
    }
}
