package io.pgas.internal.pool;

import io.pgas.internal.pool.CompactionPlan.Slab;
import java.lang.System.Logger.Level;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToLongBiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Makes a heap's memory follow its live data: it surveys the slabs, and has the structures move their blocks out of sparse ones.
 *
 * <p><b>Correctness.</b> A compactor holds nothing that anybody waits for, and any number may run at once. To the structures a
 * move is one more lock-free operation, and an emptied slab is released as any other is. A survey may be stale, and the flag on
 * a slab that is being evacuated is a hint: a mistake in either costs a futile move. So a compactor that stops or dies keeps
 * back what any operation does, and the free blocks of its flagged slabs, until an allocation needs them or a sweep has run.
 *
 * <p>It runs on three occasions. In the background it takes its time. A writer whose process has added or freed several slabs' worth does a
 * bounded share, so that no rate of writing outruns it. An allocation that would fail does all that can help.
 *
 * <p>A replicated shard's operations share one thread with its holder's heartbeats, and each becomes one entry of a log. So there the
 * plans become {@link PacedPass}es, and each occasion takes those a bounded step further.
 */
final class Compactor {
    /** Moving four blocks to gain the room of one is the most that is done before the heap is full. */
    private static final double SPARSE = 0.8;

    private static final double SPARSE_WHEN_FULL = 0.97;

    /** A gain of less than 256 KiB in a pool waits until all pools together have {@link #MUCH_PAGES} to give. */
    private static final int FEW_PAGES = 64;

    private static final int MUCH_PAGES = 1024;

    /** The gain for which anything is moved is at least the pages concerned divided by this. */
    private static final int WORTH = 8;

    private static final int WORTH_WHEN_FULL = 128;

    /** What one pass moves in a pool, and what a writer's share is: about 20 ms of work. */
    private static final long STEP_BYTES = 8 << 20;

    /** A walk of a larger pool would delay a writer too long, and is left to the background. */
    private static final int MOST_WALKED_PAGES = 16_384;

    /** After a walk of a large pool has gained nothing, it rests for so many times as long as that took. */
    private static final int REST_FACTOR = 50;

    /** The budget of a step on a replicated shard: it moves about 512 KiB, or 3,000 small blocks. */
    private static final int STEP_VISITS = 1 << 15;

    private static final int STEP_VISITS_WHEN_FULL = 4 * STEP_VISITS;

    /** What it costs to enter a pool, and to flag and reopen its slabs. */
    private static final int VISITS_PER_PASS = 256;

    private enum Occasion {
        BACKGROUND,
        GROWTH,
        FULL
    }

    private final Pools pools;
    private final Function<Pool, @Nullable Relocator> relocators;
    private final Map<Long, Long> restsUntilByToken = new ConcurrentHashMap<>();

    /** The value of {@link Slabs#turnover} at which the next writer does its share. Races are harmless. */
    private volatile long shareIsDueAt = MUCH_PAGES;

    /** The slabs with room that the last survey in the background saw. */
    private volatile Map<Integer, Slab> seenBefore = Map.of();

    // Only a replicated shard has these, and so one thread uses them.
    private final boolean isPaced;
    private final Queue<PacedPass> passes = new ArrayDeque<>();
    private boolean arePassesForFullHeap;
    private boolean havePassesGained;

    Compactor(Pools pools, Function<Pool, @Nullable Relocator> relocators, boolean isPaced) {
        this.isPaced = isPaced;
        this.pools = pools;
        this.relocators = relocators;
    }

    /** Does one pass in the background, and tells whether it gave memory back or is unfinished. */
    boolean runInBackground() {
        if (passes.isEmpty() && startInBackground()) {
            return true;
        }
        return !passes.isEmpty() && advancePasses(STEP_VISITS, null);
    }

    private boolean startInBackground() {
        Collection<CompactionPlan> plans = survey(false);
        shrink(plans.stream().filter(plan -> plan.pages() >= FEW_PAGES).toList(), null, false);
        Map<Integer, Slab> before = seenBefore;
        Map<Integer, Slab> now = new HashMap<>();
        // A slab that is new, or is being filled, is not sparse for long.
        Predicate<Slab> isSparse = slab -> {
            now.put(slab.cell(), slab);
            Slab earlier = before.get(slab.cell());
            return slab.occupancy() <= SPARSE
                    && earlier != null
                    && earlier.shape() == slab.shape()
                    && earlier.used() >= slab.used();
        };
        plans.forEach(plan -> plan.choose(isSparse, isSparse));
        seenBefore = now;
        long leastGain = plans.stream().mapToLong(CompactionPlan::gain).sum() >= MUCH_PAGES ? 1 : FEW_PAGES;
        long gained = 0;
        for (CompactionPlan plan : plans) {
            if (plan.gain() >= Math.max(leastGain, plan.pages() / WORTH)) {
                gained += evacuate(plan, Occasion.BACKGROUND, null);
            }
        }
        return gained > 0;
    }

    /** Does a writer's share, if this process has added or freed enough since the last one. */
    void keepPace(Guard writer) {
        long turnover = pools.slabs.turnover();
        if (turnover < shareIsDueAt) {
            return;
        }
        shareIsDueAt = turnover + MUCH_PAGES;
        if (passes.isEmpty()) {
            startShare(writer);
        }
        if (!passes.isEmpty() && advancePasses(STEP_VISITS, writer)) {
            // A step moves an eighth of that.
            shareIsDueAt = pools.slabs.turnover() + MUCH_PAGES / 8;
        }
    }

    private void startShare(Guard writer) {
        Collection<CompactionPlan> plans = survey(false);
        plans.forEach(plan -> plan.choose(slab -> slab.occupancy() <= SPARSE, _ -> false));
        long pages = plans.stream().mapToLong(CompactionPlan::pages).sum();
        long gain = plans.stream().mapToLong(CompactionPlan::gain).sum();
        long gained = 0;
        if (gain >= Math.max(MUCH_PAGES, pages / WORTH)) {
            for (CompactionPlan plan : plans) {
                if (gained < 2 * MUCH_PAGES && plan.gain() > plan.pages() / WORTH) {
                    gained += evacuate(plan, Occasion.GROWTH, writer);
                }
            }
        }
        // Surveys cost in proportion to the pools, so with many they come less often.
        long interval = gained > 0 ? Math.min(gained / 2, MUCH_PAGES) : MUCH_PAGES;
        shareIsDueAt = pools.slabs.turnover() + Math.max(interval, plans.size() / 2);
    }

    /**
     * Has every structure give up what it does not need, for an allocation that has failed.
     *
     * @param writer the guard of the operation that is allocating, if it has one
     */
    void shrinkAll(@Nullable Guard writer) {
        shrink(survey(true), writer, true);
        pools.tidyWithoutWaiting();
    }

    /**
     * Does one pass for an allocation that has failed even so, and tells whether it gave memory back, so that another may too.
     *
     * @param writer the guard of the operation that is allocating, if it has one
     */
    boolean makeRoom(@Nullable Guard writer) {
        if (!isPaced) {
            return startForFullHeap(writer);
        }
        if (passes.isEmpty() || !arePassesForFullHeap) {
            passes.clear();
            startForFullHeap(writer);
        }
        advancePasses(STEP_VISITS_WHEN_FULL, writer);
        // The rest is left to the background, and to the next allocation that fails.
        return false;
    }

    private boolean startForFullHeap(@Nullable Guard writer) {
        long gained = 0;
        for (CompactionPlan plan : survey(true)) {
            plan.choose(slab -> slab.occupancy() <= SPARSE_WHEN_FULL, _ -> true);
            if (plan.gain() > 0) {
                gained += evacuate(plan, Occasion.FULL, writer);
            }
        }
        return gained > 0;
    }

    /** Shrinks a pool and evacuates all its slabs, whatever that gains. */
    void moveAll(Pool pool, Relocator relocator) {
        try (Guard guard = pool.tryEnter()) {
            if (guard != null) {
                guard.forgoCompaction();
                relocator.shrink(guard, new SlabEvacuation(pools, guard, pool.cell, true, true, Budget.unlimited()));
                List<Slab> slabs = new ArrayList<>();
                pools.index.forEach(pool.cell, (cell, state) -> slabs.add(Slab.of(pools.slabs, cell, state)));
                new SlabEvacuation(pools, guard, pool.cell, false, true, Budget.unlimited()).run(slabs, relocator);
            }
        }
    }

    private Collection<CompactionPlan> survey(boolean includesSealed) {
        Map<Integer, CompactionPlan> plans = new HashMap<>();
        pools.cells.forEach((cell, state) -> {
            if (CellState.isSlab(state)) {
                plans.computeIfAbsent(CellState.poolCell(state), CompactionPlan::new)
                        .add(Slab.of(pools.slabs, cell, state), includesSealed || (state & CellState.SEALED) == 0);
            }
        });
        return plans.values();
    }

    private void shrink(Collection<CompactionPlan> plans, @Nullable Guard writer, boolean isHeapFull) {
        Budget budget = isPaced ? new Budget(STEP_VISITS) : Budget.unlimited();
        for (CompactionPlan plan : plans) {
            pinned(plan.poolCell, (guard, relocator) -> {
                relocator.shrink(guard, evacuation(guard, writer, isHeapFull, budget));
                return 0;
            });
        }
    }

    /** Takes the passes one step further, and tells whether any is left or they have given memory back. */
    private boolean advancePasses(int visits, @Nullable Guard writer) {
        Budget budget = new Budget(visits);
        while (!passes.isEmpty() && !budget.isSpent()) {
            PacedPass pass = passes.element();
            pinned(pass.plan.poolCell, (guard, relocator) -> step(pass, guard, relocator, writer, budget));
            if (!budget.isSpent()) {
                havePassesGained |= passes.remove().hasGained();
                budget.spend(VISITS_PER_PASS);
            }
        }
        return !passes.isEmpty() || havePassesGained;
    }

    private long step(PacedPass pass, Guard guard, Relocator relocator, @Nullable Guard writer, Budget budget) {
        long token = guard.pinned().token();
        boolean isLongWalk = relocator.walks() && pass.plan.pages() >= MUCH_PAGES;
        if (isLongWalk && !pass.hasBegun() && !isWorthWalking(pass.plan, token)) {
            return 0;
        }
        long gain = pass.step(pools, evacuation(guard, writer, arePassesForFullHeap, budget), relocator);
        if (isLongWalk && !budget.isSpent() && !pass.hasGained()) {
            restsUntilByToken.put(token, System.nanoTime() + REST_FACTOR * pass.nanos());
        }
        return gain;
    }

    private boolean isWorthWalking(CompactionPlan plan, long token) {
        long now = System.nanoTime();
        restsUntilByToken.values().removeIf(end -> now - end >= 0);
        return plan.gain() >= plan.pages() / WORTH_WHEN_FULL
                && (plan.gain() >= MUCH_PAGES || !restsUntilByToken.containsKey(token));
    }

    /** Returns how many pages it gave back. On a replicated shard it only adds a pass. */
    private long evacuate(CompactionPlan plan, Occasion occasion, @Nullable Guard writer) {
        if (isPaced) {
            arePassesForFullHeap = occasion == Occasion.FULL;
            havePassesGained = false;
            passes.add(new PacedPass(plan));
            return 0;
        }
        return pinned(plan.poolCell, (guard, relocator) -> {
            SlabEvacuation evacuation = evacuation(guard, writer, occasion == Occasion.FULL, Budget.unlimited());
            if (!relocator.walks()) {
                return evacuation.run(plan.victims(STEP_BYTES), relocator);
            }
            if (plan.pages() < MUCH_PAGES) {
                return evacuation.run(plan.victims(Long.MAX_VALUE), relocator);
            }
            long start = System.nanoTime();
            if (!isWorthWalking(plan, guard.pinned().token())
                    || (occasion == Occasion.GROWTH && plan.pages() > MOST_WALKED_PAGES)) {
                return 0;
            }
            long gained = evacuation.run(plan.victims(Long.MAX_VALUE), relocator);
            if (gained <= 0) {
                restsUntilByToken.put(guard.pinned().token(), start + REST_FACTOR * (System.nanoTime() - start));
            }
            return gained;
        });
    }

    private SlabEvacuation evacuation(Guard guard, @Nullable Guard writer, boolean isHeapFull, Budget budget) {
        int poolCell = guard.pinned().cell;
        return new SlabEvacuation(
                pools, guard, poolCell, isHeapFull, writer == null || writer.pinned().cell != poolCell, budget);
    }

    /** Runs a step in a pool, and returns its gain. A pool that is damaged must not fail another's writer. */
    private long pinned(int poolCell, ToLongBiFunction<Guard, Relocator> step) {
        try (Guard guard = pools.tryEnterAtOnce(poolCell)) {
            if (guard == null) {
                // Unpinning has no fence, so a pool's destroyer and its last operation can each leave it to the other.
                pools.reclaim(poolCell);
                return 0;
            }
            guard.forgoCompaction();
            guard.clearHazards();
            Relocator relocator = relocators.apply(guard.pinned());
            return Math.max(0, step.applyAsLong(guard, relocator == null ? (_, _) -> {} : relocator));
        } catch (RuntimeException failure) {
            if (pools.guards.isShut()) {
                throw failure;
            }
            System.getLogger("io.pgas").log(Level.DEBUG, "cannot compact a pool", failure);
            return 0;
        }
    }
}
