package io.pgas.collections.internal.partition;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.collections.Codec;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.pool.Guard;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.route.ReplyLimit;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A lock-free hash map from bytes to bytes, in one pool. It keeps no state outside the pool.
 *
 * <p>This is Shalev and Shavit's split-ordered list (2006) over Michael's list with hazard pointers (2002). All entries lie in
 * one list, sorted by unsigned hash, and buckets are shortcuts into it. It departs from the papers in five ways.
 *
 * <ul>
 *   <li>Buckets are chosen by the top bits of the hash, so no bits are reversed.
 *   <li>A bucket is its own sentinel, which saves a cache miss and an allocation. One caller wins the right to link it. The
 *       others do not wait: they start from an earlier bucket, which is always correct. See {@link Links}.
 *   <li>The insertions that follow a doubling link its buckets, so that lookups seldom have to.
 *   <li>Nodes are immutable. A value is replaced by one CAS that marks the old node and makes the new one its successor.
 *   <li>Keys of equal hash are unordered. A search reads their whole run, and inserts only at its end.
 * </ul>
 *
 * <p><b>Invariants.</b> The map is the set of unmarked nodes that can be reached from bucket zero. Hashes never fall along the
 * list, and a bucket precedes the nodes at its position. A marked word never changes, and only marked nodes are unlinked, so
 * an unmarked node that was once linked is still linked. Nobody walks past a marked node: they unlink it, and whoever
 * succeeds retires it. A node is read only after its hazard has been published and the word that leads to it has been read
 * again, unchanged and unmarked.
 *
 * <p><b>Linearization.</b> An insertion takes effect at the CAS that links its node; a removal or replacement at the CAS
 * that marks the old node. An operation that finds its key and changes nothing does so when it reads the node's word
 * unmarked. One that does not find it does so when it last reads the word at which it stops. Two insertions of one key
 * contend for the same word, so one retries and finds the other.
 *
 * <p><b>ABA.</b> A CAS may expect a link to a node that it has not protected, but then relies only on the bits of the link
 * itself: if that node was reused and came back to the same place, the CAS is still right.
 *
 * <p><b>Progress and death.</b> Every retry follows another's successful CAS. A caller that dies leaves its operation whole
 * or absent. It may leak a block, leave one bucket unlinked for good, and leave the count one too high: the count rises
 * before an insertion and falls after a removal, so it is never too low. A {@link Recount} corrects it. Only
 * operations that store a value allocate.
 */
public final class Partition {
    /** Stands for an operand that an operation does not use, and for "yes" in a result. */
    @SuppressWarnings("MutablePublicArray") // Empty.
    public static final byte[] NOTHING = new byte[0];

    private static final int PAGE_BYTES = 64 << 10;
    private static final int PAGE_BUCKETS = 4096;

    private final Pool pool;
    private final Memory memory;
    private final Buckets buckets;

    public Partition(Pool pool, BucketGeometry geometry) {
        this.pool = pool;
        this.memory = pool.memory();
        this.buckets = new Buckets(memory, pool.root(), geometry);
    }

    public Pool pool() {
        return pool;
    }

    public byte @Nullable [] get(long hash, byte[] key) {
        try (Guard guard = pool.enter()) {
            Cursor cursor = Cursor.of(memory, guard, buckets);
            return cursor.seek(cursor.bucketFor(hash, false), hash, key) ? cursor.value() : null;
        }
    }

    /**
     * Applies an operation and returns its result.
     *
     * @throws OutOfGlobalMemoryException with nothing changed
     */
    public byte @Nullable [] apply(KeyOp op, long hash, byte[] key, byte[] value, byte[] expected) {
        return switch (op) {
            case GET -> get(hash, key);
            case CONTAINS -> contains(hash, key) ? NOTHING : null;
            case ADD -> Codec.LONG.encode(add(hash, key, Codec.LONG.decode(value)));
            default -> update(op, hash, key, value, expected);
        };
    }

    /** Adds to a long, which counts as zero if the key is absent, and returns the sum. */
    public long add(long hash, byte[] key, long delta) {
        try (Guard guard = pool.enter()) {
            try {
                return add(guard, hash, key, delta);
            } catch (OutOfGlobalMemoryException full) {
                // A hazard that the guard's last operation left may hold back the very node that it removed.
                guard.clearHazards();
                return add(guard, hash, key, delta);
            }
        }
    }

    /** Returns the number of entries, plus at most one for each insertion or removal that has begun and not ended. */
    @SuppressWarnings("try") // The guard keeps the root in place.
    public long count() {
        try (Guard guard = pool.enter()) {
            return buckets.count();
        }
    }

    /**
     * Returns up to about {@code mostItems} entries whose hashes are not below {@code from}, after a bounded amount of work.
     * A page holds every entry that was present throughout the call and lies before the page's end. Entries of equal hash
     * are never split between pages.
     */
    public Page page(long from, int mostItems, boolean withValues) {
        try (Guard guard = pool.enter()) {
            Cursor cursor = Cursor.of(memory, guard, buckets);
            List<Page.Item> items = new ArrayList<>();
            long runHash = from;
            int runStart = 0;
            long bytes = 0;
            int bucketsPassed = 0;
            cursor.startAt(cursor.bucketFor(from, false));
            while (true) {
                switch (cursor.step(-1)) {
                    case NODE -> {
                        long hash = cursor.hash();
                        if (Long.compareUnsigned(hash, runHash) > 0) {
                            if (items.size() >= mostItems || bytes >= PAGE_BYTES) {
                                return new Page(items, hash);
                            }
                            runHash = hash;
                            runStart = items.size();
                        }
                        if (hash == runHash) {
                            Page.Item item = new Page.Item(hash, cursor.key(), withValues ? cursor.value() : NOTHING);
                            items.add(item);
                            bytes += item.key().length + item.value().length;
                        }
                        cursor.passNode();
                    }
                    case BUCKET -> {
                        if (++bucketsPassed >= PAGE_BUCKETS && Long.compareUnsigned(cursor.position(), runHash) > 0) {
                            return new Page(items, cursor.position());
                        }
                    }
                    case LOST -> {
                        items.subList(runStart, items.size()).clear();
                        cursor.restartAt(cursor.bucketFor(runHash, false));
                    }
                    case LIMIT -> {
                        return new Page(items, 0);
                    }
                }
            }
        }
    }

    /** Removes the entries of one page, and returns its {@link Page#next}. */
    public long clearPage(long from, int mostItems) {
        Page page = page(from, mostItems, false);
        for (Page.Item item : page.items()) {
            update(KeyOp.DELETE, item.hash(), item.key(), NOTHING, NOTHING);
        }
        return page.next();
    }

    private boolean contains(long hash, byte[] key) {
        try (Guard guard = pool.enter()) {
            Cursor cursor = Cursor.of(memory, guard, buckets);
            return cursor.seek(cursor.bucketFor(hash, false), hash, key);
        }
    }

    private byte @Nullable [] update(KeyOp op, long hash, byte[] key, byte[] value, byte[] expected) {
        try (Guard guard = pool.enter()) {
            try {
                return update(guard, op, hash, key, value, expected);
            } catch (OutOfGlobalMemoryException full) {
                // A hazard that the guard's last operation left may hold back the very node that it removed.
                guard.clearHazards();
                return update(guard, op, hash, key, value, expected);
            }
        }
    }

    private byte @Nullable [] update(Guard guard, KeyOp op, long hash, byte[] key, byte[] value, byte[] expected) {
        Cursor cursor = Cursor.of(memory, guard, buckets);
        long bucket = cursor.bucketFor(hash, op.inserts());
        // The node is written while the bucket is on its way from memory.
        long fresh = op.alwaysStores() ? newNode(guard, hash, key, value) : 0;
        while (true) {
            boolean present = cursor.seek(bucket, hash, key);
            boolean applies = present
                    ? op != KeyOp.PUT_IF_ABSENT && (!op.isConditional() || cursor.hasValue(expected))
                    : op.inserts();
            if (!applies) {
                if (fresh != 0) {
                    guard.free(fresh);
                }
                return present && op == KeyOp.PUT_IF_ABSENT ? cursor.value() : null;
            }
            if (fresh == 0 && !op.removes()) {
                fresh = newNode(guard, hash, key, value);
            }
            if (present) {
                byte[] result = op.givesOldValue() ? oldValue(guard, cursor, fresh) : NOTHING;
                long colour = cursor.colour();
                if (cursor.supersede(bucket, hash, key, fresh)) {
                    if (op.removes()) {
                        buckets.addToCount(-1, colour);
                    }
                    return op == KeyOp.SET ? null : result;
                }
            } else if (insert(cursor, fresh, hash)) {
                return null;
            }
        }
    }

    /** Copies the value that is about to be replaced. If there is no room for it, the operation ends, and its new node goes. */
    private static byte[] oldValue(Guard guard, Cursor cursor, long fresh) {
        try {
            return cursor.value();
        } catch (ReplyLimit.Exceeded | OutOfMemoryError noRoom) {
            if (fresh != 0) {
                guard.free(fresh);
            }
            throw noRoom;
        }
    }

    private long add(Guard guard, long hash, byte[] key, long delta) {
        Cursor cursor = Cursor.of(memory, guard, buckets);
        long bucket = cursor.bucketFor(hash, true);
        long fresh = 0;
        while (true) {
            boolean present = cursor.seek(bucket, hash, key);
            long sum = present ? cursor.longValue() + delta : delta;
            if (fresh == 0) {
                fresh = Nodes.create(memory, guard, hash, key, Long.BYTES);
            }
            memory.putLongPlain(Nodes.valueAddress(fresh, key.length), sum);
            if (present ? cursor.supersede(bucket, hash, key, fresh) : insert(cursor, fresh, hash)) {
                return sum;
            }
        }
    }

    private long newNode(Guard guard, long hash, byte[] key, byte[] value) {
        long node = Nodes.create(memory, guard, hash, key, value.length);
        memory.write(Nodes.valueAddress(node, key.length), value, 0, value.length);
        return node;
    }

    private boolean insert(Cursor cursor, long fresh, long hash) {
        long colour = buckets.newColour();
        long count = buckets.addToCount(1, colour);
        if (!cursor.insert(fresh, hash, colour)) {
            buckets.addToCount(-1, colour);
            return false;
        }
        buckets.growFor(count);
        long position;
        for (int nth = 0; (position = buckets.positionToLink(count, nth)) != 0; nth++) {
            cursor.bucketFor(position, true);
        }
        return true;
    }
}
