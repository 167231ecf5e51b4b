package io.pgas.collections.internal.partition;

import static io.pgas.collections.internal.partition.TimedWords.MOST_USES;
import static io.pgas.collections.internal.partition.TimedWords.USE;

import io.pgas.internal.memory.Memory;
import io.pgas.internal.pool.Pool;

/**
 * Keeps a {@link Partition} within its share of the map's bound, by evicting the least frequently used of a sample of entries.
 *
 * <p><b>The bound.</b> The root adds up the <i>weights</i> of the timed nodes, and a bounded map makes no others. A writer adds its
 * growth by a CAS that refuses to pass the share, before it links its node, and evicts until that succeeds. Weight is taken off only
 * after a node has gone. So the sum is never too low, whoever dies, and a {@link Recount} corrects it. A writer passes the share only
 * if it finds nothing to evict, because stopped or dead writers hold all of it; or if the bound has been lowered, and it has evicted twice
 * its growth. The {@link Reaper} evicts the rest.
 *
 * <p><b>The policy.</b> Time is counted in <i>ticks</i>, each the eviction of a quarter as many entries as there are. A node counts
 * its first few uses, and then one in each tick, so nearly all reads write nothing, and a reader of a replicated shard's copy can
 * tell which must go to the primary. Counts halve as ticks pass. A new entry has no uses, so a scan evicts its own entries. The list
 * is in the order of a hash, so any stretch of it is a random sample.
 */
final class Eviction {
    /** Weights are in these units. */
    static final int UNIT_BYTES = Pool.BLOCK_ALIGNMENT;

    /** What an entry adds to the buckets, on average. */
    private static final int BUCKET_BYTES = 16;

    /** That of an entry whose key and value are one word each. */
    static final long LEAST_ENTRY_BYTES = 64;

    private static final int TICKS_PER_TURNOVER = 4;
    private static final int HALVING_BITS = 5;
    private static final int USES_ALWAYS_COUNTED = 4;
    private static final int LEAST_SAMPLED = 8;

    /** The sample grows to this while all its entries have been used. */
    private static final int MOST_SAMPLED = 32;

    private static final long GOLDEN = 0x9E3779B97F4A7C15L;

    private final Partition partition;
    private final Root root;
    private final Memory memory;

    Eviction(Partition partition, Root root) {
        this.partition = partition;
        this.root = root;
        this.memory = root.memory;
    }

    static long weight(int nodeBytes) {
        return ((long) Pool.blockBytes(nodeBytes) + BUCKET_BYTES) / UNIT_BYTES;
    }

    /** Tells whether a use of a node with that word would change nothing. */
    static boolean isCounted(long use, long tick) {
        return TimedWords.uses(use) >= USES_ALWAYS_COUNTED && TimedWords.age(use, tick) == 0;
    }

    /** Tells whether an entry could be stored if all others were evicted. */
    boolean fits(long weight) {
        long share = root.get(Root.SHARE);
        return share == 0 || weight <= share;
    }

    void requireFits(long weight) {
        if (!fits(weight)) {
            throw new IllegalArgumentException("an entry of " + weight * UNIT_BYTES
                    + " bytes does not fit the map, whose maximumBytes of " + root.get(Root.MAXIMUM_BYTES)
                    + " leaves " + root.get(Root.SHARE) * UNIT_BYTES
                    + " to each of its partitions; raise maximumBytes, or store less");
        }
    }

    /** Returns the second word, without its limit, of a node that is new, or that follows the current one. */
    long newUse(Cursor cursor, boolean follows) {
        if (root.get(Root.SHARE) == 0) {
            return 0;
        }
        long tick = root.get(Root.TICK);
        return follows && cursor.isTimed() ? used(cursor.use(), tick) : TimedWords.withUses(0, 0, tick);
    }

    /** Counts a read of the current node, which is timed. A use that loses a race goes uncounted. */
    void countUse(Cursor cursor) {
        if (root.get(Root.SHARE) != 0) {
            long use = cursor.use();
            memory.compareAndSetLong(cursor.timedWords() + USE, use, used(use, root.get(Root.TICK)));
        }
    }

    boolean hasRoomFor(long growth) {
        long share = root.get(Root.SHARE);
        return share == 0 || root.weight() + growth <= share;
    }

    /**
     * Adds to the weight and returns true, or else evicts others than the keys of that hash. The cursor has then lost its place, so
     * the caller starts again.
     */
    boolean reserve(Cursor cursor, long hash, long growth, long colour) {
        long share = root.get(Root.SHARE);
        if (root.addToWeightWithin(growth, colour, share == 0 || cursor.mayExceed ? Long.MAX_VALUE : share)) {
            return true;
        }
        long freed = 0;
        while (!hasRoomFor(growth) && !cursor.mayExceed) {
            long weight = evictOne(cursor, hash);
            freed += weight;
            cursor.mayExceed = weight < 0 || (freed >= 2 * growth && !hasRoomFor(0));
        }
        if (cursor.mayExceed) {
            partition.pool().requestUpkeep();
        }
        return false;
    }

    /** Tries to evict an entry with another hash. Returns the weight that it freed, or -1 if there is no such entry. */
    long evictOne(Cursor cursor, long sparedHash) {
        long tick = root.get(Root.TICK);
        long start = Nodes.hash((sparedHash + root.get(Root.EVICTIONS) * GOLDEN) * GOLDEN);
        long victim = 0;
        long victimHash = 0;
        long leastWorth = Long.MAX_VALUE;
        long reached = start;
        boolean hasWrapped = false;
        cursor.startAt(start);
        for (int sampled = 0; sampled < (leastWorth <= 0 ? LEAST_SAMPLED : MOST_SAMPLED); ) {
            Cursor.Step step = cursor.step(hasWrapped ? start : -1);
            if (step == Cursor.Step.NODE) {
                reached = cursor.hash();
                if (reached != sparedHash) {
                    long worth = worth(cursor, tick);
                    if (worth < leastWorth) {
                        leastWorth = worth;
                        victim = cursor.node();
                        victimHash = reached;
                    }
                    sampled++;
                }
                cursor.passNode();
            } else if (step == Cursor.Step.LOST) {
                cursor.startAt(reached);
            } else if (step == Cursor.Step.LIMIT) {
                if (hasWrapped) {
                    break;
                }
                hasWrapped = true;
                reached = 0;
                cursor.startAt(reached);
            }
        }
        if (victim == 0) {
            return -1;
        }
        return cursor.seekNode(victimHash, victim) ? evictCurrent(cursor) : 0;
    }

    /** Returns the weight that it freed, which is 0 if the node has changed meanwhile. */
    long evictCurrent(Cursor cursor) {
        long weight = weight(cursor.nodeBytes());
        boolean hasExpired = cursor.isTimed() && partition.expiry.hasExpired(cursor);
        if (!partition.discardCurrent(cursor, hasExpired ? Cause.EXPIRED : Cause.EVICTED)) {
            return 0;
        }
        if (!hasExpired && root.get(Root.EVICTIONS) % Math.max(1, root.count() / TICKS_PER_TURNOVER) == 0) {
            root.add(Root.TICK, 1);
        }
        return weight;
    }

    /** Orders entries by their uses, and then by how lately they were used. It is positive for those that have uses. */
    private long worth(Cursor cursor, long tick) {
        if (!cursor.isTimed()) {
            return -Integer.MAX_VALUE;
        }
        // The clock's last record is enough to tell most expired entries, which go first.
        if (TimedWords.time(cursor.expiry()) <= root.get(Root.CLOCK_LATEST)) {
            return Long.MIN_VALUE;
        }
        long use = cursor.use();
        return ((long) uses(use, tick) << Integer.SIZE) - TimedWords.age(use, tick);
    }

    private static long used(long use, long tick) {
        return isCounted(use, tick) ? use : TimedWords.withUses(use, Math.min(uses(use, tick) + 1, MOST_USES), tick);
    }

    /** Returns a node's uses, halved as often as the ticks since the last of them call for. */
    private static int uses(long use, long tick) {
        long halvings = (tick >> HALVING_BITS) - ((tick - TimedWords.age(use, tick)) >> HALVING_BITS);
        return TimedWords.uses(use) >> Math.min(halvings, Integer.SIZE - 1);
    }
}
