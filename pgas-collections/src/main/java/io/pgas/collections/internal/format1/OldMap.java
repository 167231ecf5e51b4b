package io.pgas.collections.internal.format1;

import io.pgas.collections.internal.names.Item;
import io.pgas.collections.internal.partition.KeyHash;
import io.pgas.internal.memory.Damage;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Reads a map's partition of format 1, or the catalog: one list in the order of the hashes, which runs through the buckets.
 *
 * <pre>
 * root   64  the count in its low 34 bits, never too low    128  for each level from 8 to 32, its block or 0    1024  128 buckets
 * level  n has 2^(n-1) buckets; from level 15 on, its block holds the addresses of chunks of 8,192
 * node    0  link    8  hash    16  key length:32 | value length:32    24  the key, padded to 8 bytes, then the value
 *
 * link   to a node     top of its hash:27 | its address / 16:34 | ready:1 | 0 | marked:1
 *        to a bucket   its position:32    | zero:29             | ready:1 | 1 | marked:1
 * </pre>
 *
 * A node whose own link is marked has been removed. A bucket that is ready is in the list, and one that is marked may be.
 */
final class OldMap {
    private static final int COUNT = 64;
    private static final int LEVELS = 128;
    private static final int FIRST_BUCKETS = 1024;
    private static final int ROOT_LEVELS = 7;
    private static final int LAST_LEVEL = 32;
    private static final int CHUNK_BITS = 13;
    private static final int HASH = 8;
    private static final int LENGTHS = 16;
    private static final int KEY = 24;
    private static final long MARKED = 1;
    private static final long TO_BUCKET = 2;
    private static final long READY = 4;
    private static final long HASH_PREFIX = -1L << 37;
    private static final String OUT_OF_ORDER = "its entries are out of order";

    private final OldPools pools;
    private final long root;
    private final long seed;
    private final OldPools.Blocks linked;
    private final OldPools.Blocks present;
    private final Set<ByteBuffer> keysOfLastHash = new HashSet<>();

    /** The last hash or position that the walk has passed. */
    private long bound;

    private long entries;

    private OldMap(OldPools pools, long token, long seed) {
        this.pools = pools;
        this.root = pools.root(token);
        this.seed = seed;
        this.linked = pools.noBlocks(token);
        this.present = pools.noBlocks(token);
    }

    static void read(OldPart part, Consumer<Item> sink) {
        read(part.pools(), part.token(), part.descriptor().id(), sink);
    }

    /** Gives the entries in the order of their addresses. In that of their hashes, they would crowd one end of a growing table. */
    static void read(OldPools pools, long token, long seed, Consumer<Item> sink) {
        OldMap map = new OldMap(pools, token, seed);
        map.walk();
        map.present.forEach(node -> sink.accept(Item.entry(map.key(node), map.value(node))));
    }

    private void walk() {
        long readyLeft = countReadyBuckets();
        long link = pools.word(root + FIRST_BUCKETS);
        Damage.require((link & MARKED) == 0, "a map's bucket is marked as removed");
        while ((link & ~(MARKED | READY)) != 0) {
            if ((link & TO_BUCKET) == 0) {
                link = passNode(link);
            } else {
                link = passBucket(link & (-1L << Integer.SIZE));
                readyLeft -= (link & READY) == 0 ? 0 : 1;
            }
        }
        Damage.require(readyLeft == 0, "some of its buckets are cut off from the rest");
        Damage.require((pools.word(root + COUNT) & ((1L << 34) - 1)) >= entries, "it has more entries than it counts");
    }

    private long passNode(long link) {
        long node = (link & ~HASH_PREFIX) >>> 3 << 4;
        linked.require(node, KEY);
        linked.add(node, valueAddress(node) + valueLength(node) - node);
        long hash = pools.word(node + HASH);
        Damage.require(((hash ^ link) & HASH_PREFIX) == 0, "a map's link leads to no entry");
        Damage.require(Long.compareUnsigned(hash, bound) >= 0, OUT_OF_ORDER);
        if (hash != bound) {
            keysOfLastHash.clear();
        }
        bound = hash;
        long next = pools.word(node);
        if ((next & MARKED) == 0) {
            byte[] key = key(node);
            Damage.require(KeyHash.of(seed, key) == hash, "a key does not have the hash of its entry");
            Damage.require(keysOfLastHash.add(ByteBuffer.wrap(key)), "a key has two entries");
            present.add(node, KEY);
            entries++;
        }
        return next;
    }

    private long passBucket(long position) {
        Damage.require(Long.compareUnsigned(position, bound) > 0, OUT_OF_ORDER);
        bound = position;
        keysOfLastHash.clear();
        int level = Long.SIZE - Long.numberOfTrailingZeros(position);
        long index = position >>> (Long.SIZE - level) >>> 1;
        long block = level <= ROOT_LEVELS ? root + FIRST_BUCKETS : blockOf(level);
        if (level <= ROOT_LEVELS) {
            index = Long.reverse(position);
        } else if (level - 1 > CHUNK_BITS && block != 0) {
            block = pools.word(block + (index >>> CHUNK_BITS) * Long.BYTES);
            index &= (1 << CHUNK_BITS) - 1;
        }
        long link = block == 0 ? 0 : pools.word(block + index * Long.BYTES);
        Damage.require(link != 0, "a map's link leads to no bucket");
        return link;
    }

    /** Checks the blocks of every level on the way. The first bucket does not count. */
    private long countReadyBuckets() {
        long ready = countReady(root + FIRST_BUCKETS + Long.BYTES, (1 << ROOT_LEVELS) - 1);
        for (int level = ROOT_LEVELS + 1; level <= LAST_LEVEL; level++) {
            long block = blockOf(level);
            if (level - 1 <= CHUNK_BITS) {
                ready += countReadyInBlock(block, 1L << (level - 1));
            } else if (block != 0) {
                long chunks = 1L << (level - 1 - CHUNK_BITS);
                linked.add(block, chunks * Long.BYTES);
                for (long chunk = 0; chunk < chunks; chunk++) {
                    ready += countReadyInBlock(pools.word(block + chunk * Long.BYTES), 1 << CHUNK_BITS);
                }
            }
        }
        return ready;
    }

    private long countReadyInBlock(long block, long buckets) {
        if (block == 0) {
            return 0;
        }
        linked.add(block, buckets * Long.BYTES);
        return countReady(block, buckets);
    }

    private long countReady(long first, long buckets) {
        long ready = 0;
        for (long index = 0; index < buckets; index++) {
            long link = pools.word(first + index * Long.BYTES);
            long flags = link & (MARKED | READY);
            Damage.require(link == 0 || flags == MARKED || flags == READY, "a bucket is in no known state");
            ready += flags == READY ? 1 : 0;
        }
        return ready;
    }

    private long blockOf(int level) {
        return pools.word(root + LEVELS + (long) level * Long.BYTES);
    }

    private byte[] key(long node) {
        return pools.bytes(node + KEY, keyLength(node));
    }

    private byte[] value(long node) {
        return pools.bytes(valueAddress(node), valueLength(node));
    }

    private int keyLength(long node) {
        return OldPools.length(pools.word(node + LENGTHS) >> Integer.SIZE);
    }

    private int valueLength(long node) {
        return OldPools.length(pools.word(node + LENGTHS) & 0xFFFF_FFFFL);
    }

    private long valueAddress(long node) {
        return node + KEY + ((keyLength(node) + 7) & -8);
    }
}
