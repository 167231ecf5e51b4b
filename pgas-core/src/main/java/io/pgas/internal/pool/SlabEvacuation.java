package io.pgas.internal.pool;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.pool.CompactionPlan.Slab;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongConsumer;

/** One {@link Evacuation}, from the flagging of its slabs to their release, under one guard. */
final class SlabEvacuation implements Evacuation {
    private final Pools pools;
    private final CellTable cells;
    private final Guard guard;
    private final int poolCell;
    private final boolean isHeapFull;
    private final boolean canAwait;
    private final Budget budget;
    private final Map<Integer, Slab> victims = new HashMap<>();

    /** For each size class, how many blocks are still to move. */
    private final Map<Integer, Integer> unmoved = new HashMap<>();

    /** The classes for which there has been no room. */
    private final BitSet exhausted = new BitSet();

    /** The cells of the slabs that have been added for copies. */
    private final List<Integer> added = new ArrayList<>();

    private Map<Long, Bookmark> bookmarks = new HashMap<>();
    private long addedPages;
    private boolean mayGrow = true;

    /** {@code canAwait} is false if this thread has an operation under way in the same pool. */
    SlabEvacuation(Pools pools, Guard guard, int poolCell, boolean isHeapFull, boolean canAwait, Budget budget) {
        this.pools = pools;
        this.cells = pools.cells;
        this.guard = guard;
        this.poolCell = poolCell;
        this.isHeapFull = isHeapFull;
        this.canAwait = canAwait;
        this.budget = budget;
    }

    /** Does what {@link #run} does, from where earlier steps have left those bookmarks. */
    long resume(List<Slab> slabs, Relocator relocator, Map<Long, Bookmark> earlier) {
        bookmarks = earlier;
        return run(slabs, relocator);
    }

    /** Empties the slabs as far as the relocator can, and returns by how many pages the pool has shrunk. */
    long run(List<Slab> slabs, Relocator relocator) {
        long gain = evacuate(slabs, relocator);
        if (gain >= 0 || !isHeapFull || budget.isSpent()) {
            return gain;
        }
        // A block that cannot move has kept its slab. The copies go back, so that a full heap is left no fuller.
        List<Slab> copies = new ArrayList<>();
        for (int cell : added) {
            long state = cells.state(cell);
            if (CellState.isSlabOf(state, poolCell)) {
                copies.add(Slab.of(pools.slabs, cell, state));
            }
        }
        SlabEvacuation back = new SlabEvacuation(pools, guard, poolCell, true, canAwait, budget);
        back.mayGrow = false;
        return gain + back.evacuate(copies, relocator);
    }

    private long evacuate(List<Slab> slabs, Relocator relocator) {
        try {
            for (Slab slab : slabs) {
                victims.put(slab.cell(), slab);
                if (cells.setFlag(slab.cell(), slab.shape(), CellState.EVACUATING)) {
                    unmoved.merge(slab.sizeClass(), slab.used(), Integer::sum);
                }
            }
            unmoved.keySet().forEach(sizeClass -> pools.allocator.hintAtRoom(poolCell, sizeClass));
            // Guards keep free blocks for reuse, which count as in use, and would be linked behind the relocator.
            pools.emptyIdleGuards();
            relocator.relocate(guard, this);
            guard.clearHazards();
            guard.empty();
            pools.emptyIdleGuards();
            return slabs.stream().filter(this::release).mapToLong(Slab::pages).sum() - addedPages;
        } finally {
            victims.values().forEach(this::reopen);
        }
    }

    @Override
    public boolean contains(long block) {
        guard.abortIfClosing();
        return victims.containsKey(cells.cellOf(block));
    }

    @Override
    public boolean mayContinue() {
        budget.spend(1);
        return !budget.isSpent();
    }

    @Override
    public Bookmark bookmark(long part) {
        return bookmarks.computeIfAbsent(part, _ -> new Bookmark());
    }

    @Override
    public boolean isPaced() {
        return budget.isLimited();
    }

    @Override
    public void forEachBlock(LongConsumer action) {
        // The action's allocations may replace victims.
        for (Slab slab : List.copyOf(victims.values())) {
            guard.protect(SLAB_HAZARD, cells.address(slab.cell()));
            if (victims.containsKey(slab.cell()) && CellState.shape(cells.state(slab.cell())) == slab.shape()) {
                long first = pools.slabs.firstBlock(slab.cell(), slab.shape());
                BitSet used = pools.slabs.bitmap(slab.cell(), slab.shape());
                for (int index = used.nextSetBit(0); index >= 0; index = used.nextSetBit(index + 1)) {
                    if (budget.isSpent()) {
                        // Only moves have spent it, so the next step finds fewer blocks here.
                        return;
                    }
                    guard.abortIfClosing();
                    action.accept(first + (long) index * Slabs.blockBytes(slab.shape()));
                }
            }
        }
    }

    @Override
    public long allocate(int bytes) {
        return allocate(bytes, isHeapFull);
    }

    @Override
    public long allocateWithinLimit(int bytes) {
        return allocate(bytes, false);
    }

    private long allocate(int bytes, boolean mayBorrow) {
        int sizeClass = SizeClasses.of(bytes);
        if (exhausted.get(sizeClass)) {
            return 0;
        }
        int wanted = Math.max(0, unmoved.merge(sizeClass, -1, Integer::sum) + 1);
        long block =
                pools.allocator.takeAny(poolCell, sizeClass, isHeapFull ? CellState.FLAGS : 0, victims::containsKey);
        if (block == 0) {
            // A small block that no slab of its own class was holding comes from a starter, and goes to one.
            int grown =
                    wanted == 0 && pools.allocator.usesStarter(sizeClass) ? BlockAllocator.STARTER_CLASS : sizeClass;
            block = mayGrow ? grow(grown, Slabs.pagesFor(grown, Math.max(1, wanted)), mayBorrow) : 0;
            exhausted.set(sizeClass, block == 0);
        }
        if (block != 0) {
            budget.spendOnMove(bytes);
        }
        return block;
    }

    @Override
    public boolean awaitOperations() {
        return canAwait && pools.guards.awaitOthers(guard, poolCell);
    }

    private long grow(int sizeClass, int pages, boolean mayBorrow) {
        long block = tryToGrow(sizeClass, pages, false);
        if (block == 0 && mayBorrow) {
            block = tryToGrow(sizeClass, pages, true);
        }
        if (block != 0) {
            int cell = cells.cellOf(block);
            // A victim that has gone may have left its cell to this slab.
            victims.remove(cell);
            added.add(cell);
            addedPages += CellState.pages(cells.state(cell));
        }
        return block;
    }

    /** Borrows beyond the limit as {@link Memory#reserveForMoving} allows, if {@code forMoving}. */
    private long tryToGrow(int sizeClass, int pages, boolean forMoving) {
        try {
            return pools.allocator.grow(poolCell, sizeClass, pages, forMoving);
        } catch (OutOfGlobalMemoryException full) {
            return 0;
        }
    }

    /** Tells whether the slab has gone. */
    private boolean release(Slab slab) {
        long state = cells.state(slab.cell());
        if (CellState.shape(state) == slab.shape() && pools.slabs.isEmptySlab(state)) {
            pools.slabs.releaseEmpty(slab.cell(), state);
        }
        return !victims.containsKey(slab.cell()) || CellState.shape(cells.state(slab.cell())) != slab.shape();
    }

    private void reopen(Slab slab) {
        if (CellState.shape(cells.state(slab.cell())) == slab.shape()
                && cells.clearFlags(slab.cell(), CellState.EVACUATING) != 0) {
            pools.allocator.hintAtRoom(poolCell, slab.sizeClass());
        }
    }
}
