package io.pgas.internal.pool;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.memory.Zone;
import io.pgas.internal.pool.RootPage.Directory;

/**
 * Hands out the zone's addresses in runs of equal cells, and keeps one {@link CellState} for each cell.
 *
 * <p>The states lie in permanent pages, so anybody may read one at any time to learn whether its cell may be touched. Pages
 * are reserved and released only while the first cell of their run is {@code HELD}. A claimant that meets a rival moves on
 * to higher cells and never waits. One that dies leaks its run until a {@link Sweep}: the state names it and
 * the pages in doubt.
 */
final class CellTable {
    private static final int CELLS_PER_PAGE = Memory.PAGE_BYTES / Long.BYTES;

    private final Memory memory;
    private final RootPage root;
    private final long firstCell;
    private final int cellShift;
    private final int capacity;

    /** The pages of states that this process has looked up. They never move, so races are harmless. */
    private final long[] statePages = new long[Directory.CELLS.capacity];

    CellTable(Memory memory, Zone zone, RootPage root, PoolGeometry geometry) {
        this.memory = memory;
        this.root = root;
        this.firstCell = root.firstCellAddress();
        this.cellShift = Integer.numberOfTrailingZeros(geometry.cellBytes());
        long end = Math.min(zone.end(), 1L << Pool.ADDRESS_BITS);
        this.capacity = Math.clamp((end - firstCell) >> cellShift, 0, Directory.CELLS.capacity * CELLS_PER_PAGE);
    }

    long address(int cell) {
        return firstCell + ((long) cell << cellShift);
    }

    int cellOf(long address) {
        return (int) ((address - firstCell) >>> cellShift);
    }

    /** Tells whether an address from an untrusted source lies in a cell that has a state. */
    boolean covers(long address) {
        return address >= firstCell
                && address < address(capacity)
                && root.page(Directory.CELLS, cellOf(address) / CELLS_PER_PAGE) != 0;
    }

    /** Returns the address after the last cell that there can be. */
    long end() {
        return address(capacity);
    }

    /** Gives every cell up to this one a state. */
    void extendTo(int cell) {
        for (int page = 0; page <= cell / CELLS_PER_PAGE; page++) {
            root.ensurePage(Directory.CELLS, page);
        }
    }

    /** Returns how many cells have a state. */
    int size() {
        int pages = 0;
        while (root.page(Directory.CELLS, pages) != 0) {
            pages++;
        }
        return Math.min(capacity, pages * CELLS_PER_PAGE);
    }

    long stateAddress(int cell) {
        int index = cell / CELLS_PER_PAGE;
        long page = statePages[index];
        if (page == 0) {
            page = root.page(Directory.CELLS, index);
            statePages[index] = page;
        }
        return page + (long) (cell % CELLS_PER_PAGE) * Long.BYTES;
    }

    long state(int cell) {
        return memory.getLongVolatile(stateAddress(cell));
    }

    boolean compareAndSetState(int cell, long expected, long state) {
        return memory.compareAndSetLong(stateAddress(cell), expected, state);
    }

    /** Clears flags of the cell's slab, and tells whether it had any of them. */
    boolean clearFlags(int cell, long flags) {
        for (long state = state(cell); CellState.isSlabWith(state, flags); state = state(cell)) {
            if (compareAndSetState(cell, state, state & ~flags)) {
                return true;
            }
        }
        return false;
    }

    /** Sets the state of a cell that the caller holds. */
    void publish(int cell, long state) {
        memory.putLongVolatile(stateAddress(cell), state);
    }

    /** Returns the first cell of a run that the caller now holds, with {@code pages} reserved and zero. */
    int claim(int pages) {
        int cell = claimRun(pages);
        try {
            memory.reserve(address(cell), (long) pages * Memory.PAGE_BYTES);
        } catch (OutOfGlobalMemoryException full) {
            unclaim(cell, runLength(pages));
            throw full;
        }
        return cell;
    }

    /** Takes hold of a run, if its state is still {@code expected}. */
    boolean hold(int cell, long expected, int pages) {
        return compareAndSetState(cell, expected, CellState.held(memory.mapperId(), pages));
    }

    /** Gives back a run that the caller holds. */
    void release(int cell, int pages) {
        memory.release(address(cell), (long) pages * Memory.PAGE_BYTES);
        unclaim(cell, runLength(pages));
    }

    /** Gives back a run whose holder died, however far it had come with claiming, reserving or releasing. */
    void salvage(int cell, int pages) {
        int length = 1;
        while (length < runLength(pages) && state(cell + length) == CellState.TAIL) {
            length++;
        }
        memory.discard(address(cell), Math.min((long) pages * Memory.PAGE_BYTES, (long) length << cellShift));
        unclaim(cell, length);
    }

    private int claimRun(int pages) {
        int length = runLength(pages);
        int freeInARow = 0;
        for (int cell = 0; cell < capacity; cell++) {
            if (cell % CELLS_PER_PAGE == 0) {
                root.ensurePage(Directory.CELLS, cell / CELLS_PER_PAGE);
            }
            freeInARow = state(cell) == CellState.FREE ? freeInARow + 1 : 0;
            if (freeInARow == length) {
                int first = cell - length + 1;
                if (tryClaim(first, length, pages)) {
                    return first;
                }
                freeInARow = 0;
            }
        }
        throw new OutOfGlobalMemoryException("the heap's " + ((long) capacity << cellShift)
                + " bytes of addresses for collections have no room for " + (long) pages * Memory.PAGE_BYTES
                + " more; remove data, destroy unused structures or add ranks");
    }

    private boolean tryClaim(int first, int length, int pages) {
        if (!hold(first, CellState.FREE, pages)) {
            return false;
        }
        for (int claimed = 1; claimed < length; claimed++) {
            if (!compareAndSetState(first + claimed, CellState.FREE, CellState.TAIL)) {
                unclaim(first, claimed);
                return false;
            }
        }
        return true;
    }

    private void unclaim(int first, int length) {
        for (int cell = first + length - 1; cell >= first; cell--) {
            publish(cell, CellState.FREE);
        }
    }

    int runLength(int pages) {
        return (int) (((long) pages * Memory.PAGE_BYTES - 1) >>> cellShift) + 1;
    }
}
