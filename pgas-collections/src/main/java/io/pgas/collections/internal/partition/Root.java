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
 *   32  how often the {@link Policy} has changed
 *   64  how many entries are coloured, modulo 2^30:30 | the count of entries:34
 *   72  likewise the weight of the timed entries: see {@link Eviction}
 *   80  how many evictions, expirations, hits and misses there have been
 *  128  the policy: its lifetimes after a write and after a read, this partition's share of the weight, and the map's bound
 *  160  the {@link PartitionClock}'s three words
 *  184  the tick of the {@link Eviction} policy
 *  192  the two words of the {@link EarliestDeadline}
 *  512  the log of the {@link ChangeFeed}
 * 1024  the buckets of the first levels, by index
 * </pre>
 */
final class Root {
    static final int POLICY_VERSION = 32;
    static final int WEIGHT = 72;
    static final int EVICTIONS = 80;
    static final int EXPIRATIONS = 88;
    static final int HITS = 96;
    static final int MISSES = 104;
    static final int AFTER_WRITE = 128;
    static final int AFTER_ACCESS = 136;
    static final int SHARE = 144;
    static final int MAXIMUM_BYTES = 152;
    static final int CLOCK_ANCHOR = 160;
    static final int CLOCK_SKEW = 168;
    static final int CLOCK_LATEST = 176;
    static final int TICK = 184;
    static final int EARLIEST = 192;
    static final int NEXT_EARLIEST = 200;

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

    long address(int word) {
        return root + word;
    }

    long get(int word) {
        return memory.getLongVolatile(root + word);
    }

    void add(int word, long delta) {
        memory.getAndAddLong(root + word, delta);
    }

    boolean hasPolicy() {
        return (get(AFTER_WRITE) | get(AFTER_ACCESS) | get(SHARE)) != 0;
    }

    Policy policy() {
        return new Policy(get(AFTER_WRITE), get(AFTER_ACCESS), get(MAXIMUM_BYTES));
    }

    /** The bound is written last, so that a caller that dies leaves a {@link #policy} that differs from its own. */
    void setPolicy(Policy policy, int partitions) {
        long share = policy.maximumBytes() / partitions / Eviction.UNIT_BYTES;
        memory.putLongVolatile(root + AFTER_WRITE, policy.afterWrite());
        memory.putLongVolatile(root + AFTER_ACCESS, policy.afterAccess());
        memory.putLongVolatile(root + SHARE, policy.maximumBytes() == 0 ? 0 : Math.max(1, share));
        memory.putLongVolatile(root + MAXIMUM_BYTES, policy.maximumBytes());
        add(POLICY_VERSION, 1);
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
        long delta = inColour(entries, colour);
        return (memory.getAndAddLong(root + COUNT, delta) + delta) & COUNT_MASK;
    }

    long weight() {
        return get(WEIGHT) & COUNT_MASK;
    }

    void addToWeight(long weight, long colour) {
        add(WEIGHT, inColour(weight, colour));
    }

    /** Does the same and returns true, unless the sum would be above {@code most}. */
    boolean addToWeightWithin(long weight, long colour, long most) {
        while (true) {
            long word = get(WEIGHT);
            if ((word & COUNT_MASK) + weight > most) {
                return false;
            }
            if (memory.compareAndSetLong(root + WEIGHT, word, word + inColour(weight, colour))) {
                return true;
            }
        }
    }

    long newColour() {
        return Links.colour(memory.getLongVolatile(root + NEW_COLOUR));
    }

    void setNewColour(long colour) {
        memory.putLongVolatile(root + NEW_COLOUR, colour);
    }

    /** Declares all that has been counted to be coloured. No operation on an entry without colour may be under way. */
    void countAllAsColoured() {
        declareColoured(COUNT);
        declareColoured(WEIGHT);
    }

    /**
     * Replaces the count and the weight of the coloured entries by those that were found, which now have no colour, and returns by how
     * much the count was too high. No operation on a coloured entry may be under way.
     */
    long replaceColouredCount(long found, long foundWeight) {
        replaceColoured(WEIGHT, foundWeight);
        return replaceColoured(COUNT, found);
    }

    private void declareColoured(int sum) {
        long word = get(sum);
        // Rivals change both halves alike, so the difference holds however late it is added.
        add(sum, (word - (word >>> COUNT_BITS)) << COUNT_BITS);
    }

    private long replaceColoured(int sum, long found) {
        long coloured = get(sum) & ~COUNT_MASK;
        long excess = (coloured - (found << COUNT_BITS)) >> COUNT_BITS;
        add(sum, -coloured - excess);
        return excess;
    }

    private static long inColour(long amount, long colour) {
        return amount * (1 + (colour << COLOUR_SHIFT));
    }
}
