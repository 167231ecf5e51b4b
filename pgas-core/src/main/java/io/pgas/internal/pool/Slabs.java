package io.pgas.internal.pool;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.internal.memory.Damage;
import io.pgas.internal.memory.Memory;
import java.util.BitSet;

/**
 * Allocates and frees blocks. The caller has the pool pinned.
 *
 * <pre>
 * slab   0  which word of the bitmap to try first
 *        8  one bit per block: in use
 *           padding to 64 bytes, then the blocks, which the allocator never writes
 * </pre>
 *
 * <p><b>Correctness.</b> A slab's {@link CellState} counts free blocks, and never more than there are clear bits. An
 * allocator first takes one from the count by CAS, which also proves that the slab is of its pool and class, and only then
 * touches the slab to set a bit: one is there for it. A freer clears its bit first and adds to the count last. So while
 * anybody may touch the bitmap the count is below the capacity, and a slab is released only by a CAS from the full count.
 * A state that comes back describes an equal slab, so ABA is harmless. Every retry follows another's success. Dying
 * between the two steps leaks one block.
 *
 * <p>Each class allocates from its current slab, then from one that is at least an eighth free, then from a new one of twice
 * the size. These choices rest on hints, which a death can spoil only until memory runs short. A slab that a
 * {@link Sweep} has sealed is passed over until then too.
 */
final class Slabs {
    private static final int BITMAP = 8;
    private static final int HEADER_ALIGNMENT = 64;

    /** The largest empty slab that a class keeps, so that one block coming and going costs no system call. */
    private static final int KEPT_PAGES = 512;

    /** A slab is padded to its cell if that adds at most a sixteenth. */
    private static final int MOST_PADDING_DIVISOR = 16;

    /** A search misses the clear bit only if rivals free a block behind it and take the one ahead, on every lap. */
    private static final int MOST_LAPS = 1 << 16;

    private final Memory memory;
    private final CellTable cells;
    private final GuardTable guards;
    private final int cellPages;
    private final int slabBlocks;

    Slabs(Memory memory, CellTable cells, GuardTable guards, PoolGeometry geometry) {
        this.memory = memory;
        this.cells = cells;
        this.guards = guards;
        this.cellPages = geometry.cellBytes() / Memory.PAGE_BYTES;
        this.slabBlocks = geometry.slabBlocks();
    }

    /** Returns a block. A {@code frugal} caller searches every slab, and grows the pool by as little as it can. */
    long allocate(int poolCell, int sizeClass, boolean frugal) {
        long header = cells.address(poolCell);
        long currentAddress = Pool.currentSlabAddress(header, sizeClass);
        long roomAddress = Pool.roomHintAddress(header, sizeClass);
        int current = memory.getIntVolatile(currentAddress);
        long block = take(current, poolCell, sizeClass);
        if (block != 0) {
            return block;
        }
        if (memory.getAndSetInt(roomAddress, 0) != 0 || frugal) {
            int size = cells.size();
            for (int step = 1; step <= size; step++) {
                int cell = (current + step) % size;
                block = frugal ? takeDespiteSeal(cell, poolCell, sizeClass) : takeIfRoomy(cell, poolCell, sizeClass);
                if (block != 0) {
                    memory.getAndSetInt(currentAddress, cell);
                    memory.getAndSetInt(roomAddress, 1);
                    return block;
                }
            }
        }
        long last = cells.state(current);
        boolean doubles = !frugal && CellState.isSlabOf(last, poolCell, sizeClass);
        block = addSlab(poolCell, sizeClass, doubles ? 2 * CellState.pages(last) : 1);
        if (memory.getAndSetInt(currentAddress, cells.cellOf(block)) != current) {
            memory.getAndSetInt(roomAddress, 1);
        }
        return block;
    }

    void free(long block) {
        int cell = cells.cellOf(block);
        long slab = cells.address(cell);
        long stateAddress = cells.stateAddress(cell);
        long state = memory.getLongVolatile(stateAddress);
        Damage.require(CellState.isSlab(state), "a link led to no block");
        int offset = (int) (block - slab - headerBytes(state));
        int index = offset / blockBytes(state);
        Damage.require(offset >= 0 && index * blockBytes(state) == offset, "a link led to no block");
        long bit = 1L << index;
        if ((memory.getAndBitwiseAndLong(bitmapWord(slab, index / Long.SIZE), ~bit) & bit) == 0) {
            throw Damage.found("the block at " + block + " was freed twice");
        }
        memory.putLongRelease(slab, index / Long.SIZE);
        state = memory.getAndAddLong(stateAddress, 1) + 1;

        int capacity = capacity(state);
        long header = cells.address(CellState.poolCell(state));
        int sizeClass = CellState.sizeClass(state);
        if (CellState.freeBlocks(state) == roomy(capacity)) {
            memory.getAndSetInt(Pool.roomHintAddress(header, sizeClass), 1);
        }
        if (CellState.freeBlocks(state) == capacity
                && (CellState.pages(state) > KEPT_PAGES
                        || memory.getIntVolatile(Pool.currentSlabAddress(header, sizeClass)) != cell)) {
            releaseEmpty(cell, state);
        }
    }

    boolean isEmptySlab(long state) {
        return CellState.isSlab(state) && usedBlocks(state) == 0;
    }

    /** Gives an empty slab back, unless it has changed or somebody is {@linkplain Guard#probe probing} it. */
    void releaseEmpty(int cell, long state) {
        int pages = CellState.pages(state);
        if (!cells.hold(cell, state, pages)) {
            return;
        }
        if (guards.hasHazardIn(cells.address(cell), cells.address(cell + 1))) {
            cells.publish(cell, state);
        } else {
            cells.release(cell, pages);
        }
    }

    /** Tells whether a block of the pool, free or not, starts at {@code address}. */
    boolean isBlock(int poolCell, long address) {
        if (!cells.covers(address)) {
            return false;
        }
        int cell = cells.cellOf(address);
        long state = cells.state(cell);
        if (!CellState.isSlabOf(state, poolCell)) {
            return false;
        }
        long offset = address - cells.address(cell) - headerBytes(state);
        return offset >= 0 && offset % blockBytes(state) == 0 && offset / blockBytes(state) < capacity(state);
    }

    /** Reads the bitmap of a slab that the caller keeps in place. */
    BitSet bitmap(int cell, long state) {
        long[] words = new long[Math.ceilDiv(capacity(state), Long.SIZE)];
        for (int word = 0; word < words.length; word++) {
            words[word] = memory.getLongVolatile(bitmapWord(cells.address(cell), word));
        }
        return BitSet.valueOf(words);
    }

    long firstBlock(int cell, long state) {
        return cells.address(cell) + headerBytes(state);
    }

    int usedBlocks(long state) {
        return capacity(state) - CellState.freeBlocks(state);
    }

    private long takeIfRoomy(int cell, int poolCell, int sizeClass) {
        long state = cells.state(cell);
        return CellState.isSlabOf(state, poolCell, sizeClass) && CellState.freeBlocks(state) >= roomy(capacity(state))
                ? take(cell, poolCell, sizeClass)
                : 0;
    }

    /** An allocation comes before a sweep, which then leaves this slab alone. The seal may be set at any step. */
    private long takeDespiteSeal(int cell, int poolCell, int sizeClass) {
        long block = 0;
        while (block == 0) {
            long state = CellState.unsealed(cells.state(cell));
            if (!CellState.isSlabOf(state, poolCell, sizeClass) || CellState.freeBlocks(state) == 0) {
                return 0;
            }
            if (cells.clearFlags(cell, CellState.SEALED | CellState.WATCHED)) {
                memory.putLongVolatile(cells.address(poolCell) + Pool.SEAL_BROKEN, 1);
            }
            block = take(cell, poolCell, sizeClass);
        }
        return block;
    }

    /** Returns a block of that cell, or 0 if it has none of this pool and class. */
    private long take(int cell, int poolCell, int sizeClass) {
        long stateAddress = cells.stateAddress(cell);
        long state = memory.getLongVolatile(stateAddress);
        while (CellState.isSlabOf(state, poolCell, sizeClass) && CellState.freeBlocks(state) > 0) {
            long witness = memory.compareAndExchangeLong(stateAddress, state, state - 1);
            if (witness == state) {
                long slab = cells.address(cell);
                return slab + headerBytes(state) + (long) setClearBit(slab, capacity(state)) * blockBytes(state);
            }
            state = witness;
        }
        return 0;
    }

    private int setClearBit(long slab, int capacity) {
        int hint = (int) memory.getLongVolatile(slab);
        int word = hint;
        for (int laps = 0; ; ) {
            long bits = memory.getLongVolatile(bitmapWord(slab, word));
            int index = word * Long.SIZE + Long.numberOfTrailingZeros(~bits);
            if (bits == -1 || index >= capacity) {
                word = (word + 1) * Long.SIZE < capacity ? word + 1 : 0;
                Damage.require(word != 0 || ++laps < MOST_LAPS, "a slab counts a free block that it does not have");
            } else if (memory.compareAndSetLong(bitmapWord(slab, word), bits, bits | 1L << index)) {
                if (word != hint) {
                    memory.putLongRelease(slab, word);
                }
                return index;
            }
        }
    }

    /**
     * Adds a slab of about {@code wantedPages} and returns its first block.
     *
     * @throws OutOfGlobalMemoryException with nothing changed
     */
    private long addSlab(int poolCell, int sizeClass, int wantedPages) {
        int blockBytes = SizeClasses.bytes(sizeClass);
        int leastPages = Math.ceilDiv(HEADER_ALIGNMENT + blockBytes, Memory.PAGE_BYTES);
        long draft = CellState.slab(poolCell, sizeClass, Math.max(leastPages, Math.min(wantedPages, cellPages)), 0);
        int pages = Math.ceilDiv(headerBytes(draft) + capacity(draft) * blockBytes, Memory.PAGE_BYTES);
        if (pages < cellPages && pages >= cellPages - cellPages / MOST_PADDING_DIVISOR) {
            // Only a whole cell can be a huge page.
            pages = cellPages;
        }
        long full = CellState.slab(poolCell, sizeClass, pages, 0);
        int cell = cells.claim(pages);
        long slab = cells.address(cell);
        memory.putLongPlain(bitmapWord(slab, 0), 1);
        cells.publish(cell, full + capacity(full) - 1);
        return slab + headerBytes(full);
    }

    int capacity(long state) {
        return Math.min(
                slabBlocks, (CellState.pages(state) * Memory.PAGE_BYTES - headerBytes(state)) / blockBytes(state));
    }

    private static int headerBytes(long state) {
        int mostBlocks = CellState.pages(state) * Memory.PAGE_BYTES / blockBytes(state);
        return (BITMAP + Math.ceilDiv(mostBlocks, Long.SIZE) * Long.BYTES + HEADER_ALIGNMENT - 1) & -HEADER_ALIGNMENT;
    }

    static int blockBytes(long state) {
        return SizeClasses.bytes(CellState.sizeClass(state));
    }

    private static int roomy(int capacity) {
        return Math.ceilDiv(capacity, 8);
    }

    private static long bitmapWord(long slab, int word) {
        return slab + BITMAP + (long) word * Long.BYTES;
    }
}
