package io.pgas.internal.pool;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.internal.memory.Memory;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One operation's right to touch a pool: a pin that keeps the pool's memory in place, and {@link #HAZARDS} hazard pointers.
 * One thread uses it, from {@link Pool#enter} to {@link #close}, and closes it exactly once.
 *
 * <pre>{@code
 * try (Guard guard = pool.enter()) {
 *     long node;
 *     do {
 *         node = memory.getLongVolatile(head);
 *         guard.protect(0, node);
 *     } while (memory.getLongVolatile(head) != node);
 *     ...
 *     if (memory.compareAndSetLong(head, node, next)) {
 *         guard.retire(node);
 *     }
 * }
 * }</pre>
 *
 * <p><b>Correctness.</b> These are Michael's hazard pointers (2004). A reader publishes a hazard with a volatile write and
 * then checks that the block is still linked; a remover unlinks and then reads the hazards. One of them sees the other. A
 * retired block that is found protected does not stay in the remover's list. It is handed over to the hazard that protects
 * it, in the manner of Herlihy, Luchangco and Moir's "pass the buck", and displaces at most one block, which moves on to
 * the later hazards. So every list has a fixed size, retiring never allocates, and a frozen holder keeps back only what its
 * own {@link GuardRecord} can name.
 *
 * <p>An entry is taken out of its list before it is used and is complete before it is counted, so a holder that dies leaks
 * at most one entry and never frees one twice. The rest stay in the heap for whoever claims the record next. Entries carry
 * their pool's serial number, and those of a destroyed pool are dropped.
 *
 * <p>A {@link Sweep} relies on three things here: a record is idle between operations, no block of a sealed slab is kept for
 * reuse, and each hand-over is announced.
 */
public final class Guard implements AutoCloseable {
    /** How many blocks a guard can protect at once. */
    public static final int HAZARDS = 4;

    /** Larger blocks are neither batched nor kept for reuse, which bounds the bytes that idle guards hold. */
    private static final int LARGEST_KEPT_CLASS = SizeClasses.of(4096);

    private static final int NO_SERIAL = -1;
    private static final int IMMOVABLE_SLAB_PAGES = 33;

    /** No slab of small blocks is longer than two to this power. */
    private static final int RECENT_SLAB_BITS = 21;

    /** Freed blocks are counted for compaction so much at a time, which keeps threads off one counter. */
    private static final int REPORTED_BYTES = 64 << 10;

    final long record;
    private final Pools pools;
    private final Memory memory;
    private final int retireBatch;
    private final boolean isReplicated;

    // The claim orders these fields between the threads that hold this guard in turn.
    private @Nullable Pool pool;
    private int serial = NO_SERIAL;
    private boolean scanOnClose;
    private boolean isCompacting;
    private int freedBytes;

    /** Where a slab that this guard has lately retired a block of begins, and where its state is. It may have gone since. */
    private long recentSlab = Long.MIN_VALUE;

    private long recentSlabState;
    private long[] seenHazards = new long[HAZARDS];
    private @Nullable Object scratch;

    Guard(Pools pools, long record, int retireBatch) {
        this.pools = pools;
        this.memory = pools.guarded;
        this.record = record;
        this.retireBatch = retireBatch;
        this.isReplicated = memory.isReplicated();
    }

    /**
     * Publishes a hazard, in place of the slot's last one. The block is safe from reuse if the caller <em>afterwards</em>
     * finds it still linked. A block that is already protected may be copied without that check only to a higher slot.
     */
    public void protect(int slot, long block) {
        memory.putLongVolatile(GuardRecord.hazard(record, slot), block);
    }

    /** Does the same, but spares the fence if an earlier holder left this very hazard, which has stood since the claim. */
    public void protectAgain(int slot, long block) {
        if (memory.getLongPlain(GuardRecord.hazard(record, slot)) != block) {
            protect(slot, block);
        }
    }

    /** Drops every hazard, also those that earlier holders left: entering does not, since that would cost each operation. */
    public void clearHazards() {
        for (int slot = 0; slot < HAZARDS; slot++) {
            memory.putLongRelease(GuardRecord.hazard(record, slot), 0);
        }
    }

    /**
     * Publishes a hazard on an address that may be stale or made up, and tells whether a block of this pool starts there.
     * If so the block stays readable while the hazard stands, but it may be free or in reuse. A free block keeps its last
     * contents or reads as zero. It is protected as by {@link #protect} once its contents prove that it is not yet retired.
     */
    public boolean probe(int slot, long address) {
        protect(slot, address);
        return pools.slabs.isBlock(pinned().cell, address);
    }

    /**
     * Returns a block of at least {@code bytes}, aligned to {@link Pool#BLOCK_ALIGNMENT} and not cleared. Hazards stand.
     * Blocks that they do not protect may be moved meanwhile, as by any other thread.
     *
     * @throws OutOfGlobalMemoryException with nothing changed
     */
    public long allocate(int bytes) {
        return allocate(bytes, Integer.MAX_VALUE);
    }

    /** Does the same for a block that will never be moved. Slabs that are added for those stay small, since one keeps its slab. */
    public long allocateImmovable(int bytes) {
        return allocate(bytes, IMMOVABLE_SLAB_PAGES);
    }

    private long allocate(int bytes, int mostPages) {
        if (bytes <= 0 || bytes > Pool.MAX_BLOCK_BYTES) {
            throw new IllegalArgumentException("a block has 1 to " + Pool.MAX_BLOCK_BYTES + " bytes, not " + bytes);
        }
        int sizeClass = SizeClasses.of(bytes);
        long top = memory.getLongPlain(record + GuardRecord.REUSABLE_COUNT) - 1;
        if (top >= 0) {
            long entry = memory.getLongPlain(GuardRecord.reusable(record, top));
            long block = GuardRecord.blockOf(entry);
            if (GuardRecord.serialOf(entry) == serial && sizeClassOf(block) == sizeClass) {
                memory.putLongRelease(record + GuardRecord.REUSABLE_COUNT, top);
                return block;
            }
        }
        return allocateFromSlab(sizeClass, mostPages);
    }

    /** Frees at once a block of this pool that nobody else has seen. */
    public void free(long block) {
        pools.allocator.free(block);
    }

    /**
     * Frees a block of this pool once no hazard protects it, this guard's included. The caller has just unlinked it, and is
     * the only one to retire it. Never allocates and never waits.
     */
    public void retire(long block) {
        long count = memory.getLongPlain(record + GuardRecord.RETIRED_COUNT);
        if (count > retireBatch) {
            scan();
            count = 0;
        }
        memory.putLongPlain(GuardRecord.retired(record, count), GuardRecord.entry(serial, block));
        memory.putLongRelease(record + GuardRecord.RETIRED_COUNT, count + 1);
        if (count + 1 >= retireBatch || sizeClassOf(block) > LARGEST_KEPT_CLASS) {
            scanOnClose = true;
        }
    }

    /**
     * Lets a long walk give way to this process's closing of the heap, which waits for every guard.
     *
     * @throws IllegalStateException if that has begun
     */
    public void abortIfClosing() {
        if (pools.guards.isShut()) {
            throw new IllegalStateException("this process closed the heap during a walk of it");
        }
    }

    /** Returns what an earlier holder in this process left with {@link #keepScratch}, to spare an allocation. */
    public @Nullable Object scratch() {
        return scratch;
    }

    public void keepScratch(Object object) {
        scratch = object;
    }

    /** Drops the hazards and the pin. */
    @Override
    public void close() {
        Pool left = pinned();
        try {
            if (scanOnClose || memory.getLongVolatile(record + GuardRecord.HANDED_OVER) != 0) {
                scanBeforeLeaving();
            } else if (isReplicated) {
                // An operation that changes nothing else then needs no entry in the log.
                clearHazards();
            }
        } finally {
            release();
        }
        try {
            if (!left.isLive()) {
                pools.reclaim(left.cell);
            }
        } catch (IllegalStateException unmapped) {
            // The release has let this process close the heap. The operation itself is whole, so it must not fail.
            if (!pools.guards.isShut()) {
                throw unmapped;
            }
        }
    }

    void open(Pool entered) {
        // Guards are neighbours on the Java heap, so needless writes would make threads fight over cache lines.
        if (pool != entered || serial != entered.serial) {
            pool = entered;
            serial = entered.serial;
        }
    }

    /** Frees all that can be freed of a record that was claimed without a pin. */
    void emptyUnpinned() {
        serial = NO_SERIAL;
        memory.putLongRelease(record + GuardRecord.SIDE_PIN, 0);
        clearHazards();
        empty();
    }

    /** Releases an empty slab of any pool, if that pool is still live. */
    void releaseEmptySlab(int cell, long state) {
        int poolCell = CellState.poolCell(state);
        if (CellState.isLive(pinAside(poolCell))) {
            pools.slabs.releaseEmpty(cell, state);
        }
        unpinAside(poolCell);
    }

    /** Warns readers without a guard that blocks of this pool, which were unlinked and never retired, are about to be freed. */
    void advanceVersion() {
        pools.root.advanceVersion(serial);
    }

    void release() {
        memory.putLongRelease(record + GuardRecord.CLAIM, 0);
    }

    private void scanBeforeLeaving() {
        scanOnClose = false;
        isCompacting = false;
        clearHazards();
        passOnHandOvers();
        scan();
    }

    /** Returns the size class of a block that is in use. */
    private int sizeClassOf(long block) {
        return CellState.sizeClass(slabState(block));
    }

    private boolean mayKeep(long block) {
        long state = slabState(block);
        return CellState.sizeClass(state) <= LARGEST_KEPT_CLASS
                && (state & (CellState.SEALED | CellState.EVACUATING)) == 0;
    }

    /** A slab that begins in the recent one's cell and reaches over a block in use is that block's. */
    private long slabState(long block) {
        long offset = block - recentSlab;
        if (offset >>> RECENT_SLAB_BITS == 0) {
            long state = memory.getLongVolatile(recentSlabState);
            if (CellState.isSlab(state) && offset < (long) CellState.pages(state) * Memory.PAGE_BYTES) {
                return state;
            }
        }
        return pools.cells.slabState(memory, block);
    }

    /** A replicated operation may be undone, and with it the cell. */
    private void noteSlabOf(long block) {
        if (!isReplicated) {
            int cell = pools.cells.cellOf(block);
            recentSlab = pools.cells.address(cell);
            recentSlabState = pools.cells.stateAddress(cell);
        }
    }

    private long allocateFromSlab(int sizeClass, int mostPages) {
        int poolCell = pinned().cell;
        if (!isCompacting) {
            pools.compactor.keepPace(this);
        }
        try {
            return pools.allocator.allocate(poolCell, sizeClass, mostPages);
        } catch (OutOfGlobalMemoryException full) {
            empty();
            pools.tidy(this);
            return isCompacting
                    ? pools.allocator.allocateFrugally(poolCell, sizeClass)
                    : pools.retry(() -> pools.allocator.allocateFrugally(poolCell, sizeClass), this);
        }
    }

    /** Keeps this operation's further allocations from starting a compaction. */
    public void forgoCompaction() {
        isCompacting = true;
        scanOnClose = true;
    }

    /** Frees all in this guard's lists that no hazard protects. */
    void empty() {
        passOnHandOvers();
        scan();
        freeReusable();
    }

    /** Empties the retired list. What the last scan kept and nobody has wanted since goes back to its slabs. */
    private void scan() {
        freeReusable();
        long count = memory.getLongPlain(record + GuardRecord.RETIRED_COUNT);
        int hazards = count == 0 ? 0 : collectHazards();
        long kept = 0;
        int announced = NO_SERIAL;
        while (count > 0) {
            long entry = memory.getLongPlain(GuardRecord.retired(record, --count));
            if (GuardRecord.serialOf(entry) != announced) {
                announced = GuardRecord.serialOf(entry);
                pools.root.advanceVersion(announced);
                noteSlabOf(GuardRecord.blockOf(entry));
            }
            memory.putLongRelease(record + GuardRecord.RETIRED_COUNT, count);
            long block = GuardRecord.blockOf(entry);
            if (wasSeen(block, hazards)) {
                handOver(entry);
            } else if (GuardRecord.serialOf(entry) == serial && mayKeep(block)) {
                memory.putLongPlain(GuardRecord.reusable(record, kept), entry);
                memory.putLongRelease(record + GuardRecord.REUSABLE_COUNT, ++kept);
            } else {
                freeEntry(entry);
            }
        }
    }

    private int collectHazards() {
        int count = 0;
        for (Guard guard : pools.guards.all()) {
            if (memory.getLongVolatile(guard.record + GuardRecord.CLAIM) != 0) {
                if (count == seenHazards.length) {
                    seenHazards = Arrays.copyOf(seenHazards, 2 * count);
                }
                for (int slot = 0; slot < HAZARDS; slot++) {
                    seenHazards[count++] = memory.getLongVolatile(GuardRecord.hazard(guard.record, slot));
                }
            }
        }
        return count;
    }

    private boolean wasSeen(long block, int hazards) {
        for (int index = 0; index < hazards; index++) {
            if (seenHazards[index] == block) {
                return true;
            }
        }
        return false;
    }

    private void passOnHandOvers() {
        memory.putLongVolatile(record + GuardRecord.HANDED_OVER, 0);
        for (int slot = 0; slot < HAZARDS; slot++) {
            long address = GuardRecord.handOver(record, slot);
            if (memory.getLongVolatile(address) != 0) {
                handOver(memory.getAndSetLong(address, 0));
            }
        }
    }

    private void handOver(long entry) {
        long unprotected = pools.guards.handOver(entry, this::announceHandOver);
        if (unprotected != 0) {
            freeEntry(unprotected);
        }
    }

    private void freeReusable() {
        for (long count = memory.getLongPlain(record + GuardRecord.REUSABLE_COUNT); count > 0; ) {
            long entry = memory.getLongPlain(GuardRecord.reusable(record, --count));
            memory.putLongRelease(record + GuardRecord.REUSABLE_COUNT, count);
            freeEntry(entry);
        }
    }

    private void freeEntry(long entry) {
        long block = GuardRecord.blockOf(entry);
        if (GuardRecord.serialOf(entry) == serial) {
            freedBytes += pools.allocator.free(block);
            if (freedBytes >= REPORTED_BYTES) {
                pools.slabs.countTurnover(freedBytes / Memory.PAGE_BYTES);
                freedBytes = 0;
            }
            return;
        }
        long slab = pools.cells.state(pools.cells.cellOf(block));
        if (CellState.isSlab(slab)) {
            int poolCell = CellState.poolCell(slab);
            if (belongsTo(entry, pinAside(poolCell))) {
                pools.allocator.free(block);
            }
            unpinAside(poolCell);
        }
    }

    /** Lets a sweep know that an entry is on the move, and tells whether its pool is still live. */
    private boolean announceHandOver(long entry) {
        int cell = pools.cells.cellOf(GuardRecord.blockOf(entry));
        pools.cells.clearFlags(cell, CellState.WATCHED);
        long slab = pools.cells.state(cell);
        return CellState.isSlab(slab) && belongsTo(entry, pools.cells.state(CellState.poolCell(slab)));
    }

    static boolean belongsTo(long entry, long poolState) {
        return CellState.isLive(poolState) && CellState.serial(poolState) == GuardRecord.serialOf(entry);
    }

    /** Pins a second pool and returns its state. */
    private long pinAside(int poolCell) {
        memory.putLongVolatile(record + GuardRecord.SIDE_PIN, GuardRecord.pin(poolCell));
        return pools.cells.state(poolCell);
    }

    private void unpinAside(int poolCell) {
        memory.putLongRelease(record + GuardRecord.SIDE_PIN, 0);
        if (CellState.isDoomed(pools.cells.state(poolCell))) {
            pools.reclaim(poolCell);
        }
    }

    Pool pinned() {
        Pool entered = pool;
        if (entered == null) {
            throw new IllegalStateException("this guard has entered no pool");
        }
        return entered;
    }
}
