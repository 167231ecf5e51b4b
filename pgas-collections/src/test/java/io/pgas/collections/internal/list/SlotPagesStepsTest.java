package io.pgas.collections.internal.list;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.collections.internal.names.Placement;
import io.pgas.collections.internal.names.Structure;
import io.pgas.collections.internal.sweep.HeapSweep;
import io.pgas.internal.pool.Guard;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.pool.PoolGeometry;
import io.pgas.testing.steps.ArrayWorld;
import io.pgas.testing.steps.EveryStep;
import io.pgas.testing.steps.EveryStep.Fate;
import io.pgas.testing.steps.EveryStep.Scene;
import io.pgas.testing.steps.Participant;
import io.pgas.testing.steps.Shrinking;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Drops a page of free slots while the dropper, or another caller, is stopped. */
class SlotPagesStepsTest {
    private static final PoolGeometry GEOMETRY = new PoolGeometry(4096, 64, 1, 4, 1, 15);
    private static final int SLOTS = 2 * SlotPages.SLOTS;

    /** Dropping takes some ten steps for each slot. */
    private static final int STRIDE = 499;

    /** The block of the first slots, a page of pages, and the first page. */
    private static final int PERMANENT_BLOCKS = 3;

    @ParameterizedTest
    @EnumSource
    void aStoppedDropperBlocksNobodyAndNoPointerIsGivenOutTwice(Fate fate) {
        EveryStep.check(fate, STRIDE, () -> {
            Trial trial = new Trial();
            return new Scene(
                    trial.victim,
                    () -> trial.shrink(trial.victim, true),
                    () -> trial.use(trial.other, 3),
                    trial::check);
        });
    }

    @ParameterizedTest
    @EnumSource
    void aPageOutlastsAStoppedCallerThatMayBeInIt(Fate fate) {
        EveryStep.check(fate, 3, () -> useDuringDropping(true));
    }

    @Test
    void droppingWithoutWaitingForOperationsIsCaught() {
        assertThrows(AssertionError.class, () -> EveryStep.check(Fate.FROZEN, () -> useDuringDropping(false)));
    }

    @Test
    void aDroppedPageIsMadeAnewBeforeAnySlotIsAdded() {
        Trial trial = new Trial();
        for (int round = 0; round < 3; round++) {
            trial.shrink(trial.other, true);
            assertEquals(PERMANENT_BLOCKS, trial.pool(trial.other).usage().blocks());
            trial.use(trial.other, SLOTS);
            assertEquals(SLOTS, trial.slots(trial.other).used());
        }
    }

    private static Scene useDuringDropping(boolean waits) {
        Trial trial = new Trial();
        return new Scene(
                trial.victim, () -> trial.use(trial.victim, 1), () -> trial.shrink(trial.other, waits), trial::check);
    }

    /** Two pages of slots, all of them free. */
    private static final class Trial {
        final ArrayWorld world = new ArrayWorld(1, 96, GEOMETRY);
        final Participant other = world.join(0);
        final Participant victim = world.join(0);
        final long token = Structure.open(other, "it", ListKind.INSTANCE, List.of(), Placement.everywhere(1), 0)
                .token(0);
        final Set<Long> given = new HashSet<>();

        Trial() {
            SlotTable slots = slots(other);
            try (Guard guard = pool(other).enter()) {
                IntStream.range(0, SLOTS).forEach(_ -> slots.loadFree(guard, 2));
            }
        }

        void use(Participant user, int nodes) {
            ListPart part = new ListPart(pool(user), 0);
            List<Long> pointers = new ArrayList<>();
            for (int count = 0; count < nodes; count++) {
                long pointer = part.create(new byte[0], 1);
                assertTrue(NodePointer.generation(pointer) > 1 || NodePointer.slot(pointer) >= SLOTS);
                assertTrue(given.add(pointer), "a pointer was given out twice");
                pointers.add(pointer);
            }
            pointers.forEach(part::free);
        }

        void shrink(Participant dropper, boolean waits) {
            dropper.pools(0).compact(pool(dropper), new Shrinking(new ListRelocator(pool(dropper), 0), waits));
            dropper.pools(0).tidy();
        }

        void check() {
            assertEquals(List.of(), HeapSweep.run(other.heap(0), Duration.ZERO).obstacles());
            ListPart part = new ListPart(pool(other), 0);
            given.forEach(part::free);
            part.census(SLOTS - 1).nodes().forEach(place -> part.free(place.node()));
            shrink(other, true);
            assertEquals(
                    PERMANENT_BLOCKS + (slots(other).pages().wasMade(2) ? 1 : 0),
                    pool(other).usage().blocks());
            use(other, 3);
        }

        SlotTable slots(Participant participant) {
            return new SlotTable(pool(participant).memory(), pool(participant).root(), 0);
        }

        Pool pool(Participant participant) {
            return participant.pools(0).open(token, ListKind.INSTANCE.poolKind());
        }
    }
}
