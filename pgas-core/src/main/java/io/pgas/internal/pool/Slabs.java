package io.pgas.internal.pool;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.internal.memory.Damage;
import io.pgas.internal.memory.Memory;
import java.util.BitSet;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Makes slabs, and takes and frees the blocks in them. The caller has the pool pinned.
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
 */
final class Slabs {
    private static final int BITMAP = 8;
    private static final int HEADER_ALIGNMENT = 64;

    /** A slab is padded to its extent if that adds at most a sixteenth. */
    private static final int MOST_PADDING_DIVISOR = 16;

    /** A search misses the clear bit only if rivals free a block behind it and take the one ahead, on every lap. */
    private static final int MOST_LAPS = 1 << 16;

    private final Memory memory;
    private final CellTable cells;
    private final Runs runs;
    private final SlabIndex index;
    private final GuardTable guards;
    private final int slabBlocks;
    private final AtomicLong turnover = new AtomicLong();

    Slabs(Memory memory, CellTable cells, Runs runs, SlabIndex index, GuardTable guards, PoolGeometry geometry) {
        this.memory = memory;
        this.cells = cells;
        this.runs = runs;
        this.index = index;
        this.guards = guards;
        this.slabBlocks = Math.min(geometry.slabBlocks(), CellState.MOST_BLOCKS);
    }

    /** Returns the pages of the smallest slab that holds so many blocks, if slabs could have any size. */
    static int pagesFor(int sizeClass, int blocks) {
        long bytes = (long) blocks * SizeClasses.bytes(sizeClass) + blocks / Byte.SIZE + 2 * HEADER_ALIGNMENT;
        return (int) Math.ceilDiv(bytes, Memory.PAGE_BYTES);
    }

    /** Returns how many pages' worth this process has added in slabs or freed in blocks so far. Either can leave room unused. */
    long turnover() {
        return turnover.get();
    }

    void countTurnover(int pages) {
        turnover.addAndGet(pages);
    }

    /** Frees a block of the slab in that cell, and returns the slab's new state. */
    long free(int cell, long block) {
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
        return memory.getAndAddLong(stateAddress, 1) + 1;
    }

    boolean isEmptySlab(long state) {
        return CellState.isSlab(state) && usedBlocks(state) == 0;
    }

    /** Gives an empty slab back, unless it has changed or somebody is {@linkplain Guard#probe probing} it. */
    void releaseEmpty(int cell, long state) {
        int pages = CellState.pages(state);
        if (!runs.hold(cell, state, pages)) {
            return;
        }
        if (guards.hasHazardIn(cells.address(cell), cells.address(cell + pages))) {
            cells.publish(cell, state);
        } else {
            runs.release(cell, pages);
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

    /** Returns a block of that cell, or 0 if it has none of this pool and class, or has a flag. */
    long take(int cell, int poolCell, int sizeClass) {
        return take(cell, poolCell, sizeClass, false);
    }

    /** Does the same, but only if the slab is one page. */
    long takeFromPage(int cell, int poolCell, int sizeClass) {
        return take(cell, poolCell, sizeClass, true);
    }

    private long take(int cell, int poolCell, int sizeClass, boolean onlyFromPage) {
        long stateAddress = cells.stateAddress(cell);
        long state = memory.getLongVolatile(stateAddress);
        while (CellState.isSlabOf(state, poolCell, sizeClass)
                && CellState.freeBlocks(state) > 0
                && (!onlyFromPage || CellState.pages(state) == 1)) {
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
    long add(int poolCell, int sizeClass, int wantedPages, boolean forMoving) {
        int extentPages = cells.extentPages;
        int blockBytes = SizeClasses.bytes(sizeClass);
        int leastPages = Math.ceilDiv(HEADER_ALIGNMENT + blockBytes, Memory.PAGE_BYTES);
        long draft = CellState.slab(poolCell, sizeClass, Math.max(leastPages, Math.min(wantedPages, extentPages)), 0);
        int pages = Math.ceilDiv(headerBytes(draft) + capacity(draft) * blockBytes, Memory.PAGE_BYTES);
        if (pages < extentPages && pages >= extentPages - extentPages / MOST_PADDING_DIVISOR) {
            // Only a whole extent can be a huge page.
            pages = extentPages;
        }
        long full = CellState.slab(poolCell, sizeClass, pages, 0);
        int cell = runs.claim(pages, forMoving);
        countTurnover(pages);
        index.add(poolCell, cell);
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
        // Processors fetch cache lines in aligned pairs.
        int alignment = blockBytes(state) == 2 * HEADER_ALIGNMENT ? 2 * HEADER_ALIGNMENT : HEADER_ALIGNMENT;
        return (BITMAP + Math.ceilDiv(mostBlocks, Long.SIZE) * Long.BYTES + alignment - 1) & -alignment;
    }

    static int blockBytes(long state) {
        return SizeClasses.bytes(CellState.sizeClass(state));
    }

    private static long bitmapWord(long slab, int word) {
        return slab + BITMAP + (long) word * Long.BYTES;
    }
}
