package io.pgas.collections.internal.partition;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.internal.memory.Damage;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.pool.Guard;

/**
 * The root of a {@link Partition}, and where its buckets are stored. All zero is an empty partition.
 *
 * <pre>
 * root     0  the level: 2^level buckets are in use
 *          8  unused, and not always zero
 *         16  the colour of new entries: see {@link Recount}
 *         64  how many entries are coloured, modulo 2^30:30 | the count of entries:34
 *        128  for each level beyond the root's: its block, or 0
 *       1024  the buckets of the first levels
 * </pre>
 *
 * <p>A bucket is one {@link Links link}. Level n adds the 2^(n-1) buckets whose positions have n significant bits. A level's
 * block holds its buckets or, if they exceed one chunk, the addresses of its chunks. Blocks are published by CAS and stay
 * until the map is destroyed, so growing moves nothing and the most that one operation clears is a few chunks.
 */
final class Buckets {
    /** Is shown a block of so many words, which are buckets or else the addresses of chunks. */
    @FunctionalInterface
    interface BlockVisitor {
        void visit(long block, long words, boolean holdsBuckets);
    }

    private static final int LEVEL = 0;
    private static final int NEW_COLOUR = 16;
    private static final int COUNT = 64;
    private static final int BLOCKS = 128;
    private static final int FIRST = 1024;
    private static final int MAX_LEVEL = 32;
    private static final int COUNT_BITS = 34;
    private static final long COUNT_MASK = (1L << COUNT_BITS) - 1;
    private static final int COLOUR_SHIFT = COUNT_BITS - Long.numberOfTrailingZeros(Links.COLOUR);
    private static final int LINKS_PER_INSERTION = 8;

    private final Memory memory;
    private final long root;
    private final int rootLevels;
    private final int chunkBits;

    Buckets(Memory memory, long root, BucketGeometry geometry) {
        this.memory = memory;
        this.root = root;
        this.rootLevels = geometry.rootLevels();
        this.chunkBits = geometry.chunkBits();
    }

    /** Returns the distance between the positions of neighbouring buckets, modulo 2^64. */
    long width() {
        int level = (int) memory.getLongVolatile(root + LEVEL);
        return level == 0 ? 0 : 1L << (Long.SIZE - level);
    }

    long count() {
        return memory.getLongVolatile(root + COUNT) & COUNT_MASK;
    }

    /** Counts entries of one colour in or out, and returns the count of all entries. */
    long addToCount(long entries, long colour) {
        long delta = entries * (1 + (colour << COLOUR_SHIFT));
        return (memory.getAndAddLong(root + COUNT, delta) + delta) & COUNT_MASK;
    }

    long newColour() {
        return Links.colour(memory.getLongVolatile(root + NEW_COLOUR));
    }

    void setNewColour(long colour) {
        memory.putLongVolatile(root + NEW_COLOUR, colour);
    }

    /** Declares all that has been counted to be coloured. No operation on an entry without colour may be under way. */
    void countAllAsColoured() {
        long word = memory.getLongVolatile(root + COUNT);
        // Rivals change both halves alike, so the difference holds however late it is added.
        memory.getAndAddLong(root + COUNT, (word - (word >>> COUNT_BITS)) << COUNT_BITS);
    }

    /**
     * Replaces the count of coloured entries by the number that were found, which now have no colour, and returns by how
     * much it was too high. No operation on a coloured entry may be under way.
     */
    long replaceColouredCount(long found) {
        long coloured = memory.getLongVolatile(root + COUNT) & ~COUNT_MASK;
        long excess = (coloured - (found << COUNT_BITS)) >> COUNT_BITS;
        memory.getAndAddLong(root + COUNT, -coloured - excess);
        return excess;
    }

    /** Names every block that has been published, with its size. */
    void forEachBlock(BlockVisitor action) {
        for (int level = rootLevels + 1; level <= MAX_LEVEL; level++) {
            long block = memory.getLongVolatile(blockAddress(level));
            if (block == 0) {
                continue;
            }
            long chunks = level - 1 > chunkBits ? 1L << (level - 1 - chunkBits) : 0;
            action.visit(block, chunks == 0 ? 1L << (level - 1) : chunks, chunks == 0);
            for (long index = 0; index < chunks; index++) {
                long chunk = memory.getLongVolatile(block + (index << 3));
                if (chunk != 0) {
                    action.visit(chunk, 1L << chunkBits, true);
                }
            }
        }
    }

    /** Checks the level and every bucket's flags, and returns how many buckets beyond the first are ready. */
    long checkedReadyCount() {
        long level = memory.getLongVolatile(root + LEVEL);
        Damage.require(level >= 0 && level <= MAX_LEVEL, "its number of buckets is out of range");
        long[] ready = {checkedReadyCount(root + FIRST + Long.BYTES, (1L << rootLevels) - 1)};
        forEachBlock((block, words, holdsBuckets) -> ready[0] += holdsBuckets ? checkedReadyCount(block, words) : 0);
        return ready[0];
    }

    private long checkedReadyCount(long first, long buckets) {
        long ready = 0;
        for (long index = 0; index < buckets; index++) {
            long word = memory.getLongVolatile(first + (index << 3));
            Damage.require(word == 0 || Links.isMarked(word) != Links.isReady(word), "a bucket is in no known state");
            ready += Links.isReady(word) ? 1 : 0;
        }
        return ready;
    }

    /** Doubles the buckets once they are three quarters full. */
    void growFor(long count) {
        long level = memory.getLongVolatile(root + LEVEL);
        if (4 * count > 3L << level && level < MAX_LEVEL) {
            memory.compareAndSetLong(root + LEVEL, level, level + 1);
        }
    }

    /**
     * Returns the position of the {@code nth} bucket that falls to the insertion which made {@code count} entries, or 0 if
     * there is none. The first insertions after a doubling share out its buckets, in order.
     */
    long positionToLink(long count, int nth) {
        int level = (int) memory.getLongVolatile(root + LEVEL);
        long added = (1L << level) >>> 1;
        long index = (count - 1 - (3 * added) / 4) * LINKS_PER_INSERTION + nth;
        return nth < LINKS_PER_INSERTION && index >= 0 && index < added ? (2 * index + 1) << (Long.SIZE - level) : 0;
    }

    /** Returns the address of the bucket at {@code position}, or 0 if it has no storage yet. */
    long address(long position) {
        int level = levelOf(position);
        if (level <= rootLevels) {
            return root + FIRST + (Long.reverse(position) << 3);
        }
        long block = memory.getLongVolatile(blockAddress(level));
        long index = indexOf(position, level);
        if (level - 1 > chunkBits && block != 0) {
            block = memory.getLongVolatile(block + (index >>> chunkBits << 3));
        }
        return block == 0 ? 0 : block + ((index & ((1L << chunkBits) - 1)) << 3);
    }

    /** Provides storage for a bucket that had none and returns its address, or 0 if the heap is full. */
    long provide(Guard guard, long position) {
        int level = levelOf(position);
        try {
            if (level - 1 <= chunkBits) {
                ensureBlock(guard, blockAddress(level), level - 1);
            } else {
                long chunks = ensureBlock(guard, blockAddress(level), level - 1 - chunkBits);
                ensureBlock(guard, chunks + (indexOf(position, level) >>> chunkBits << 3), chunkBits);
            }
            return address(position);
        } catch (OutOfGlobalMemoryException full) {
            // The entry itself may still fit, and a coarser bucket finds it.
            return 0;
        }
    }

    private long ensureBlock(Guard guard, long reference, int wordBits) {
        long block = memory.getLongVolatile(reference);
        if (block != 0) {
            return block;
        }
        int bytes = Long.BYTES << wordBits;
        block = guard.allocate(bytes);
        memory.zero(block, bytes);
        long rival = memory.compareAndExchangeLong(reference, 0, block);
        if (rival == 0) {
            return block;
        }
        guard.free(block);
        return rival;
    }

    private long blockAddress(int level) {
        return root + BLOCKS + (long) level * Long.BYTES;
    }

    private static int levelOf(long position) {
        return Long.SIZE - Long.numberOfTrailingZeros(position);
    }

    private static long indexOf(long position, int level) {
        return position >>> (Long.SIZE - level) >>> 1;
    }
}
