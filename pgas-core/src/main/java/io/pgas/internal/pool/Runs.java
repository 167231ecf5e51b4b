package io.pgas.internal.pool;

import static io.pgas.internal.memory.Memory.PAGE_BYTES;
import static io.pgas.internal.pool.CellTable.NONE;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.internal.memory.Memory;

/**
 * Hands out runs of cells with their pages reserved, and takes them back. A run of less than half an extent is pages of a
 * split one, and any other is whole extents. Each is the first that fits.
 *
 * <p><b>Correctness.</b> Pages are reserved and released only while the first cell of their run is {@code HELD}. A claimant
 * that meets a rival moves on to higher cells and never waits. One that dies leaks its run until a {@link Sweep}: the state
 * names it and the pages in doubt. An extent is split by claiming it with one page, so a death there is no different.
 *
 * <p>A split extent's <i>room</i> is a hint that it has no longer free run. A search that fails lowers it, unless a release
 * has been counted since the search began. A death can leave it too low, so the last resort ignores it.
 */
final class Runs {
    private final Memory memory;
    private final CellTable cells;

    /** Where this process last found pages, which spares most claims the search for an extent. Races are harmless. */
    private int lastSplit = NONE;

    Runs(Memory memory, CellTable cells) {
        this.memory = memory;
        this.cells = cells;
    }

    /**
     * Returns the first cell of a run that the caller now holds, with {@code pages} reserved and zero.
     *
     * @param forMoving whether to reserve as {@link Memory#reserveForMoving} does
     */
    int claim(int pages, boolean forMoving) {
        int cell = 2 * pages < cells.extentPages ? claimPages(pages, forMoving) : claimExtents(pages);
        reserve(cell, pages, forMoving);
        return cell;
    }

    /** Takes hold of a run, if its state is still {@code expected}. */
    boolean hold(int cell, long expected, int pages) {
        return cells.compareAndSetState(cell, expected, CellState.held(memory.mapperId(), pages));
    }

    /** Gives back a run that the caller holds. */
    void release(int cell, int pages) {
        memory.release(cells.address(cell), (long) pages * PAGE_BYTES);
        unclaim(cell, cells.endOfRun(cell, pages));
    }

    /** Gives back a run whose holder died, however far it had come with claiming, reserving or releasing. */
    void salvage(int cell, int pages) {
        int end = cells.endOfClaim(cell, pages);
        memory.discard(cells.address(cell), (long) Math.min(pages, end - cell) * PAGE_BYTES);
        unclaim(cell, end);
    }

    /** Gives back what reading may have backed in a range of free cells. Any other cell is left as it is. */
    void dropStrayPages(long start, long end) {
        for (long address = start; address < end && cells.covers(address); ) {
            int cell = cells.existing(cells.pageOf(address));
            long state = cells.state(cell);
            int pages = CellState.isSplit(state) ? 1 : cells.stride(cell);
            if (state == CellState.FREE && hold(cell, state, pages)) {
                memory.dropStray(cells.address(cell), (long) pages * PAGE_BYTES);
                unclaim(cell, cell + pages);
            }
            address = cells.address(cell + pages);
        }
    }

    private void reserve(int cell, int pages, boolean forMoving) {
        try {
            if (forMoving) {
                memory.reserveForMoving(cells.address(cell), (long) pages * PAGE_BYTES);
            } else {
                memory.reserve(cells.address(cell), (long) pages * PAGE_BYTES);
            }
        } catch (OutOfGlobalMemoryException full) {
            unclaim(cell, cells.endOfRun(cell, pages));
            throw full;
        }
    }

    private int claimPages(int pages, boolean forMoving) {
        int recent = lastSplit;
        int cell = recent == NONE ? NONE : claimIn(recent, pages, true);
        if (cell == NONE) {
            cell = claimInAny(pages, true);
        }
        try {
            while (cell == NONE) {
                cell = claimIn(split(forMoving), pages, false);
            }
        } catch (OutOfGlobalMemoryException full) {
            cell = claimInAny(pages, false);
            if (cell == NONE) {
                throw full;
            }
        }
        lastSplit = cells.extentOf(cell);
        return cell;
    }

    private int split(boolean forMoving) {
        int first = claimExtents(1);
        reserve(first, 1, forMoving);
        cells.publish(first, CellState.split(0, cells.extentPages));
        return cells.extentOf(first);
    }

    private int claimInAny(int pages, boolean heedsRoom) {
        int cell = NONE;
        for (int extent = 0, extents = cells.extents(); extent < extents && cell == NONE; extent++) {
            cell = claimIn(extent, pages, heedsRoom);
        }
        return cell;
    }

    private int claimIn(int extent, int pages, boolean heedsRoom) {
        int first = cells.firstCellOf(extent);
        long split = cells.state(first);
        if (!CellState.isSplit(split) || (heedsRoom && CellState.room(split) < pages)) {
            return NONE;
        }
        int freeInARow = 0;
        for (int cell = first + 1; cell < first + cells.extentPages; cell++) {
            freeInARow = cells.state(cell) == CellState.FREE ? freeInARow + 1 : 0;
            if (freeInARow == pages) {
                if (tryClaim(cell - pages + 1, pages)) {
                    return cell - pages + 1;
                }
                freeInARow = 0;
            }
        }
        cells.compareAndSetState(first, split, CellState.split(CellState.releases(split), pages - 1));
        return NONE;
    }

    private int claimExtents(int pages) {
        int length = Math.ceilDiv(pages, cells.extentPages);
        int freeInARow = 0;
        for (int extent = 0, extents = cells.extents(); extent < cells.capacity; extent++) {
            if (extent == extents) {
                cells.extendTo(extent);
                extents = cells.extents();
            }
            freeInARow = cells.state(cells.firstCellOf(extent)) == CellState.FREE ? freeInARow + 1 : 0;
            if (freeInARow == length) {
                int first = cells.firstCellOf(extent - length + 1);
                if (tryClaim(first, pages)) {
                    return first;
                }
                freeInARow = 0;
            }
        }
        throw new OutOfGlobalMemoryException("the heap's " + (cells.end() - cells.address(0))
                + " bytes of addresses for collections have no room for " + (long) pages * PAGE_BYTES
                + " more; remove data, raise PGAS_HEAP_LIMIT or add ranks");
    }

    private boolean tryClaim(int first, int pages) {
        if (!hold(first, CellState.FREE, pages)) {
            return false;
        }
        int stride = cells.stride(first);
        for (int cell = first + stride; cell < first + pages; cell += stride) {
            if (!cells.compareAndSetState(cell, CellState.FREE, CellState.tail(cell - first))) {
                unclaim(first, cell);
                return false;
            }
        }
        return true;
    }

    private void unclaim(int first, int end) {
        int stride = cells.stride(first);
        for (int cell = end - stride; cell >= first; cell -= stride) {
            cells.publish(cell, CellState.FREE);
        }
        if (cells.isPage(first)) {
            int extent = cells.firstCellOf(cells.extentOf(first));
            long split;
            do {
                split = cells.state(extent);
            } while (!cells.compareAndSetState(
                    extent, split, CellState.split(CellState.releases(split) + 1, cells.extentPages)));
        }
    }
}
