package io.pgas.collections.internal.format1;

import io.pgas.collections.internal.codec.Encodings;
import io.pgas.internal.memory.Damage;
import io.pgas.internal.memory.Memory;
import java.util.BitSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.LongConsumer;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The pools of a heap of format 1.
 *
 * <pre>
 * 2 MiB   root page    8  the catalog's token, or 0      2048  512 ints: the page numbers of the pages of cell states
 * 10 MiB  cells of 2 MiB, each with a state:
 *
 * tag 3   a slab       flags:2 | its pool's cell:18 | size class:8 | pages:15 | free blocks:17
 * tag 4   a live pool  its token, which is serial:28 | kind:8 | cell:18. Tags 5 and 6 are destroyed pools.
 *
 * pool    8  its stage      2048  the structure's root
 * slab    8  a bit for each block that is in use; then, from a multiple of 64 bytes, at most 65,536 blocks
 * </pre>
 */
final class OldPools {
    private static final long ZONE = 2 << 20;
    private static final int PAGE_BYTES = 4096;
    private static final int PERMANENT_PAGES = 2047;
    private static final long FIRST_CELL = ZONE + (1L + PERMANENT_PAGES) * PAGE_BYTES;
    private static final int CELL_SHIFT = 21;
    private static final int CELL_BITS = 18;
    private static final int STATES_A_PAGE = 512;
    private static final int TAG_SHIFT = 61;
    private static final long SLAB = 3;
    private static final long LIVE = 4;
    private static final long LAST_POOL_TAG = 6;
    private static final int LARGEST_BLOCK = 64 << 20;

    /** Where a slab's blocks lie, and which are in use. */
    private record Slab(int poolCell, long firstBlock, long blockBytes, long capacity, BitSet used) {}

    /** A set of blocks of one pool, at one bit each. */
    final class Blocks {
        private final int poolCell;
        private final Map<Integer, BitSet> bySlab = new TreeMap<>();

        private Blocks(long token) {
            this.poolCell = cellOfToken(token);
        }

        /** Requires a block of this pool that is in use, and has room for so many bytes. Returns its place in its slab. */
        int require(long block, long bytes) {
            long cell = (block - FIRST_CELL) >> CELL_SHIFT;
            Slab slab = cell >= 0 && cell < slabs.length ? slabs[(int) cell] : null;
            if (slab == null || slab.poolCell != poolCell) {
                throw Damage.found("a link leads to no block of that structure");
            }
            long index = Math.floorDiv(block - slab.firstBlock, slab.blockBytes);
            Damage.require(
                    index >= 0 && index < slab.capacity && slab.firstBlock + index * slab.blockBytes == block,
                    "a link leads to no block");
            Damage.require(bytes >= 0 && bytes <= slab.blockBytes, "a length does not fit its block");
            Damage.require(slab.used.get((int) index), "a link leads to a free block");
            return (int) index;
        }

        /** Does the same, and adds the block, which the set must not have yet. */
        void add(long block, long bytes) {
            int index = require(block, bytes);
            BitSet bits = bySlab.computeIfAbsent((int) ((block - FIRST_CELL) >> CELL_SHIFT), _ -> new BitSet());
            Damage.require(!bits.get(index), "two links lead to one block");
            bits.set(index);
        }

        /** Gives the blocks in the order of their addresses. */
        void forEach(LongConsumer action) {
            bySlab.forEach((cell, bits) -> {
                Slab slab = Objects.requireNonNull(slabs[cell]);
                bits.stream().forEach(index -> action.accept(slab.firstBlock + index * slab.blockBytes));
            });
        }
    }

    private final Memory memory;
    private final long[] states;
    private final @Nullable Slab[] slabs;

    OldPools(Memory memory) {
        this.memory = memory;
        this.states = readStates();
        this.slabs = new Slab[states.length];
        for (int cell = 0; cell < states.length; cell++) {
            if (states[cell] >>> TAG_SHIFT == SLAB) {
                slabs[cell] = readSlab(cell);
            }
        }
    }

    long word(long address) {
        return memory.getLongPlain(address);
    }

    /** Copies bytes of a block whose size has been checked. */
    byte[] bytes(long address, int length) {
        byte[] bytes = new byte[length];
        memory.read(address, bytes, 0, length);
        return bytes;
    }

    /** Returns a stored length of a key, a value or an element. */
    static int length(long stored) {
        Damage.require(stored >= 0 && stored <= Encodings.MAX_BYTES, "a length does not fit its block");
        return (int) stored;
    }

    /** Returns 0 if there is no catalog. */
    long catalogToken() {
        return word(ZONE + Long.BYTES);
    }

    /** Tells whether the pool of a token, which must be of that kind, has not been destroyed. */
    boolean isLive(long token, int kind) {
        Damage.require(
                token >>> 54 == 0 && (token >>> CELL_BITS & 0xFF) == kind && cellOfToken(token) < states.length,
                "a token names no pool of its kind");
        return states[cellOfToken(token)] == (LIVE << TAG_SHIFT | token);
    }

    long stage(long token) {
        return word(address(cellOfToken(token)) + Long.BYTES);
    }

    long root(long token) {
        return address(cellOfToken(token)) + PAGE_BYTES / 2;
    }

    Blocks noBlocks(long token) {
        return new Blocks(token);
    }

    /** A creator's death leaves an empty pool without a name. A live one that has a slab has lost its name. */
    void requireNamed(Set<Long> tokens) {
        for (Slab slab : slabs) {
            long pool = slab == null ? 0 : states[slab.poolCell];
            Damage.require(
                    pool >>> TAG_SHIFT != LIVE || tokens.contains(pool ^ LIVE << TAG_SHIFT),
                    "a structure is missing from the catalog");
        }
    }

    private long[] readStates() {
        LongStream.Builder found = LongStream.builder();
        BitSet pages = new BitSet();
        for (int index = 0; index < STATES_A_PAGE; index++) {
            int page = memory.getIntVolatile(ZONE + PAGE_BYTES / 2 + (long) index * Integer.BYTES);
            if (page != 0) {
                Damage.require(
                        page > 0 && page <= PERMANENT_PAGES && !pages.get(page) && pages.cardinality() == index,
                        "the pools' root names a page that was never given to it");
                pages.set(page);
                for (int offset = 0; offset < PAGE_BYTES; offset += Long.BYTES) {
                    found.add(word(ZONE + (long) page * PAGE_BYTES + offset));
                }
            }
        }
        return found.build().toArray();
    }

    private Slab readSlab(int cell) {
        long state = states[cell];
        int poolCell = cellOfToken(state >>> 40);
        long poolTag = poolCell < states.length ? states[poolCell] >>> TAG_SHIFT : 0;
        Damage.require(poolTag >= LIVE && poolTag <= LAST_POOL_TAG, "a slab belongs to no pool");
        int sizeClass = (int) (state >>> 32) & 0xFF;
        int doublings = Math.max(0, sizeClass / 8 - 1);
        long blockBytes = (sizeClass - 8L * doublings + 1) << (4 + doublings);
        long bytes = (state >>> 17 & 0x7FFF) * PAGE_BYTES;
        long headerBytes = (Long.BYTES + Math.ceilDiv(bytes / blockBytes, Long.SIZE) * Long.BYTES + 63) & -64;
        long capacity = Math.min(1 << 16, (bytes - headerBytes) / blockBytes);
        Damage.require(blockBytes <= LARGEST_BLOCK && capacity > 0, "a slab has no known shape");
        BitSet used = BitSet.valueOf(bytes(address(cell) + Long.BYTES, (int) Math.ceilDiv(capacity, Byte.SIZE)));
        return new Slab(poolCell, address(cell) + headerBytes, blockBytes, capacity, used);
    }

    private static int cellOfToken(long token) {
        return (int) token & ((1 << CELL_BITS) - 1);
    }

    private static long address(int cell) {
        return FIRST_CELL + ((long) cell << CELL_SHIFT);
    }
}
