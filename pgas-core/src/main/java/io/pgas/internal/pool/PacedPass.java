package io.pgas.internal.pool;

import io.pgas.internal.pool.CompactionPlan.Slab;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The evacuation of one plan's slabs in short steps, between which other operations run.
 *
 * <p><b>Correctness.</b> Each step is a whole {@link SlabEvacuation}, and leaves no flag in the heap. So a pass can be forgotten at any
 * time, as it is when a shard gets another primary. It keeps to the slabs that it began with, since a new plan might move the copies back.
 */
final class PacedPass {
    /** A walk empties most of its slabs in its last step, and each release slows the rest of that operation. */
    private static final int MOST_SLABS = 256;

    /** A relocator that does not walk loses nothing by short passes, and may rebuild its table's blocks in one step. */
    private static final long MOST_UNWALKED_BYTES = 1 << 20;

    final CompactionPlan plan;
    private final Map<Long, Bookmark> bookmarks = new HashMap<>();
    private long gained;
    private long nanos;

    PacedPass(CompactionPlan plan) {
        this.plan = plan;
    }

    /** Goes on until the evacuation's budget is spent, or else to the end. Returns by how many pages the pool has shrunk. */
    long step(Pools pools, SlabEvacuation evacuation, Relocator relocator) {
        long start = System.nanoTime();
        List<Slab> chosen = plan.victims(relocator.walks() ? Long.MAX_VALUE : MOST_UNWALKED_BYTES);
        List<Slab> left = new ArrayList<>();
        for (Slab slab : chosen.subList(0, Math.min(chosen.size(), MOST_SLABS))) {
            long state = pools.cells.state(slab.cell());
            if (CellState.isSlabOf(state, plan.poolCell) && CellState.shape(state) == slab.shape()) {
                left.add(Slab.of(pools.slabs, slab.cell(), state));
            }
        }
        long gain = left.isEmpty() ? 0 : evacuation.resume(left, relocator, bookmarks);
        gained += gain;
        nanos += System.nanoTime() - start;
        return gain;
    }

    boolean hasBegun() {
        return nanos > 0;
    }

    boolean hasGained() {
        return gained > 0;
    }

    /** Returns how long its steps have taken together. */
    long nanos() {
        return nanos;
    }
}
