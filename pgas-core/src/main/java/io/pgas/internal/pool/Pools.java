package io.pgas.internal.pool;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.memory.Zone;
import java.lang.invoke.VarHandle;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One mapper's view of the pools in a heap. Any mapper creates, grows and destroys pools, and none ever waits for another.
 *
 * <p><b>Correctness of destruction.</b> An operation publishes its pin and then checks that the pool is live; a destroyer
 * dooms the pool and then reads the pins. Both use volatile accesses, so one sees the other. Once a doomed pool has been
 * seen without a pin, nobody is in it and nobody can enter. One mapper then wins the right to release its slabs, and last
 * its header; if that mapper dies, another takes over. Whoever unpins a doomed pool tries this too, and so does
 * compaction. Tokens carry a serial number, so a handle does not mistake a later pool in the same cell for its own, unless
 * 2^28 were created in between.
 */
public final class Pools {
    private static final int MAX_KIND = (1 << CellState.KIND_BITS) - 1;

    /** Apart, so that nothing is loaded before the first compaction. */
    private static final class Installed {
        private static final List<Relocators> ALL =
                ServiceLoader.load(Relocators.class, Relocators.class.getClassLoader()).stream()
                        .map(ServiceLoader.Provider::get)
                        .toList();

        static @Nullable Relocator relocator(Pool pool, Heap heap) {
            for (Relocators relocators : ALL) {
                Relocator relocator = relocators.of(pool, heap);
                if (relocator != null) {
                    return relocator;
                }
            }
            return null;
        }
    }

    final CellTable cells;
    final GuardTable guards;
    final Runs runs;
    final SlabIndex index;
    final Slabs slabs;
    final BlockAllocator allocator;
    final Compactor compactor;
    final Memory memory;
    final RootPage root;

    /** The heap's memory for those who hold a guard. */
    final Memory guarded;

    /** Differs between heaps and their sessions, so that a lost token names nothing in a new heap or a restored copy. */
    private final long firstSerial;

    /** Touches no memory. The zone's first page is reserved, and was zero before the first mapper came. */
    public Pools(Memory memory, Zone zone, PoolGeometry geometry) {
        this(memory, zone, geometry, 0, _ -> null);
    }

    /** Does the same for a heap whose structures can be compacted. */
    public Pools(Heap heap, PoolGeometry geometry, long firstSerial) {
        this(heap.memory(), heap.poolZone(), geometry, firstSerial, pool -> Installed.relocator(pool, heap));
    }

    private Pools(
            Memory memory,
            Zone zone,
            PoolGeometry geometry,
            long firstSerial,
            Function<Pool, @Nullable Relocator> relocators) {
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
        this.runs = new Runs(memory, cells);
        this.index = new SlabIndex(memory, cells);
        this.slabs = new Slabs(memory, cells, runs, index, guards, geometry);
        this.allocator = new BlockAllocator(memory, cells, slabs, index, geometry);
        this.compactor = new Compactor(this, relocators, memory.isReplicated());
    }

    /** Returns this process's view of a heap's pools. */
    public static Pools of(Heap heap) {
        return heap.attachment(
                Pools.class,
                same -> new Pools(same, PoolGeometry.STANDARD, same.uuid().hashCode() + same.session()));
    }

    /**
     * Creates an empty pool, which takes one page.
     *
     * @param kind 1 to 127: what the pool holds, so that no request can run one structure's code on another's memory
     * @throws OutOfGlobalMemoryException if there is no room
     */
    public Pool create(int kind) {
        if (kind < 1 || kind > MAX_KIND) {
            throw new IllegalArgumentException("a pool's kind is 1 to " + MAX_KIND + ", not " + kind);
        }
        guards.ensureFirstPages();
        int cell;
        try {
            cell = runs.claim(1, false);
        } catch (OutOfGlobalMemoryException full) {
            cell = afterMakingRoom(() -> runs.claim(1, false));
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
            tidyWith(guards.claim(0));
        }
    }

    /**
     * Repeats an allocation that has failed, for as long as tidying and compacting give memory back.
     *
     * @throws OutOfGlobalMemoryException the allocation's last
     */
    public <T> T afterMakingRoom(Supplier<T> allocation) {
        tidy();
        return retry(allocation, null);
    }

    /** Compacts what is worth it, and tells whether that gave memory back or is unfinished. It takes no time from those who write. */
    public boolean compactInBackground() {
        return compactor.runInBackground();
    }

    /** Returns how often any structure has {@linkplain Pool#requestUpkeep asked for upkeep}. */
    public long upkeepRequests() {
        return memory.getLongVolatile(root.upkeepRequestsAddress());
    }

    /** Shrinks a pool and moves every block of it that can move, whatever that gains. */
    public void compact(Pool pool, Relocator relocator) {
        compactor.moveAll(pool, relocator);
    }

    /** Returns what each live pool holds, by its token. */
    public Map<Long, Pool.Usage> usages() {
        Map<Integer, Long> tokens = new HashMap<>();
        Map<Integer, Pool.Usage> sums = new HashMap<>();
        cells.forEach((cell, state) -> {
            if (CellState.isLive(state)) {
                tokens.put(cell, CellState.tokenOf(state));
                sums.merge(cell, new Pool.Usage(Memory.PAGE_BYTES, 0), Pool.Usage::plus);
            } else if (CellState.isSlab(state)) {
                Pool.Usage slab =
                        new Pool.Usage((long) CellState.pages(state) * Memory.PAGE_BYTES, slabs.usedBlocks(state));
                sums.merge(CellState.poolCell(state), slab, Pool.Usage::plus);
            }
        });
        Map<Long, Pool.Usage> usages = new HashMap<>();
        tokens.forEach((cell, token) -> usages.put(token, sums.get(cell)));
        return usages;
    }

    /** Takes the guard of the operation that is allocating, if it has one. The caller has tidied. */
    <T> T retry(Supplier<T> allocation, @Nullable Guard writer) {
        boolean hasShrunk = false;
        boolean mayGainMore = true;
        while (true) {
            try {
                return allocation.get();
            } catch (OutOfGlobalMemoryException full) {
                if (!mayGainMore) {
                    throw full;
                }
            }
            if (hasShrunk) {
                mayGainMore = compactor.makeRoom(writer);
            } else {
                compactor.shrinkAll(writer);
                hasShrunk = true;
            }
        }
    }

    /** Does what {@link #tidy()} does, if a guard is idle. */
    void tidyWithoutWaiting() {
        Guard guard = guards.claimIfIdle(0);
        if (guard != null) {
            tidyWith(guard);
        }
    }

    private void tidyWith(Guard claimed) {
        try {
            claimed.emptyUnpinned();
            tidy(claimed);
        } finally {
            claimed.release();
        }
    }

    /** Frees the blocks in idle guards, and in those of dead mappers. */
    void emptyIdleGuards() {
        for (Guard guard : guards.all()) {
            guards.tryToEmpty(guard);
        }
    }

    /** Does what {@link #tryEnter} does, but also returns null if every guard is busy. */
    @Nullable
    Guard tryEnterAtOnce(int poolCell) {
        long state = cells.state(poolCell);
        return CellState.isLive(state) ? new Pool(this, memory, CellState.tokenOf(state)).tryEnterAtOnce() : null;
    }

    /** Pins the pool whose header is in that cell, or returns null if no live one is. */
    @Nullable
    Guard tryEnter(int poolCell) {
        long state = cells.state(poolCell);
        return CellState.isLive(state) ? new Pool(this, memory, CellState.tokenOf(state)).tryEnter() : null;
    }

    void tidy(Guard held) {
        emptyIdleGuards();
        cells.forEach((cell, state) -> {
            if (slabs.isEmptySlab(state)) {
                held.releaseEmptySlab(cell, state);
            } else if (CellState.isDoomed(state) || CellState.isReclaiming(state)) {
                reclaim(cell);
            }
        });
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
        index.forEach(poolCell, (cell, _) -> {
            // Flags are cleared without a pin, so the state can still change.
            for (long slab = cells.state(cell); CellState.isSlabOf(slab, poolCell); slab = cells.state(cell)) {
                if (runs.hold(cell, slab, CellState.pages(slab))) {
                    runs.release(cell, CellState.pages(slab));
                }
            }
        });
        if (runs.hold(poolCell, mine, 1)) {
            runs.release(poolCell, 1);
        }
    }
}
