package io.pgas.internal.pool;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.memory.Zone;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * One mapper's view of the pools in a heap. Any mapper creates, grows and destroys pools, and none ever waits for another.
 *
 * <p><b>Correctness of destruction.</b> An operation publishes its pin and then checks that the pool is live; a destroyer
 * dooms the pool and then reads the pins. Both use volatile accesses, so one sees the other. Once a doomed pool has been
 * seen without a pin, nobody is in it and nobody can enter. One mapper then wins the right to release its slabs, and last
 * its header; if that mapper dies, another takes over. Whoever unpins a doomed pool tries this too. Tokens carry a serial
 * number, so a handle does not mistake a later pool in the same cell for its own, unless 2^28 were created in between.
 */
public final class Pools {
    private static final int MAX_KIND = 255;

    final CellTable cells;
    final GuardTable guards;
    final Slabs slabs;
    final Memory memory;
    final RootPage root;

    /** The heap's memory for those who hold a guard. */
    final Memory guarded;

    /** Differs between heaps and their sessions, so that a lost token names nothing in a new heap or a restored copy. */
    private final long firstSerial;

    /** Touches no memory. The zone's first page is reserved, and was zero before the first mapper came. */
    public Pools(Memory memory, Zone zone, PoolGeometry geometry) {
        this(memory, zone, geometry, 0);
    }

    private Pools(Memory memory, Zone zone, PoolGeometry geometry, long firstSerial) {
        this.firstSerial = firstSerial;
        if (memory.mapperId() >>> CellState.MAPPER_BITS != 0) {
            throw new IllegalArgumentException(
                    "mapper " + memory.mapperId() + " does not fit in " + CellState.MAPPER_BITS + " bits");
        }
        this.memory = memory;
        this.root = new RootPage(memory, zone, geometry);
        this.cells = new CellTable(memory, zone, root, geometry);
        this.guards = new GuardTable(memory, root, geometry, record -> new Guard(this, record, geometry.retireBatch()));
        this.guarded = memory.guardedBy(guards::shut);
        this.slabs = new Slabs(memory, cells, guards, geometry);
    }

    /** Returns this process's view of a heap's pools. */
    public static Pools of(Heap heap) {
        return heap.attachment(
                Pools.class,
                same -> new Pools(
                        same.memory(),
                        same.poolZone(),
                        PoolGeometry.STANDARD,
                        same.uuid().hashCode() + same.session()));
    }

    /**
     * Creates an empty pool, which takes one page.
     *
     * @param kind 1 to 255: what the pool holds, so that no request can run one structure's code on another's memory
     * @throws OutOfGlobalMemoryException if there is no room
     */
    public Pool create(int kind) {
        if (kind < 1 || kind > MAX_KIND) {
            throw new IllegalArgumentException("a pool's kind is 1 to " + MAX_KIND + ", not " + kind);
        }
        guards.ensureFirstPages();
        int cell;
        try {
            cell = cells.claim(1);
        } catch (OutOfGlobalMemoryException full) {
            tidy();
            cell = cells.claim(1);
        }
        long token = CellState.token(firstSerial + root.nextSerial(), kind, cell);
        memory.putLongPlain(cells.address(cell) + Pool.CREATOR, memory.mapperId());
        cells.publish(cell, CellState.live(token));
        return new Pool(this, memory, token);
    }

    /**
     * Returns a handle for a token, which may come from an untrusted source. If there is no such pool, or no longer, the
     * handle behaves as that of a destroyed one.
     *
     * @throws IllegalArgumentException if this heap cannot have issued the token for that kind
     */
    public Pool open(long token, int kind) {
        if (!CellState.isToken(token)
                || CellState.kind(token) != kind
                || !cells.covers(cells.address(CellState.cell(token)))) {
            throw new IllegalArgumentException(Long.toHexString(token) + " names no pool of kind " + kind + " here");
        }
        return new Pool(this, memory, token);
    }

    /** Returns the one pool that can be found without a token, or null if nobody has made it yet. */
    public @Nullable Pool anchor() {
        long token = memory.getLongVolatile(root.anchorAddress());
        return token == 0 ? null : new Pool(this, memory, token);
    }

    /** Returns the {@linkplain #anchor anchor}, creating it if need be. */
    public Pool ensureAnchor(int kind) {
        Pool anchor;
        while ((anchor = anchor()) == null) {
            Pool candidate = create(kind);
            if (!memory.compareAndSetLong(root.anchorAddress(), 0, candidate.token())) {
                candidate.destroy();
            }
        }
        return anchor;
    }

    /**
     * Gives back all that can be given back without waiting: the blocks in idle guards and in those of dead mappers, empty
     * slabs, and destroyed pools. This runs by itself when memory runs short.
     */
    public void tidy() {
        if (guards.all().length > 0) {
            Guard guard = guards.claim(0);
            try {
                guard.emptyUnpinned();
                tidy(guard);
            } finally {
                guard.release();
            }
        }
    }

    /** Pins the pool whose header is in that cell, or returns null if no live one is. */
    @Nullable
    Guard tryEnter(int poolCell) {
        long state = cells.state(poolCell);
        return CellState.isLive(state) ? new Pool(this, memory, CellState.tokenOf(state)).tryEnter() : null;
    }

    void tidy(Guard held) {
        for (Guard guard : guards.all()) {
            guards.tryToEmpty(guard);
        }
        for (int cell = cells.size() - 1; cell >= 0; cell--) {
            long state = cells.state(cell);
            if (slabs.isEmptySlab(state)) {
                held.releaseEmptySlab(cell, state);
            } else if (CellState.isDoomed(state) || CellState.isReclaiming(state)) {
                reclaim(cell);
            }
        }
    }

    /** Releases the pool in that cell, if it is doomed and unpinned or its reclaimer has died. */
    void reclaim(int poolCell) {
        // Keeps the caller's unpinning before its reading of the pins: of two that leave together, one finds none.
        VarHandle.fullFence();
        long state = cells.state(poolCell);
        boolean unattended = CellState.isDoomed(state)
                ? !guards.isPinned(poolCell)
                : CellState.isReclaiming(state) && !memory.isAlive(CellState.mapper(state));
        if (unattended && CellState.isDoomed(state)) {
            root.advanceVersion(CellState.serial(state));
        }
        long mine = CellState.reclaiming(memory.mapperId());
        if (!unattended || !cells.compareAndSetState(poolCell, state, mine)) {
            return;
        }
        for (int cell = cells.size() - 1; cell >= 0; cell--) {
            // A sweep's flags are cleared without a pin, so the state can still change.
            for (long slab = cells.state(cell); CellState.isSlabOf(slab, poolCell); slab = cells.state(cell)) {
                if (cells.hold(cell, slab, CellState.pages(slab))) {
                    cells.release(cell, CellState.pages(slab));
                }
            }
        }
        if (cells.hold(poolCell, mine, 1)) {
            cells.release(poolCell, 1);
        }
    }
}
