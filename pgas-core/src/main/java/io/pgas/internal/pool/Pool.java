package io.pgas.internal.pool;

import io.pgas.internal.memory.Damage;
import io.pgas.internal.memory.Memory;
import org.jspecify.annotations.Nullable;

/**
 * This process's handle on all the memory that one structure has in one heap. It is immutable and cheap to make. Nothing
 * in the pool, not even its root, may be touched except between {@link #enter} and {@link Guard#close}.
 *
 * <pre>
 * header page     0  the mapper that created the pool
 *                 8  a word for whoever gives pools their names
 *                16  nonzero if a lack of memory has broken a sweep's seal
 *                24  the cell of the slab that was emptied last, plus one
 *                32  how many pages have been emptied since the empty slabs were last counted
 *                40  the version of the structure's stored layout, or 0 if nobody has said
 *                64  per size class, two ints: the cell of its current slab, and whether another slab may have room
 *              1536  the {@link SlabIndex}
 *              2048  the root: the structure's own words
 * </pre>
 */
public final class Pool {
    /** Every address in a pool is below two to this power, which leaves the high bits of a link for tags. */
    public static final int ADDRESS_BITS = 38;

    public static final int BLOCK_ALIGNMENT = 16;
    public static final int MAX_BLOCK_BYTES = 64 << 20;

    /** The size of the {@linkplain #root root}. */
    public static final int ROOT_BYTES = 2048;

    static final int CREATOR = 0;
    static final int SEAL_BROKEN = 16;
    static final int LAST_EMPTIED = 24;
    static final int EMPTIED_PAGES = 32;
    static final int INDEX = 1536;
    static final int INDEX_BYTES = 512;
    private static final int LABEL = 8;
    private static final int LAYOUT = 40;
    private static final int CLASSES = 64;
    private static final int ROOT = Memory.PAGE_BYTES - ROOT_BYTES;

    /**
     * What a pool holds at about one moment.
     *
     * @param blocks how many blocks are in use, retired or waiting in a guard for reuse
     */
    public record Usage(long reservedBytes, long blocks) {
        Usage plus(Usage other) {
            return new Usage(reservedBytes + other.reservedBytes, blocks + other.blocks);
        }
    }

    final int cell;
    final int serial;
    private final Pools pools;
    private final Memory memory;
    private final long token;
    private final long header;
    private final long stateAddress;
    private final long versionAddress;

    Pool(Pools pools, Memory memory, long token) {
        this.pools = pools;
        this.memory = memory;
        this.token = token;
        this.cell = pools.cells.existing(CellState.cell(token));
        this.serial = CellState.serial(token);
        this.header = pools.cells.address(cell);
        this.stateAddress = pools.cells.stateAddress(cell);
        this.versionAddress = memory.versionAddress(pools.root.versionAddress(serial));
    }

    static long currentSlabAddress(long header, int sizeClass) {
        return header + CLASSES + (long) sizeClass * Long.BYTES;
    }

    static long roomHintAddress(long header, int sizeClass) {
        return currentSlabAddress(header, sizeClass) + Integer.BYTES;
    }

    /** Returns the exception for any use of a structure that has been destroyed. */
    public static IllegalStateException destroyed() {
        return new IllegalStateException("this structure has been destroyed; open its name again to make a new one");
    }

    /** Returns a length that was read from a block, unless no block could hold as much. */
    public static int storedLength(long length) {
        Damage.require(length >= 0 && length <= MAX_BLOCK_BYTES, "a length does not fit its block");
        return (int) length;
    }

    /** Returns how much an allocation of so many bytes takes. */
    public static int blockBytes(int bytes) {
        return SizeClasses.bytes(SizeClasses.of(bytes));
    }

    /** Returns the heap's memory, to be touched only while holding a guard. */
    public Memory memory() {
        return pools.guarded;
    }

    /** Returns the nonzero word by which any process can {@linkplain Pools#open open} this pool. */
    public long token() {
        return token;
    }

    /** Returns the kind with which the pool was {@linkplain Pools#create created}. */
    public int kind() {
        return CellState.kind(token);
    }

    /** Returns the address of {@link #ROOT_BYTES} bytes that start as zero, aligned to a cache line. */
    public long root() {
        return header + ROOT;
    }

    /** Returns the address of a word outside the root that starts as zero, for whoever gives pools their names. */
    public long labelAddress() {
        return header + LABEL;
    }

    /** Returns the address of a word that starts as zero, for the version of the layout in which the structure is stored. */
    public long layoutAddress() {
        return header + LAYOUT;
    }

    /**
     * Pins the pool. This is one CAS, and needs no memory even from a process that is new to the heap.
     *
     * @throws IllegalStateException if the pool has been destroyed
     */
    public Guard enter() {
        Guard guard = tryEnter();
        if (guard == null) {
            throw destroyed();
        }
        return guard;
    }

    /** Pins the pool, or returns null if it has been destroyed. */
    public @Nullable Guard tryEnter() {
        return admit(pools.guards.claim(GuardRecord.pin(cell)));
    }

    /** Does the same, but also returns null if every guard is busy. A caller that holds a guard must not wait for another. */
    public @Nullable Guard tryEnterAtOnce() {
        Guard guard = pools.guards.claimIfIdle(GuardRecord.pin(cell));
        return guard == null ? null : admit(guard);
    }

    private @Nullable Guard admit(Guard guard) {
        if (pools.guarded.getLongVolatile(stateAddress) == CellState.live(token)) {
            guard.open(this);
            return guard;
        }
        guard.release();
        pools.reclaim(cell);
        return null;
    }

    /**
     * Returns the address of a word that rises after a block has been unlinked and before it is reused or released, and after
     * the pool is destroyed and before its memory is. The word is readable for as long as the heap is mapped.
     *
     * <p>This lets a reader do without a guard. It reads the word, finds the pool {@linkplain #isLive live}, and follows links
     * from the root. All that it has read is sound if, after an acquiring fence, the word is still the same. It must check so
     * before it relies on a link or a length, and it may still touch one block that has just been released.
     */
    public long versionAddress() {
        return versionAddress;
    }

    /** Returns the heap's memory for reads without a guard, which are refused once the heap has been unmapped. */
    public Memory unguardedMemory() {
        return memory;
    }

    /**
     * Gives back the pages of a range that a read without a guard may have touched after their release, and so backed again.
     * Needs no guard, and makes no system call unless the range is free now.
     */
    public void dropStrayPages(long address, long bytes) {
        // A copy's reader may not write. The page goes when the holder next releases it.
        if (!memory.isReplicated()) {
            pools.runs.dropStrayPages(address, address + bytes);
        }
    }

    /** Says that the structure needs {@link Upkeep} sooner than it last said. Every structure of the heap is then asked again. */
    public void requestUpkeep() {
        pools.guarded.getAndAddLong(pools.root.upkeepRequestsAddress(), 1);
    }

    /** Tells whether the pool has not been destroyed. Needs no guard. */
    public boolean isLive() {
        return memory.getLongVolatile(stateAddress) == CellState.live(token);
    }

    /**
     * Refuses all later entries, and gives all the pool's memory back, leaked blocks included: at once, or else when the last
     * operation in flight leaves. Only a slab that a killed process was reserving or releasing stays. Never waits, and does no
     * harm if repeated.
     */
    public void destroy() {
        memory.compareAndSetLong(stateAddress, CellState.live(token), CellState.doomed(token));
        pools.reclaim(cell);
        pools.emptyIdleGuards();
    }

    /** Adds up the pool's slabs, by reading the state of every slab in the heap. Needs no guard. */
    public Usage usage() {
        return pools.usages().getOrDefault(token, new Usage(0, 0));
    }
}
