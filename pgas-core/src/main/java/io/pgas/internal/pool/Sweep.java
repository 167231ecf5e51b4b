package io.pgas.internal.pool;

import io.pgas.internal.memory.Memory;
import io.pgas.internal.pool.Tally.Item;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Gatherers;
import org.jspecify.annotations.Nullable;

/**
 * Recovers what dead processes leaked in one heap's pools, while others go on working there.
 *
 * <p><b>Correctness.</b> A block goes from free to allocated, linked, unlinked, retired, perhaps handed over from hazard to
 * hazard, and free again. It has leaked if its holder died on the way, and then stays as it is. The sweep breaks the cycle, and
 * follows it once round. Its one way of waiting is a <i>round</i>: it claims each guard once, when that is idle or its holder
 * dead, and empties it. Every operation that was under way at the start of a round has ended by its end.
 *
 * <ol>
 *   <li>It seals the slabs in doubt, so that none of their blocks is allocated or kept for reuse, and makes a round. Every
 *       block of theirs that will ever be linked now has been.
 *   <li>It traces. A block in use that is not reached is a suspect: it has leaked, or was unlinked before the trace ended.
 *   <li>After a round, the suspects that were unlinked have been retired and scanned. They are free, or being handed over.
 *   <li>It watches the slabs, and makes three rounds. After the first, nobody leaves a block with a hazard without ending the
 *       watch. The second takes all blocks from the hazards, or finds that somebody else has. By the end of the third, these
 *       have left them again or freed them. So if a slab is still watched, its suspects that are still in use have leaked.
 * </ol>
 *
 * <p>An allocation that would otherwise fail breaks a seal, and the sweep then leaves that slab alone. A flag that is found set
 * has been set throughout, since a heap has one sweeper at a time. Only other sweepers wait for that one, and they take over
 * when it is dead. Each repair is one that an operation makes too, so a sweeper's death leaks no more than any other.
 */
public final class Sweep {
    /** What a sweep needs to know of the structures in a heap. */
    public interface Structures {
        /** Returns a new tracer for a pool, or null if it is unknown which of its blocks are reachable. */
        @Nullable
        Tracer tracer(Pool pool);

        /** Returns the tokens of at least those pools that have a name throughout the call. Only a creator names its pool. */
        Set<Long> namedTokens();
    }

    /** How often the last step is tried on a slab whose blocks keep moving. */
    private static final int ATTEMPTS = 5;

    /** Pools are swept so many at a time, which bounds the Java heap that a sweep takes. */
    private static final int POOLS_AT_ONCE = 1024;

    private final Pools pools;
    private final Memory memory;
    private final CellTable cells;
    private final Structures structures;
    private final Duration patience;
    private final Tally tally;
    private boolean hasMissedSlabs;

    private Sweep(Pools pools, Structures structures, Duration patience, Tally tally) {
        this.pools = pools;
        this.memory = pools.memory;
        this.cells = pools.cells;
        this.structures = structures;
        this.patience = patience;
        this.tally = tally;
    }

    /**
     * Sweeps a heap. It needs no memory there.
     *
     * @param patience the longest wait for another sweeper, or for a round; after that the tally names the obstacle
     */
    public static void run(Pools pools, Structures structures, Duration patience, Tally tally) {
        new Sweep(pools, structures, patience, tally).run(true);
    }

    /** Does the same, but walks the structures only if somebody has died in an operation since they were last swept. */
    public static void runIfNeeded(Pools pools, Structures structures, Duration patience, Tally tally) {
        new Sweep(pools, structures, patience, tally).run(false);
    }

    /** Returns the mapper that has gone in the middle of a sweep, or 0 if none has or another has taken over. */
    public static long abandonedBy(Pools pools) {
        long sweeper = pools.memory.getLongVolatile(pools.root.sweeperAddress());
        return sweeper == 0 || pools.memory.isAlive(sweeper) ? 0 : sweeper;
    }

    private void run(boolean walksInAnyCase) {
        if (!await(this::becomeSweeper)) {
            tally.addObstacle("another sweep of this heap has not ended in " + patience.toMillis()
                    + " ms; wait for it, or resume or end its process if that is stopped");
            return;
        }
        try {
            addPages(Item.SLABS, pools.root.salvagePages());
            destroyNamelessPools();
            boolean inTime = salvageRuns();
            // That round has taken over the guards of all who had died by then.
            long takeovers = pools.root.takeovers();
            if (inTime && (walksInAnyCase || !pools.root.isSweptAfter(takeovers))) {
                inTime = sweepBlocks();
                if (inTime && !hasMissedSlabs) {
                    pools.root.setSweptAfter(takeovers);
                }
            }
            if (!inTime) {
                tally.addObstacle("an operation has not ended in " + patience.toMillis()
                        + " ms; resume or end the stopped process that maps this heap, and sweep again");
            }
        } finally {
            try {
                PoolSweep.unsealAll(pools);
                pools.tidy();
            } finally {
                // A process that is closing cannot lift its seals. It stays the sweeper, so that another takes over.
                if (!pools.guards.isShut()) {
                    memory.putLongVolatile(pools.root.sweeperAddress(), 0);
                }
            }
        }
    }

    private boolean becomeSweeper() {
        long sweeper = memory.getLongVolatile(pools.root.sweeperAddress());
        if ((sweeper != 0 && memory.isAlive(sweeper))
                || !memory.compareAndSetLong(pools.root.sweeperAddress(), sweeper, memory.mapperId())) {
            return false;
        }
        if (sweeper != 0) {
            pools.root.countTakeover();
        }
        return true;
    }

    private void destroyNamelessPools() {
        // Deaths first: a creator that is still alive may name its pool at any time.
        List<Pool> orphans = livePools().stream().filter(this::isCreatorDead).toList();
        long anchor = memory.getLongVolatile(pools.root.anchorAddress());
        Set<Long> named = structures.namedTokens();
        for (Pool pool : orphans) {
            if (pool.token() != anchor && !named.contains(pool.token()) && pool.isLive()) {
                pool.destroy();
                addPages(Item.POOLS, 1);
            }
        }
    }

    private boolean isCreatorDead(Pool pool) {
        try (Guard guard = pool.tryEnter()) {
            return guard != null && !memory.isAlive(memory.getLongVolatile(cells.address(pool.cell) + Pool.CREATOR));
        }
    }

    /** Gives back the runs of cells that the dead hold, and counts the pools whose release they had begun. */
    private boolean salvageRuns() {
        List<Integer> abandoned = new ArrayList<>();
        cells.forEach((cell, state) -> {
            boolean owned = CellState.isHeld(state) || CellState.isReclaiming(state);
            // The second look is for a holder that finished before it died.
            if (owned && !memory.isAlive(CellState.mapper(state)) && cells.state(cell) == state) {
                if (CellState.isHeld(state)) {
                    abandoned.add(cell);
                } else {
                    pools.reclaim(cell);
                    addPages(Item.POOLS, 1);
                }
            }
        });
        // Somebody may still be probing a slab whose holder died before it could look at the hazards.
        if (!round()) {
            return false;
        }
        for (int cell : abandoned) {
            int pages = CellState.heldPages(cells.state(cell));
            pools.runs.salvage(cell, pages);
            tally.add(Item.SLABS, 1);
            tally.add(Item.BYTES, (long) pages * Memory.PAGE_BYTES);
        }
        return true;
    }

    /** Returns false if a round did not end. */
    private boolean sweepBlocks() {
        return livePools().stream().gather(Gatherers.windowFixed(POOLS_AT_ONCE)).allMatch(this::sweepBlocks);
    }

    private boolean sweepBlocks(List<Pool> batch) {
        List<PoolSweep> sweeps = batch.stream()
                .map(pool -> new PoolSweep(pools, pool, structures.tracer(pool), tally))
                .toList();
        for (List<PoolSweep> repairing = new ArrayList<>(sweeps); !repairing.isEmpty(); ) {
            repairing.removeIf(sweep -> !sweep.repair());
            if (!repairing.isEmpty() && !round()) {
                return false;
            }
        }
        sweeps.forEach(PoolSweep::screen);
        sweeps.forEach(PoolSweep::seal);
        if (!round()) {
            return false;
        }
        sweeps.forEach(PoolSweep::trace);
        if (!round()) {
            return false;
        }
        sweeps.forEach(PoolSweep::mendStructure);
        for (int attempt = 0; attempt < ATTEMPTS && sweeps.stream().anyMatch(PoolSweep::hasDoubts); attempt++) {
            sweeps.forEach(PoolSweep::watch);
            if (!rounds(2)) {
                return false;
            }
            sweeps.forEach(PoolSweep::countClearBits);
            if (!round()) {
                return false;
            }
            sweeps.forEach(PoolSweep::settle);
        }
        sweeps.forEach(sweep -> hasMissedSlabs |= sweep.reportObstacles());
        return true;
    }

    private boolean rounds(int count) {
        return count == 0 || (round() && rounds(count - 1));
    }

    private boolean round() {
        List<Guard> pending = new ArrayList<>(Arrays.asList(pools.guards.all()));
        return await(() -> {
            pending.removeIf(pools.guards::tryToEmpty);
            return pending.isEmpty();
        });
    }

    private boolean await(BooleanSupplier attempt) {
        long start = System.nanoTime();
        for (int tries = 1; !attempt.getAsBoolean(); tries++) {
            if (System.nanoTime() - start >= patience.toNanos()) {
                return false;
            }
            if (tries % GuardTable.TRIES_PER_PAUSE == 0) {
                LockSupport.parkNanos(GuardTable.PAUSE_NANOS);
            }
        }
        return true;
    }

    private List<Pool> livePools() {
        List<Pool> live = new ArrayList<>();
        cells.forEach((_, state) -> {
            if (CellState.isLive(state)) {
                live.add(new Pool(pools, memory, CellState.tokenOf(state)));
            }
        });
        return live;
    }

    private void addPages(Item item, int pages) {
        tally.add(item, pages);
        tally.add(Item.BYTES, (long) pages * Memory.PAGE_BYTES);
    }
}
