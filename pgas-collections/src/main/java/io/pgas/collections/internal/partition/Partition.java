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
 * one list, sorted by the top half of their hashes, and buckets are shortcuts into it. It departs from the papers in five ways.
 *
 * <ul>
 *   <li>Buckets are chosen by the top bits of the hash, so no bits are reversed.
 *   <li>A bucket is its own sentinel, which saves a cache miss and an allocation. Buckets come and go: see {@link BucketTable}.
 *   <li>Nodes are immutable. A value is replaced by one CAS that marks the old node and makes the new one its successor.
 *   <li>Keys of equal hash are unordered. A search reads their whole run, and inserts only at its end.
 *   <li>A lookup first tries without a guard: see {@link OptimisticReader}. What follows is about searches that hold one.
 * </ul>
 *
 * <p><b>Invariants.</b> The map is the set of unmarked nodes that can be reached from bucket zero. Hashes never fall along the
 * list, and a bucket precedes the nodes at its position. The word of a removed node or bucket never changes, and only those are
 * unlinked, so an unmarked one that was once linked is still linked. Nobody walks past a removed one: they unlink it, and whoever
 * succeeds with a node retires it. A block is read only after its hazard has been published and the word that leads to it has been
 * read again, unchanged and unmarked.
 *
 * <p><b>Linearization.</b> An insertion takes effect at the CAS that links its node; a removal or replacement at the CAS
 * that marks the old node. An operation that finds its key and changes nothing does so when it reads the node's word
 * unmarked. One that does not find it does so when it last reads the word at which it stops. Two insertions of one key
 * contend for the same word, so one retries and finds the other.
 *
 * <p><b>ABA.</b> A CAS may expect a link to a block that it has not protected, but then relies only on the bits of the link
 * itself: if that block was reused and came back to the same place, the CAS is still right.
 *
 * <p><b>Progress and death.</b> Every retry follows another's successful CAS. A caller that dies leaves its operation whole
 * or absent. It may leak two blocks, and leave the count one too high: the count rises before an insertion and falls after a
 * removal, so it is never too low. A {@link Recount} corrects it. Only operations that store a value allocate.
 */
public final class Partition {
    /** Stands for an operand that an operation does not use, and for "yes" in a result. */
    @SuppressWarnings("MutablePublicArray") // Empty.
    public static final byte[] NOTHING = new byte[0];

    /** What {@link #get(long, byte[], byte[], int)} returns for a key that is not there. */
    public static final int ABSENT = OptimisticReader.ABSENT;

    private static final int PAGE_BYTES = 64 << 10;
    private static final int PAGE_BUCKETS = 4096;

    final Root root;
    final Directory directory;
    final BucketTable table;
    final OptimisticReader reader;
    private final Pool pool;
    private final Memory memory;

    public Partition(Pool pool, BucketGeometry geometry) {
        this.pool = pool;
        this.memory = pool.memory();
        this.root = new Root(pool, geometry);
        this.directory = new Directory(root);
        this.table = new BucketTable(root, directory);
        this.reader = new OptimisticReader(new OptimisticView(pool), root);
    }

    public Pool pool() {
        return pool;
    }

    @SuppressWarnings("ReferenceEquality") // A sentinel.
    public byte @Nullable [] get(long keyHash, byte[] key) {
        long hash = Nodes.hash(keyHash);
        byte[] value = reader.get(hash, key);
        return value != OptimisticReader.UNSURE_VALUE ? value : getGuarded(hash, key);
    }

    /** Does the same without writing anything, or else returns {@code unsure}. */
    @SuppressWarnings("ReferenceEquality") // A sentinel.
    public byte @Nullable [] peek(long keyHash, byte[] key, byte[] unsure) {
        byte[] value = reader.get(Nodes.hash(keyHash), key);
        return value != OptimisticReader.UNSURE_VALUE ? value : unsure;
    }

    /** Returns the value's length, or {@link #ABSENT}. Copies the value if there is a buffer and it fits after the offset. */
    public int get(long keyHash, byte[] key, byte @Nullable [] buffer, int offset) {
        long hash = Nodes.hash(keyHash);
        int length = reader.get(hash, key, buffer, offset);
        return length != OptimisticReader.UNSURE ? length : getGuarded(hash, key, buffer, offset);
    }

    /**
     * Applies an operation and returns its result.
     *
     * @throws OutOfGlobalMemoryException with nothing changed
     */
    public byte @Nullable [] apply(KeyOp op, long hash, byte[] key, byte[] value, byte[] expected) {
        return switch (op) {
            case GET -> get(hash, key);
            case CONTAINS -> get(hash, key, null, 0) != ABSENT ? NOTHING : null;
            case ADD -> Codec.LONG.encode(add(hash, key, Codec.LONG.decode(value)));
            default -> update(op, hash, key, value, expected);
        };
    }

    /** Adds to a long, which counts as zero if the key is absent, and returns the sum. */
    public long add(long hash, byte[] key, long delta) {
        try (Guard guard = pool.enter()) {
            Cursor cursor = Cursor.of(guard, this);
            update(cursor, KeyOp.ADD, hash, key, NOTHING, NOTHING, delta);
            return cursor.sum;
        }
    }

    /** Returns the number of entries, plus at most one for each insertion or removal that has begun and not ended. */
    @SuppressWarnings("try") // The guard keeps the root in place.
    public long count() {
        try (Guard guard = pool.enter()) {
            return root.count();
        }
    }

    /**
     * Returns up to about {@code mostItems} entries whose hashes are not below {@code from}, after a bounded amount of work.
     * A page holds every entry that was present throughout the call and lies before the page's end. Entries of equal hash
     * are never split between pages.
     */
    public Page page(long from, int mostItems, boolean withValues) {
        try (Guard guard = pool.enter()) {
            Cursor cursor = Cursor.of(guard, this);
            List<Page.Item> items = new ArrayList<>();
            long runHash = from;
            int runStart = 0;
            long bytes = 0;
            int bucketsPassed = 0;
            cursor.startAt(from);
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
                        cursor.startAt(runHash);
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

    long reuseVersion() {
        return memory.getLongVolatile(pool.versionAddress());
    }

    private byte @Nullable [] getGuarded(long hash, byte[] key) {
        try (Guard guard = pool.enter()) {
            Cursor cursor = Cursor.of(guard, this);
            cursor.startAt(hash);
            return cursor.seek(hash, key) ? cursor.value() : null;
        }
    }

    private int getGuarded(long hash, byte[] key, byte @Nullable [] buffer, int offset) {
        try (Guard guard = pool.enter()) {
            Cursor cursor = Cursor.of(guard, this);
            cursor.startAt(hash);
            return cursor.seek(hash, key) ? cursor.value(buffer, offset) : ABSENT;
        }
    }

    private byte @Nullable [] update(KeyOp op, long keyHash, byte[] key, byte[] value, byte[] expected) {
        try (Guard guard = pool.enter()) {
            return update(Cursor.of(guard, this), op, keyHash, key, value, expected, 0);
        }
    }

    private byte @Nullable [] update(
            Cursor cursor, KeyOp op, long keyHash, byte[] key, byte[] value, byte[] expected, long delta) {
        try {
            return tryUpdate(cursor, op, keyHash, key, value, expected, delta);
        } catch (OutOfGlobalMemoryException full) {
            // A guard's hazards stay set from one operation to the next. If the last one removed a node to make room,
            // that
            // node cannot be reused until they are cleared.
            cursor.guard.clearHazards();
            return tryUpdate(cursor, op, keyHash, key, value, expected, delta);
        }
    }

    private byte @Nullable [] tryUpdate(
            Cursor cursor, KeyOp op, long keyHash, byte[] key, byte[] value, byte[] expected, long delta) {
        long hash = Nodes.hash(keyHash);
        cursor.startAt(hash);
        // The node is written while the bucket is on its way from memory.
        long fresh = op.alwaysStores() ? newNode(cursor, op, hash, key, value) : 0;
        for (; ; cursor.startAt(hash)) {
            boolean present = cursor.seek(hash, key);
            boolean applies = present
                    ? op != KeyOp.PUT_IF_ABSENT && (!op.isConditional() || cursor.hasValue(expected))
                    : op.inserts();
            if (!applies) {
                discard(cursor, fresh);
                return present && op == KeyOp.PUT_IF_ABSENT ? cursor.value() : null;
            }
            if (fresh == 0 && !op.removes()) {
                fresh = newNode(cursor, op, hash, key, value);
            }
            byte[] old = present ? readOld(cursor, op, fresh) : null;
            if (op == KeyOp.ADD) {
                cursor.sum = present ? cursor.sum + delta : delta;
                memory.putLongPlain(Nodes.valueAddress(fresh, key.length, Long.BYTES), cursor.sum);
            }
            if (present ? supersede(cursor, fresh, keyHash) : insert(cursor, fresh, keyHash)) {
                return old;
            }
        }
    }

    /**
     * Takes what an operation needs from the node that it is about to supersede, and returns its result. If the value cannot be
     * added to, or there is no room for its copy, the operation ends, and its new node goes.
     */
    private static byte @Nullable [] readOld(Cursor cursor, KeyOp op, long fresh) {
        try {
            if (op == KeyOp.ADD) {
                cursor.sum = cursor.longValue();
            }
            return op == KeyOp.SET ? null : op.givesOldValue() ? cursor.value() : NOTHING;
        } catch (IllegalArgumentException | ReplyLimit.Exceeded | OutOfMemoryError refused) {
            discard(cursor, fresh);
            throw refused;
        }
    }

    private static void discard(Cursor cursor, long fresh) {
        if (fresh != 0) {
            cursor.guard.free(fresh);
        }
    }

    /** The value of an addition's node is written once it is known. */
    private long newNode(Cursor cursor, KeyOp op, long hash, byte[] key, byte[] value) {
        if (op == KeyOp.ADD) {
            return Nodes.create(memory, cursor.guard, hash, key, Long.BYTES);
        }
        long node = Nodes.create(memory, cursor.guard, hash, key, value.length);
        memory.write(Nodes.valueAddress(node, key.length, value.length), value, 0, value.length);
        return node;
    }

    private boolean supersede(Cursor cursor, long fresh, long keyHash) {
        long colour = cursor.colour();
        if (!cursor.supersede(fresh)) {
            return false;
        }
        if (fresh == 0) {
            table.afterRemoval(cursor, keyHash, root.addToCount(-1, colour));
        }
        return true;
    }

    private boolean insert(Cursor cursor, long fresh, long keyHash) {
        long colour = root.newColour();
        long count = root.addToCount(1, colour);
        if (!cursor.insert(fresh, Nodes.hash(keyHash), colour)) {
            root.addToCount(-1, colour);
            return false;
        }
        table.afterInsertion(cursor, keyHash, count);
        return true;
    }
}
