package io.pgas.internal.pool;

import static io.pgas.internal.pool.CellTable.NONE;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.internal.memory.Memory;
import java.util.function.IntPredicate;

/**
 * Chooses the slab from which a block comes, and the empty slabs that a pool keeps. The caller has the pool pinned.
 *
 * <p>Each class allocates from its current slab, then from one that is at least an eighth free, then from a new one of twice
 * the size. A small class that has no slab first uses the <i>starter</i>, one page of larger blocks, so that a few small blocks
 * of different sizes take one page. These choices rest on hints, which a death can spoil only until memory runs short. A slab
 * that is sealed or being evacuated is passed over until then too.
 */
final class BlockAllocator {
    /** A page holds ten of these. */
    static final int STARTER_CLASS = SizeClasses.of(384);

    private static final int STARTER_BLOCKS = 10;

    /** What a pool keeps in empty slabs, so that blocks coming and going cost no system call. It may reach twice this. */
    private static final int KEPT_PAGES = 512;

    private final Memory memory;
    private final CellTable cells;
    private final Slabs slabs;
    private final SlabIndex index;
    private final boolean hasStarters;

    BlockAllocator(Memory memory, CellTable cells, Slabs slabs, SlabIndex index, PoolGeometry geometry) {
        this.memory = memory;
        this.cells = cells;
        this.slabs = slabs;
        this.index = index;
        this.hasStarters = geometry.slabBlocks() >= STARTER_BLOCKS;
    }

    /** Tells whether a block that was allocated in that class may lie in that slab. */
    boolean mayHold(long slab, int sizeClass) {
        return CellState.sizeClass(slab) == sizeClass || (usesStarter(sizeClass) && isStarter(slab));
    }

    /** Returns a block, quickly rather than sparingly. Slabs stop doubling at so many pages. */
    long allocate(int poolCell, int sizeClass, int mostPages) {
        int current = current(poolCell, sizeClass);
        long block = slabs.take(current, poolCell, sizeClass);
        return block != 0 ? block : allocateElsewhere(poolCell, sizeClass, current, mostPages);
    }

    /** Returns a block from any slab that has one, and otherwise grows the pool by as little as it can. */
    long allocateFrugally(int poolCell, int sizeClass) {
        long block = takeAny(poolCell, sizeClass, CellState.FLAGS, _ -> false);
        return block != 0 ? block : grow(poolCell, sizeClass, 1, false);
    }

    /**
     * Returns a block of a slab that the pool has, or 0. An allocation comes before a sweep or an evacuation, which then
     * leaves the slab alone.
     *
     * @param overridden the flags that may be cleared
     * @param avoided the cells to pass over
     */
    long takeAny(int poolCell, int sizeClass, long overridden, IntPredicate avoided) {
        int current = current(poolCell, sizeClass);
        long block = avoided.test(current) ? 0 : slabs.take(current, poolCell, sizeClass);
        CellTable.Test hasRoom = (cell, state) -> CellState.freeBlocks(state) > 0
                && mayHold(state, sizeClass)
                && (state & CellState.FLAGS & ~overridden) == 0
                && !avoided.test(cell);
        for (int cell; block == 0 && (cell = index.find(poolCell, current, hasRoom)) != NONE; ) {
            if ((cells.clearFlags(cell, overridden) & CellState.SEALED) != 0) {
                memory.putLongVolatile(cells.address(poolCell) + Pool.SEAL_BROKEN, 1);
            }
            block = slabs.take(cell, poolCell, sizeClass);
            if (block != 0) {
                switchTo(poolCell, sizeClass, cell);
            } else if (usesStarter(sizeClass)) {
                block = slabs.takeFromPage(cell, poolCell, STARTER_CLASS);
            }
        }
        return block;
    }

    /**
     * Adds a slab of about so many pages, makes it the current one, and returns its first block.
     *
     * @throws OutOfGlobalMemoryException with nothing changed
     */
    long grow(int poolCell, int sizeClass, int pages, boolean forMoving) {
        int before = current(poolCell, sizeClass);
        long block = slabs.add(poolCell, sizeClass, pages, forMoving);
        long currentAddress = Pool.currentSlabAddress(cells.address(poolCell), sizeClass);
        if (memory.getAndSetInt(currentAddress, cells.cellOf(block)) != before) {
            hintAtRoom(poolCell, sizeClass);
        }
        return block;
    }

    /** Returns the block's size. */
    int free(long block) {
        int cell = cells.cellOf(block);
        long state = slabs.free(cell, block);
        int capacity = slabs.capacity(state);
        if (CellState.freeBlocks(state) == roomy(capacity)) {
            hintAtRoom(CellState.poolCell(state), CellState.sizeClass(state));
        }
        if (CellState.freeBlocks(state) == capacity && !keeps(cell, state)) {
            slabs.releaseEmpty(cell, state);
        }
        return Slabs.blockBytes(state);
    }

    /** Has the class search its slabs before it adds one. */
    void hintAtRoom(int poolCell, int sizeClass) {
        memory.getAndSetInt(Pool.roomHintAddress(cells.address(poolCell), sizeClass), 1);
    }

    private long allocateElsewhere(int poolCell, int sizeClass, int current, int mostPages) {
        if (memory.getAndSetInt(Pool.roomHintAddress(cells.address(poolCell), sizeClass), 0) != 0) {
            CellTable.Test isRoomy = (_, state) -> CellState.isSlabOf(state, poolCell, sizeClass)
                    && CellState.freeBlocks(state) >= roomy(slabs.capacity(state));
            for (int cell; (cell = index.find(poolCell, current, isRoomy)) != NONE; ) {
                long block = slabs.take(cell, poolCell, sizeClass);
                if (block != 0) {
                    switchTo(poolCell, sizeClass, cell);
                    return block;
                }
            }
        }
        long last = cells.state(current);
        if (CellState.isSlabOf(last, poolCell, sizeClass)) {
            return grow(poolCell, sizeClass, Math.min(2 * CellState.pages(last), mostPages), false);
        }
        long block = usesStarter(sizeClass) ? takeFromStarter(poolCell) : 0;
        return block != 0 ? block : grow(poolCell, sizeClass, 1, false);
    }

    private long takeFromStarter(int poolCell) {
        int starter = current(poolCell, STARTER_CLASS);
        return CellState.isSlabOf(CellState.withoutFlags(cells.state(starter)), poolCell, STARTER_CLASS)
                ? slabs.takeFromPage(starter, poolCell, STARTER_CLASS)
                : grow(poolCell, STARTER_CLASS, 1, false);
    }

    /** Tells whether a slab that has just been emptied is kept. All are given up once they add up to too much. */
    private boolean keeps(int cell, long state) {
        int poolCell = CellState.poolCell(state);
        int pages = CellState.pages(state);
        if (pages > KEPT_PAGES
                || CellState.isSlabWith(state, CellState.EVACUATING)
                || current(poolCell, CellState.sizeClass(state)) != cell) {
            return false;
        }
        long header = cells.address(poolCell);
        if (pages > 1 && memory.getLongVolatile(header + Pool.LAST_EMPTIED) != cell + 1L) {
            memory.putLongRelease(header + Pool.LAST_EMPTIED, cell + 1L);
            // A slab that is emptied again counts again, so this only says when to look.
            if (memory.getAndAddLong(header + Pool.EMPTIED_PAGES, pages) + pages > KEPT_PAGES) {
                memory.putLongRelease(header + Pool.EMPTIED_PAGES, 0);
                releaseBeyond(poolCell, cell, KEPT_PAGES - pages);
            }
        }
        return true;
    }

    /** Releases the empty current slabs, other than one, that do not fit in so many pages. Small classes are kept first. */
    private void releaseBeyond(int poolCell, int spared, int pages) {
        int left = pages;
        for (int sizeClass = 0; sizeClass <= SizeClasses.LARGEST; sizeClass++) {
            int cell = current(poolCell, sizeClass);
            long state = cells.state(cell);
            if (cell != spared && CellState.isSlabOf(state, poolCell, sizeClass) && slabs.isEmptySlab(state)) {
                left -= CellState.pages(state);
                if (left < 0) {
                    slabs.releaseEmpty(cell, state);
                }
            }
        }
    }

    private void switchTo(int poolCell, int sizeClass, int cell) {
        memory.getAndSetInt(Pool.currentSlabAddress(cells.address(poolCell), sizeClass), cell);
        hintAtRoom(poolCell, sizeClass);
    }

    private int current(int poolCell, int sizeClass) {
        return memory.getIntVolatile(Pool.currentSlabAddress(cells.address(poolCell), sizeClass));
    }

    boolean usesStarter(int sizeClass) {
        return hasStarters && sizeClass < STARTER_CLASS;
    }

    private static boolean isStarter(long slab) {
        return CellState.sizeClass(slab) == STARTER_CLASS && CellState.pages(slab) == 1;
    }

    private static int roomy(int capacity) {
        return Math.ceilDiv(capacity, 8);
    }
}
