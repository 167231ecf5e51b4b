package io.pgas.collections.internal.partition;

import static io.pgas.collections.internal.partition.BucketGeometry.MAX_LEVEL;

import io.pgas.internal.memory.Damage;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.pool.Pool;

/**
 * The words of a {@link Partition} that lie in its pool's root. All zero is an empty partition.
 *
 * <pre>
 *    0  the level: searches choose among 2^level buckets
 *    8  the {@link Directory}
 *   16  the colour of new entries: see {@link Recount}
 *   24  the owner of the root's buckets: see {@link BucketTable}
 *   64  how many entries are coloured, modulo 2^30:30 | the count of entries:34
 * 1024  the buckets of the first levels, by index
 * </pre>
 */
final class Root {
    private static final int LEVEL = 0;
    private static final int DIRECTORY = 8;
    private static final int NEW_COLOUR = 16;
    private static final int OWNER = 24;
    private static final int COUNT = 64;
    private static final int BUCKETS = 1024;
    private static final int COUNT_BITS = 34;
    private static final long COUNT_MASK = (1L << COUNT_BITS) - 1;
    private static final int COLOUR_SHIFT = COUNT_BITS - Long.numberOfTrailingZeros(Links.COLOUR);

    final Memory memory;
    final BucketGeometry geometry;
    private final long root;

    Root(Pool pool, BucketGeometry geometry) {
        this.memory = pool.memory();
        this.geometry = geometry;
        this.root = pool.root();
    }

    long levelAddress() {
        return root + LEVEL;
    }

    long directoryAddress() {
        return root + DIRECTORY;
    }

    long ownerAddress() {
        return root + OWNER;
    }

    long bucketAddress(long index) {
        return root + BUCKETS + index * Long.BYTES;
    }

    int level() {
        long level = memory.getLongVolatile(root + LEVEL);
        Damage.require(level >= 0 && level <= MAX_LEVEL, "a map's number of buckets is out of range");
        return (int) level;
    }

    /** Doubles the buckets if they are more than three quarters full. */
    void growFor(long count) {
        int level = level();
        if (4 * count > 3L << level && level < MAX_LEVEL) {
            memory.compareAndSetLong(root + LEVEL, level, level + 1);
        }
    }

    /** Halves the buckets while they are less than a quarter full and reach beyond the root, and returns the level. */
    int shrinkFor(long count) {
        int level = level();
        while (4 * count < 1L << level
                && level > geometry.rootLevels()
                && memory.compareAndSetLong(root + LEVEL, level, level - 1)) {
            level--;
        }
        return level;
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
}
