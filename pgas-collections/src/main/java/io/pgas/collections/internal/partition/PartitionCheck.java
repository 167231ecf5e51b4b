package io.pgas.collections.internal.partition;

import io.pgas.internal.memory.Damage;
import io.pgas.internal.pool.ReachedBlocks;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.Set;

/** Holds a stored {@link Partition} to its invariants, in one walk. */
final class PartitionCheck implements Cursor.Visitor {
    private static final String OUT_OF_ORDER = "its entries are out of order";

    private final Buckets buckets;
    private final long seed;
    private final ReachedBlocks reached;
    private final Set<ByteBuffer> keysOfLastHash = new HashSet<>();

    /** The last hash or position that the walk has passed. */
    private long bound;

    private long entries;
    private long linkedBuckets;

    PartitionCheck(Buckets buckets, long seed, ReachedBlocks reached) {
        this.buckets = buckets;
        this.seed = seed;
        this.reached = reached;
    }

    void run(Cursor cursor) {
        buckets.forEachBlock((block, words, _) -> reached.add(block, words * Long.BYTES));
        buckets.checkedReadyCount();
        cursor.walk(this);
        // The walk has made every linked bucket ready. A search that began at any other would see another list.
        Damage.require(buckets.checkedReadyCount() == linkedBuckets, "some of its buckets are cut off from the rest");
        Damage.require(buckets.count() >= entries, "it has more entries than it counts");
    }

    @Override
    public boolean visitNode(Cursor cursor) {
        reached.add(cursor.node(), cursor.nodeBytes());
        long hash = cursor.hash();
        byte[] key = cursor.key();
        Damage.require(KeyHash.of(seed, key) == hash, "a key does not have the hash of its entry");
        Damage.require(Long.compareUnsigned(hash, bound) >= 0, OUT_OF_ORDER);
        if (hash != bound) {
            keysOfLastHash.clear();
        }
        Damage.require(keysOfLastHash.add(ByteBuffer.wrap(key)), "a key has two entries");
        bound = hash;
        entries++;
        return true;
    }

    @Override
    public void visitBucket(long position) {
        long width = buckets.width();
        Damage.require(Long.compareUnsigned(position, bound) > 0 && (position & (width - 1)) == 0, OUT_OF_ORDER);
        bound = position;
        linkedBuckets++;
    }
}
