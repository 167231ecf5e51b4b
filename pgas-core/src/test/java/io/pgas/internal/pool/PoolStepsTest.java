package io.pgas.internal.pool;

import static io.pgas.internal.memory.Memory.PAGE_BYTES;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.testing.steps.ArrayWorld;
import io.pgas.testing.steps.EveryStep;
import io.pgas.testing.steps.EveryStep.Fate;
import io.pgas.testing.steps.EveryStep.Scene;
import io.pgas.testing.steps.Participant;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The allocator itself, with its caller frozen or killed at each access. */
class PoolStepsTest {
    private static final int KIND = 9;
    private static final int PAGES = 48;
    private static final int[] SIZES = {16, 16, 16, 2 * PAGE_BYTES};

    /** Tiny, but with guards for two callers that tidy at once, so that the bookkeeping never grows. */
    private static final PoolGeometry GEOMETRY = new PoolGeometry(PAGE_BYTES, 2, 1, 4, 1, 15);

    /** The event counts, the root, one page of guards and one of the cell table. */
    private static final long BOOKKEEPING_PAGES = 4;

    private static final long LARGEST_SLAB_PAGES = 3;

    private static final Sweep.Structures NOTHING_REACHED = new Sweep.Structures() {
        @Override
        public Tracer tracer(Pool pool) {
            return (_, _) -> {};
        }

        @Override
        public Set<Long> namedTokens() {
            return Set.of();
        }
    };

    @ParameterizedTest
    @EnumSource
    void creatingAllocatingRetiringAndDestroyingStopNobodyAndLeakAtMostOneSlab(Fate fate) {
        int steps = EveryStep.check(fate, () -> {
            ArrayWorld world = new ArrayWorld(1, PAGES, GEOMETRY);
            Participant victim = world.join(0);
            Participant other = world.join(0);
            List<Long> kept = new ArrayList<>();
            return new Scene(
                    victim,
                    () -> {
                        churn(victim.pools(0).ensureAnchor(KIND), 1);
                        victim.pools(0).tidy();
                    },
                    () -> {
                        churn(other.pools(0).ensureAnchor(KIND), 2);
                        kept.addAll(fill(other.pools(0).ensureAnchor(KIND), 3));
                    },
                    () -> {
                        Pool anchor = other.pools(0).ensureAnchor(KIND);
                        retireChecked(anchor, kept, 3);
                        other.pools(0).tidy();
                        assertTrue(fate == Fate.KILLED || anchor.usage().blocks() == 0, "a block was lost");
                        anchor.destroy();
                        assertLeakIsBounded(world, fate);
                    });
        });
        assertTrue(steps > 200, "steps: " + steps);
    }

    @ParameterizedTest
    @EnumSource
    void anOperationThatRacesDestroyNeverTouchesReleasedOrReusedMemory(Fate fate) {
        EveryStep.check(fate, () -> race(fate, pool -> churn(pool, 1)));
    }

    @ParameterizedTest
    @EnumSource
    void anotherFinishesAnInterruptedDestroy(Fate fate) {
        EveryStep.check(fate, () -> race(fate, Pool::destroy));
    }

    @ParameterizedTest
    @EnumSource
    void splittingAnExtentAndClaimingItsPagesStopNobodyAndASweepRecoversTheRest(Fate fate) {
        EveryStep.check(fate, () -> {
            ArrayWorld world = new ArrayWorld(1, 2 * PAGES, new PoolGeometry(8 * PAGE_BYTES, 2, 1, 4, 1, 15));
            Participant victim = world.join(0);
            Participant other = world.join(0);
            Pool pool = other.pools(0).ensureAnchor(KIND);
            List<Long> kept = new ArrayList<>(fill(pool, 3));
            return new Scene(
                    victim,
                    () -> churn(victim.pools(0).anchor(), 1),
                    () -> {
                        churn(pool, 2);
                        kept.addAll(fill(pool, 3));
                    },
                    () -> {
                        retireChecked(pool, kept.subList(0, SIZES.length), 3);
                        retireChecked(pool, kept.subList(SIZES.length, kept.size()), 3);
                        Sweep.run(other.pools(0), NOTHING_REACHED, Duration.ZERO, new Tally());
                        CellTable cells = other.pools(0).cells;
                        long splits = IntStream.range(0, cells.extents())
                                .filter(cells::isSplit)
                                .count();
                        assertEquals((BOOKKEEPING_PAGES + splits + 1) * PAGE_BYTES, world.reservedBytes());
                        PoolCheck.run(world.join(0).pools(0));
                    });
        });
    }

    @Test
    void aDisplacedBlockIsShownToGuardsAddedDuringTheHandOver() {
        EveryStep.check(Fate.FROZEN, () -> {
            ArrayWorld world = new ArrayWorld(1, PAGES);
            Participant victim = world.join(0);
            Participant other = world.join(0);
            Pool pool = other.pools(0).create(KIND);
            Pool victimsView = victim.pools(0).open(pool.token(), KIND);
            Guard early = pool.enter();
            long first = early.allocate(16);
            long second = early.allocate(16);
            early.protect(0, first);
            List<Guard> late = new ArrayList<>();
            return new Scene(
                    victim,
                    () -> retire(victimsView, first),
                    () -> {
                        // While the victim holds the first page's other guard, this one comes from a new page.
                        late.add(pool.enter());
                        late.getFirst().protect(0, second);
                        early.protect(0, second);
                        retire(pool, second);
                        early.protect(0, 0);
                    },
                    () -> {
                        early.close();
                        other.pools(0).tidy();
                        assertEquals(1, pool.usage().blocks(), "blocks in use, with one still protected");
                        late.getFirst().close();
                        other.pools(0).tidy();
                        assertEquals(0, pool.usage().blocks());
                    });
        });
    }

    private static void retire(Pool pool, long block) {
        try (Guard guard = pool.enter()) {
            guard.retire(block);
        }
    }

    /** While the victim works on a pool, another destroys it and fills a new one. */
    private static Scene race(Fate fate, Consumer<Pool> work) {
        ArrayWorld world = new ArrayWorld(1, PAGES, GEOMETRY);
        Participant victim = world.join(0);
        Participant other = world.join(0);
        Pool pool = other.pools(0).create(KIND);
        fill(pool, 2);
        Pool victimsView = victim.pools(0).open(pool.token(), KIND);
        List<Runnable> checks = new ArrayList<>();
        return new Scene(
                victim,
                () -> work.accept(victimsView),
                () -> {
                    pool.destroy();
                    Pool successor = other.pools(0).create(KIND);
                    List<Long> blocks = fill(successor, 3);
                    checks.add(() -> {
                        assertEquals(blocks.size(), successor.usage().blocks());
                        retireChecked(successor, blocks, 3);
                        successor.destroy();
                    });
                },
                () -> {
                    checks.getFirst().run();
                    assertLeakIsBounded(world, fate);
                });
    }

    private static void assertLeakIsBounded(ArrayWorld world, Fate fate) {
        long leaked = world.reservedBytes() / PAGE_BYTES - BOOKKEEPING_PAGES;
        assertTrue(leaked <= (fate == Fate.KILLED ? LARGEST_SLAB_PAGES : 0), leaked + " pages leaked");
    }

    private static void churn(Pool pool, long stamp) {
        for (int round = 0; round < 2; round++) {
            retireChecked(pool, fill(pool, stamp), stamp);
        }
    }

    private static List<Long> fill(Pool pool, long stamp) {
        List<Long> blocks = new ArrayList<>();
        try (Guard guard = pool.tryEnter()) {
            for (int index = 0; guard != null && index < SIZES.length; index++) {
                blocks.add(guard.allocate(SIZES[index]));
                pool.memory().putLongPlain(blocks.getLast(), stamp * 100 + index);
            }
        }
        return blocks;
    }

    private static void retireChecked(Pool pool, List<Long> blocks, long stamp) {
        try (Guard guard = pool.tryEnter()) {
            for (int index = 0; guard != null && index < blocks.size(); index++) {
                assertEquals(stamp * 100 + index, pool.memory().getLongPlain(blocks.get(index)), "shared block");
                guard.protect(0, blocks.get(index));
                guard.retire(blocks.get(index));
            }
        }
    }
}
