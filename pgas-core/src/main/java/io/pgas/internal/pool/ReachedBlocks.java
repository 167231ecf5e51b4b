package io.pgas.internal.pool;

import io.pgas.internal.memory.Damage;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;

/** The blocks of one pool that {@link Tracer#check} has reached. Each method throws {@link Damage}'s error. */
public final class ReachedBlocks {
    private final Pools pools;
    private final int poolCell;

    /** For each slab's cell, a bit for each block. */
    private final Map<Integer, BitSet> bySlab = new HashMap<>();

    ReachedBlocks(Pools pools, Pool pool) {
        this.pools = pools;
        this.poolCell = pool.cell;
    }

    /** Notes a block that was allocated for {@code bytes}. Reaching one twice is damage, which also bounds every walk. */
    public void add(long block, long bytes) {
        Damage.require(!contains(block), "two links lead to one block");
        int cell = pools.cells.cellOf(block);
        long state = pools.cells.state(cell);
        Damage.require(
                bytes > 0
                        && bytes <= Pool.MAX_BLOCK_BYTES
                        && pools.allocator.mayHold(state, SizeClasses.of((int) bytes)),
                "a length does not fit its block");
        bySlab.computeIfAbsent(cell, _ -> new BitSet()).set(index(cell, block));
    }

    /** Tells whether a block has been added. An address at which no block of the pool starts is damage. */
    public boolean contains(long block) {
        Damage.require(pools.slabs.isBlock(poolCell, block), "a link leads to no block of its structure");
        int cell = pools.cells.cellOf(block);
        BitSet reached = bySlab.get(cell);
        return reached != null && reached.get(index(cell, block));
    }

    /** Requires that the blocks are still in use, once the guards have freed all that was retired. */
    void requireInUse() {
        bySlab.forEach((cell, reached) -> {
            long state = pools.cells.state(cell);
            if (CellState.isSlabOf(state, poolCell)) {
                reached.andNot(pools.slabs.bitmap(cell, state));
            }
            Damage.require(reached.isEmpty(), "a link leads to a block that has been freed");
        });
    }

    private int index(int cell, long block) {
        long state = pools.cells.state(cell);
        return (int) ((block - pools.slabs.firstBlock(cell, state)) / Slabs.blockBytes(state));
    }
}
