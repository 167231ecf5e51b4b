package io.pgas.internal.pool;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One pool's share in each step of a {@link Sweep}. It holds no guard between steps, and the pool may be destroyed there. */
final class PoolSweep {
    /** Sealing this many slabs costs too little memory to be worth a trace that might rule some out. */
    private static final int FEW_SLABS = 16;

    private final Pools pools;
    private final Pool pool;
    private final @Nullable Tracer tracer;
    private final Tally tally;
    private final long sealBroken;
    private final Queue<Consumer<Guard>> repairs;
    private final Map<Integer, DoubtfulSlab> doubtful = new HashMap<>();

    PoolSweep(Pools pools, Pool pool, @Nullable Tracer tracer, Tally tally) {
        this.pools = pools;
        this.pool = pool;
        this.tracer = tracer;
        this.tally = tally;
        this.sealBroken = pools.cells.address(pool.cell) + Pool.SEAL_BROKEN;
        this.repairs = new ArrayDeque<>(tracer == null ? List.of() : tracer.repairs(tally));
    }

    /** Lifts every seal in the live pools, a dead sweeper's too, and the flags that a dead compactor has left. */
    static void unsealAll(Pools pools) {
        pools.cells.forEach((cell, slab) -> {
            if (CellState.isSlabWith(slab, CellState.FLAGS)) {
                unseal(pools, cell, slab);
            }
        });
    }

    private static void unseal(Pools pools, int cell, long slab) {
        try (Guard guard = pools.tryEnter(CellState.poolCell(slab))) {
            if (guard != null && pools.cells.clearFlags(cell, CellState.FLAGS) != 0) {
                pools.allocator.hintAtRoom(CellState.poolCell(slab), CellState.sizeClass(slab));
            }
        }
    }

    /** Takes the next step of the structure's {@linkplain Tracer#repairs repairs}, and tells whether more follow. */
    boolean repair() {
        Consumer<Guard> step = repairs.poll();
        if (step != null) {
            pinned(step);
        }
        return !repairs.isEmpty();
    }

    /**
     * Picks the slabs that may have leaked. Writers need new slabs in place of those that are sealed, so in a large pool it
     * first traces without seals, for as long as that halves the suspects. A leaked block is a suspect every time.
     */
    void screen() {
        pinned(guard -> {
            pools.index.forEach(
                    pool.cell,
                    (cell, state) -> doubtful.put(cell, new DoubtfulSlab(pools, cell, state, tracer != null)));
            dropInnocent(guard);
            long before = Long.MAX_VALUE;
            while (tracer != null && doubtful.size() > FEW_SLABS && suspects() < before / 2) {
                before = suspects();
                tracer.trace(guard, block -> acquit(guard, block));
                dropInnocent(guard);
            }
        });
    }

    void seal() {
        pinned(guard -> {
            pools.memory.putLongVolatile(sealBroken, 0);
            doubtful.values().removeIf(slab -> !slab.seal());
            if (tracer != null) {
                tracer.prepare(guard);
            }
        });
    }

    void trace() {
        pinned(guard -> {
            if (tracer != null) {
                tracer.trace(guard, block -> acquit(guard, block));
            }
        });
    }

    void mendStructure() {
        pinned(guard -> {
            if (tracer != null) {
                tracer.mend(guard, tally);
            }
            dropInnocent(guard);
        });
    }

    boolean hasDoubts() {
        return !doubtful.isEmpty();
    }

    void watch() {
        pinned(_ -> doubtful.values().removeIf(slab -> !slab.watch()));
    }

    void countClearBits() {
        pinned(this::dropInnocent);
    }

    void settle() {
        pinned(guard -> doubtful.values().removeIf(slab -> slab.settle(guard, tally)));
    }

    /** Tells whether there were any. */
    boolean reportObstacles() {
        List<String> obstacles = new ArrayList<>();
        pinned(_ -> {
            if (pools.memory.getLongVolatile(sealBroken) != 0) {
                obstacles.add("the heap is so full that writers needed the slabs that were being swept; "
                        + "free some memory or pause the writers, and sweep again");
            }
            if (suspects() > 0) {
                obstacles.add("some slabs were too busy to be swept; sweep again");
            }
        });
        obstacles.forEach(tally::addObstacle);
        return !obstacles.isEmpty();
    }

    private void acquit(Guard guard, long block) {
        guard.abortIfClosing();
        DoubtfulSlab slab = doubtful.get(pools.cells.cellOf(block));
        if (slab != null) {
            slab.acquit(block);
        }
    }

    private void dropInnocent(Guard guard) {
        doubtful.values().removeIf(slab -> !slab.examine(guard));
    }

    private long suspects() {
        return doubtful.values().stream().mapToLong(DoubtfulSlab::suspects).sum();
    }

    private void pinned(Consumer<Guard> step) {
        try (Guard guard = pool.tryEnter()) {
            if (guard == null) {
                doubtful.clear();
            } else {
                step.accept(guard);
            }
        }
    }
}
