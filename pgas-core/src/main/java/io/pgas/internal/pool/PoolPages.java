package io.pgas.internal.pool;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.internal.heap.Backing;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.memory.Memory;
import java.lang.System.Logger.Level;

/**
 * Makes the pages of a heap's pool zone that have storage the same as those that are reserved, while others work there.
 * Reading a hole through a mapping backs it, as a debugger or a core dump may have done. A sparse copy does the opposite,
 * and leaves reserved pages of zeros as holes, which a full file system would turn into a crash.
 *
 * <p>A free cell is held while its pages go. A slab is kept in place by a hazard, and a pool's header by a pin, so that
 * nobody can reserve the rest of their cells meanwhile.
 */
public final class PoolPages {
    private final Pools pools;
    private final CellTable cells;
    private final Backing backing;

    private PoolPages(Pools pools, Backing backing) {
        this.pools = pools;
        this.cells = pools.cells;
        this.backing = backing;
    }

    public static void restore(Heap heap, Backing backing) {
        try {
            new PoolPages(Pools.of(heap), backing).run(heap.poolZone().end());
        } catch (OutOfGlobalMemoryException full) {
            System.getLogger("io.pgas").log(Level.DEBUG, "the next start gives back the other stray pages", full);
        }
    }

    private void run(long zoneEnd) {
        pools.root.restorePages(backing);
        discardIfBacked(cells.end(), zoneEnd);
        for (int extent = 0; extent < cells.extents(); extent++) {
            if (cells.isSplit(extent)) {
                backing.back(cells.address(cells.firstCellOf(extent)), Memory.PAGE_BYTES);
            }
        }
        cells.forEach((cell, state) -> {
            if (CellState.isSlab(state) || CellState.isLive(state)) {
                restoreRun(cell, state);
            }
        });
        long address = backing.nextBacked(cells.address(0));
        while (address < cells.end()) {
            address = backing.nextBacked(cells.address(discardIfFree(cells.pageOf(address))));
        }
    }

    private void restoreRun(int cell, long state) {
        boolean isSlab = CellState.isSlab(state);
        int pages = isSlab ? CellState.pages(state) : 1;
        long start = cells.address(cell);
        try (Guard guard = pools.tryEnter(isSlab ? CellState.poolCell(state) : cell)) {
            if (guard == null) {
                return;
            }
            guard.protect(0, start);
            long again = cells.state(cell);
            if (isSlab ? CellState.shape(again) == CellState.shape(state) : again == state) {
                long bytes = (long) pages * Memory.PAGE_BYTES;
                discardIfBacked(start + bytes, cells.address(cells.endOfRun(cell, pages)));
                backing.back(start, bytes);
            }
            guard.clearHazards();
        }
    }

    /** Returns the cell after the one that holds a page, or after its slab. */
    private int discardIfFree(int page) {
        if (!cells.covers(cells.address(page))) {
            pools.guards.ensureFirstPages();
            cells.extendTo(cells.extentOf(page));
        }
        int cell = cells.existing(page);
        long state = cells.state(cell);
        if (CellState.isSplit(state)) {
            return cell + 1;
        }
        if (state == CellState.FREE && pools.runs.hold(cell, state, cells.stride(cell))) {
            pools.runs.salvage(cell, cells.stride(cell));
        }
        return cells.endOfRun(cell, CellState.isSlab(state) ? CellState.pages(state) : 1);
    }

    private void discardIfBacked(long start, long end) {
        if (start < end && backing.nextBacked(start) < end) {
            pools.memory.discard(start, end - start);
        }
    }
}
