package io.pgas.internal.pool;

import io.pgas.internal.memory.Damage;
import io.pgas.internal.memory.Memory;
import java.util.BitSet;
import java.util.HashSet;
import java.util.Set;

/**
 * Checks the bookkeeping of a stored heap's pools: the root page, the cell table, the slabs' bitmaps, the pools' headers
 * and the guards. Afterwards the allocator can run on them. {@link StructureCheck} looks at what the blocks hold.
 */
public final class PoolCheck {
    private final Pools pools;
    private final Memory memory;
    private final CellTable cells;
    private final int size;
    private final Set<Integer> liveSerials = new HashSet<>();

    private PoolCheck(Pools pools) {
        this.pools = pools;
        this.memory = pools.memory;
        this.cells = pools.cells;
        this.size = cells.firstCellOf(cells.extents());
    }

    /** Throws {@link Damage}'s error for the first fault. Nobody else may be using the heap. */
    public static void run(Pools pools) {
        pools.root.check();
        new PoolCheck(pools).run();
    }

    private void run() {
        for (int cell = 0; cell < size; ) {
            cell = checkRun(cell, cells.state(cell));
        }
        long anchor = memory.getLongPlain(pools.root.anchorAddress());
        Damage.require(
                anchor == 0 || stateOrFree(CellState.cell(anchor)) == CellState.live(anchor),
                "the catalog's pool is missing");
        requireMapperOrNone(memory.getLongPlain(pools.root.sweeperAddress()));
        Guard[] guards = pools.guards.all();
        Damage.require(guards.length > 0 || size == 0, "the pools' guards are missing");
        for (Guard guard : guards) {
            checkGuard(guard.record);
        }
    }

    /** Returns the cell after the run that begins here. */
    private int checkRun(int cell, long state) {
        if (CellState.isSlab(state)) {
            checkSlab(cell, state);
            int end = cells.endOfRun(cell, CellState.pages(state));
            require(cells.endOfClaim(cell, CellState.pages(state)) == end, cell, "a slab that runs into other cells");
            return end;
        }
        if (CellState.isHeld(state)) {
            requireMapperOrNone(CellState.mapper(state));
            require(CellState.heldPages(state) > 0, cell, "a run of no pages");
            // Its holder may have died before it had claimed them all.
            return cells.endOfClaim(cell, CellState.heldPages(state));
        }
        if (CellState.isSplit(state) && cells.stride(cell) > 1) {
            return cell + 1;
        }
        if (CellState.isLive(state) || CellState.isDoomed(state)) {
            checkPool(cell, state);
        } else if (CellState.isReclaiming(state)) {
            requireMapperOrNone(CellState.mapper(state));
        } else {
            require(state == CellState.FREE, cell, "no known state");
        }
        return cell + cells.stride(cell);
    }

    private boolean exists(int cell) {
        return cell >= 0 && cell < size && cells.existing(cell) == cell;
    }

    private long stateOrFree(int cell) {
        return exists(cell) ? cells.state(cell) : CellState.FREE;
    }

    private void checkSlab(int cell, long state) {
        int poolCell = CellState.poolCell(state);
        long pool = stateOrFree(poolCell);
        require(
                CellState.isLive(pool) || CellState.isDoomed(pool) || CellState.isReclaiming(pool),
                cell,
                "a slab of no pool");
        require(pools.index.lists(poolCell, cell), cell, "a slab that its pool does not know");
        require(
                CellState.sizeClass(state) <= SizeClasses.LARGEST
                        && CellState.shape(state)
                                == CellState.slab(poolCell, CellState.sizeClass(state), CellState.pages(state), 0)
                        && pools.slabs.capacity(state) > 0
                        && (pools.slabs.capacity(state) == 1 || CellState.pages(state) <= cells.extentPages),
                cell,
                "a slab of no known shape");
        int capacity = pools.slabs.capacity(state);
        BitSet used = pools.slabs.bitmap(cell, state);
        long hint = memory.getLongPlain(cells.address(cell));
        // A death between a bit and the count leaves the count of free blocks too low, and never too high.
        require(
                used.length() <= capacity
                        && CellState.freeBlocks(state) <= capacity - used.cardinality()
                        && hint >= 0
                        && hint < Math.ceilDiv(capacity, Long.SIZE),
                cell,
                "a slab whose bitmap does not fit its count");
    }

    private void checkPool(int cell, long state) {
        long token = CellState.tokenOf(state);
        long header = cells.address(cell);
        long creator = memory.getLongPlain(header + Pool.CREATOR);
        require(
                CellState.isToken(token) && CellState.cell(token) == cell && CellState.kind(token) != 0 && creator != 0,
                cell,
                "a pool without its header");
        requireMapperOrNone(creator);
        for (int sizeClass = 0; sizeClass <= SizeClasses.LARGEST; sizeClass++) {
            int current = memory.getIntVolatile(Pool.currentSlabAddress(header, sizeClass));
            require(exists(current), cell, "a pool that allocates from no cell");
        }
        if (CellState.isLive(state)) {
            liveSerials.add(CellState.serial(token));
        }
    }

    private void checkGuard(long record) {
        requireMapperOrNone(GuardRecord.mapperOf(memory.getLongPlain(record + GuardRecord.CLAIM)));
        long retired = memory.getLongPlain(record + GuardRecord.RETIRED_COUNT);
        long reusable = memory.getLongPlain(record + GuardRecord.REUSABLE_COUNT);
        Damage.require(
                Math.min(retired, reusable) >= 0 && Math.max(retired, reusable) <= GuardRecord.MOST_ENTRIES,
                "a guard counts more blocks than it has room for");
        for (int index = 0; index < retired; index++) {
            checkEntry(memory.getLongPlain(GuardRecord.retired(record, index)));
        }
        for (int index = 0; index < reusable; index++) {
            checkEntry(memory.getLongPlain(GuardRecord.reusable(record, index)));
        }
        for (int slot = 0; slot < Guard.HAZARDS; slot++) {
            long entry = memory.getLongPlain(GuardRecord.handOver(record, slot));
            if (entry != 0) {
                checkEntry(entry);
            }
        }
    }

    /** The cell of a destroyed pool's entry may hold anything by now. */
    private void checkEntry(long entry) {
        long block = GuardRecord.blockOf(entry);
        Damage.require(cells.covers(block), "a guard holds a block that lies in no cell");
        if (liveSerials.contains(GuardRecord.serialOf(entry))) {
            long slab = cells.state(cells.cellOf(block));
            Damage.require(
                    CellState.isSlab(slab)
                            && Guard.belongsTo(entry, cells.state(CellState.poolCell(slab)))
                            && pools.slabs.isBlock(CellState.poolCell(slab), block),
                    "a guard holds a block that its pool does not have");
        }
    }

    /** A number that is yet to be drawn would make a later process the holder of what it never took. */
    private void requireMapperOrNone(long mapper) {
        Damage.require(mapper >= 0 && mapper < memory.mapperId(), "the pools name a process that never came");
    }

    private static void require(boolean sound, int cell, String contents) {
        if (!sound) {
            throw Damage.found("cell " + cell + " of the pools holds " + contents);
        }
    }
}
