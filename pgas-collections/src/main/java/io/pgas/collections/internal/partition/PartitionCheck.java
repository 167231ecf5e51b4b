package io.pgas.collections.internal.partition;

import io.pgas.internal.memory.Damage;
import io.pgas.internal.pool.Guard;
import io.pgas.internal.pool.ReachedBlocks;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.Set;

/** Holds a stored {@link Partition} to its invariants, in one walk. */
final class PartitionCheck implements Cursor.Visitor {
    private static final String OUT_OF_ORDER = "its entries are out of order";

    private final Partition partition;
    private final long seed;
    private final ReachedBlocks reached;
    private final Set<ByteBuffer> keysOfLastHash = new HashSet<>();

    /** The last hash or position that the walk has passed. */
    private long bound;

    private long entries;
    private long weight;
    private long linkedBuckets;

    PartitionCheck(Partition partition, long seed, ReachedBlocks reached) {
        this.partition = partition;
        this.seed = seed;
        this.reached = reached;
    }

    void run(Cursor cursor) {
        partition.directory.forEachBlock(
                cursor.guard, (block, words, _) -> reached.add(block, (long) words * Long.BYTES));
        countReadyBuckets(cursor.guard);
        cursor.walk(this);
        // The walk has made every linked bucket ready. A search that began at any other would see another list.
        Damage.require(
                countReadyBuckets(cursor.guard) == linkedBuckets, "some of its buckets are cut off from the rest");
        Damage.require(partition.root.count() >= entries, "it has more entries than it counts");
        Damage.require(partition.root.weight() >= weight, "its entries weigh more than it counts");
    }

    @Override
    public boolean visitNode(Cursor cursor) {
        reached.add(cursor.node(), cursor.nodeBytes());
        long hash = cursor.hash();
        byte[] key = cursor.key();
        Damage.require(Nodes.hash(KeyHash.of(seed, key)) == hash, "a key does not have the hash of its entry");
        Damage.require(Long.compareUnsigned(hash, bound) >= 0, OUT_OF_ORDER);
        if (hash != bound) {
            keysOfLastHash.clear();
        }
        Damage.require(keysOfLastHash.add(ByteBuffer.wrap(key)), "a key has two entries");
        bound = hash;
        entries++;
        weight += cursor.weight();
        return true;
    }

    @Override
    public void visitBucket(long position) {
        Damage.require(Long.compareUnsigned(position, bound) > 0, OUT_OF_ORDER);
        bound = position;
        linkedBuckets++;
    }

    private long countReadyBuckets(Guard guard) {
        Root root = partition.root;
        long[] ready = {countReadyBuckets(root.bucketAddress(0), 1 << root.geometry.rootLevels())};
        partition.directory.forEachBlock(
                guard, (block, words, isChunk) -> ready[0] += isChunk ? countReadyBuckets(block, words) : 0);
        return ready[0];
    }

    /** Leaves out the first word, which is bucket zero or a chunk's owner. */
    private long countReadyBuckets(long block, int words) {
        long ready = 0;
        for (long index = 1; index < words; index++) {
            long word = partition.root.memory.getLongVolatile(block + index * Long.BYTES);
            Damage.require(word == 0 || Links.target(word) != word, "a bucket is in no known state");
            ready += Links.isReady(word) ? 1 : 0;
        }
        return ready;
    }
}
