package io.pgas.internal.pool;

import io.pgas.internal.pool.Tally.Item;
import java.util.BitSet;

/**
 * A slab in which a {@link Sweep} suspects a leak: blocks in use that it has not reached, or a count of free blocks that is
 * below the clear bits. The caller has the pool pinned.
 *
 * <p>Nobody allocates from a sealed slab, so a round after its clear bits were counted, each is in the slab's count unless
 * a death came between a bit and the count. What is still missing then is missing for good.
 */
final class DoubtfulSlab {
    private final CellTable cells;
    private final Slabs slabs;
    private final int cell;
    private final long shape;
    private final long firstBlock;
    private final int blockBytes;
    private final int capacity;
    private final BitSet suspects = new BitSet();
    private int clearBits;

    /** Suspects every block if the pool is {@code traceable}, and otherwise only the count. */
    DoubtfulSlab(Pools pools, int cell, long state, boolean traceable) {
        this.cells = pools.cells;
        this.slabs = pools.slabs;
        this.cell = cell;
        this.shape = CellState.shape(state);
        this.firstBlock = slabs.firstBlock(cell, shape);
        this.blockBytes = Slabs.blockBytes(shape);
        this.capacity = slabs.usedBlocks(shape);
        suspects.set(0, capacity, traceable);
    }

    int suspects() {
        return suspects.cardinality();
    }

    void acquit(long block) {
        if (block >= firstBlock) {
            suspects.clear((int) ((block - firstBlock) / blockBytes));
        }
    }

    /** Acquits the blocks that are free, and tells whether any doubt remains. A slab that has gone had leaked nothing. */
    boolean examine(Guard guard) {
        // A hazard anywhere in a slab keeps it from being released.
        guard.protect(0, cells.address(cell));
        long state = cells.state(cell);
        if (CellState.shape(state) != shape) {
            return false;
        }
        BitSet used = slabs.bitmap(cell, shape);
        suspects.and(used);
        clearBits = capacity - used.cardinality();
        return !suspects.isEmpty() || clearBits > CellState.freeBlocks(state) || cells.state(cell) != state;
    }

    /** Returns false if the slab has gone. */
    boolean seal() {
        return cells.setFlag(cell, shape, CellState.SEALED);
    }

    /** Returns false if the seal has gone. */
    boolean watch() {
        for (long state = cells.state(cell); CellState.isSlabWith(state, CellState.SEALED); state = cells.state(cell)) {
            if (cells.compareAndSetState(cell, state, state | CellState.WATCHED)) {
                return true;
            }
        }
        return false;
    }

    /** Recovers what has provably leaked, a round after the last {@link #examine}. Returns false if that may not be all. */
    boolean settle(Guard guard, Tally tally) {
        if (!correctCount(tally) || !examine(guard)) {
            return true;
        }
        // The flag is read after the bitmap, so that it vouches for the bits.
        if (CellState.isSlabWith(cells.state(cell), CellState.WATCHED)) {
            guard.advanceVersion();
            suspects.stream().forEach(index -> guard.free(firstBlock + (long) index * blockBytes));
            addBlocks(tally, suspects.cardinality());
            suspects.clear();
        }
        return !examine(guard);
    }

    /** Returns false if the seal has gone. */
    private boolean correctCount(Tally tally) {
        for (long state = cells.state(cell); CellState.isSlabWith(state, CellState.SEALED); state = cells.state(cell)) {
            int missing = Math.max(0, clearBits - CellState.freeBlocks(state));
            if (cells.compareAndSetState(cell, state, state + missing)) {
                addBlocks(tally, missing);
                return true;
            }
        }
        return false;
    }

    private void addBlocks(Tally tally, int blocks) {
        tally.add(Item.BLOCKS, blocks);
        tally.add(Item.BYTES, (long) blocks * blockBytes);
    }
}
