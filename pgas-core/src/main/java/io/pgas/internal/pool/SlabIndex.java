package io.pgas.internal.pool;

import static io.pgas.internal.pool.CellTable.NONE;

import io.pgas.internal.memory.Memory;

/**
 * Finds one pool's slabs without reading every other's. The pool's header has a bit for each extent, modulo the number of
 * bits, which is set before a slab there is published and is never cleared. The caller keeps the header in place.
 */
final class SlabIndex {
    private static final int WORDS = Pool.INDEX_BYTES / Long.BYTES;

    private final Memory memory;
    private final CellTable cells;

    SlabIndex(Memory memory, CellTable cells) {
        this.memory = memory;
        this.cells = cells;
    }

    void add(int poolCell, int slab) {
        int extent = cells.extentOf(slab);
        memory.getAndBitwiseOrLong(word(poolCell, extent), 1L << extent);
    }

    boolean lists(int poolCell, int slab) {
        int extent = cells.extentOf(slab);
        return (memory.getLongVolatile(word(poolCell, extent)) & 1L << extent) != 0;
    }

    /** Shows every slab that the pool has throughout the call. */
    void forEach(int poolCell, CellTable.Visitor visitor) {
        find(poolCell, 0, (cell, state) -> {
            visitor.visit(cell, state);
            return false;
        });
    }

    /** Returns a slab that passes the test, or {@link CellTable#NONE}. The search goes round from the extent of a cell. */
    int find(int poolCell, int from, CellTable.Test test) {
        CellTable.Test own = (cell, state) -> CellState.isSlabOf(state, poolCell) && test.test(cell, state);
        int found = findBetween(poolCell, cells.extentOf(from), cells.extents(), own);
        return found != NONE ? found : findBetween(poolCell, 0, cells.extentOf(from), own);
    }

    private int findBetween(int poolCell, int start, int end, CellTable.Test test) {
        for (int base = start & -Long.SIZE; base < end; base += Long.SIZE) {
            for (long bits = memory.getLongVolatile(word(poolCell, base)); bits != 0; bits &= bits - 1) {
                int extent = base + Long.numberOfTrailingZeros(bits);
                int found = extent >= start && extent < end ? cells.findIn(extent, test) : NONE;
                if (found != NONE) {
                    return found;
                }
            }
        }
        return NONE;
    }

    private long word(int poolCell, int extent) {
        return cells.address(poolCell) + Pool.INDEX + (long) (extent / Long.SIZE % WORDS) * Long.BYTES;
    }
}
