package io.pgas.collections.internal.partition;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.collections.Codec;
import io.pgas.collections.internal.events.EventLog;
import io.pgas.internal.heap.Clocks;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.pool.ChangedStripes;
import io.pgas.internal.pool.Guard;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.wire.Wire;
import java.util.Objects;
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
 *   <li>A node's key and value never change. A value is replaced by one CAS that marks the old node and makes the new one its successor.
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
 * removal, so it is never too low. A {@link Recount} corrects it. Only operations that store a value need memory.
 *
 * <p>{@link Expiry} and {@link Eviction} have the arguments for entries that go by themselves, and {@link ChangeFeed} that for events.
 */
public final class Partition {
    /** Stands for an operand that an operation does not use, and for "yes" in a result. */
    @SuppressWarnings("MutablePublicArray") // Empty.
    public static final byte[] NOTHING = new byte[0];

    /** What {@link #get(long, byte[], byte[], int)} returns for a key that is not there. */
    public static final int ABSENT = OptimisticReader.ABSENT;

    /** Expired and evicted entries go many at a time, so only one in this many takes a turn at shrinking the table. */
    private static final int DISCARDS_PER_TURN = 256;

    final Root root;
    final Directory directory;
    final BucketTable table;
    final OptimisticReader reader;
    final PartitionClock clock;
    final EarliestDeadline earliest;
    final Expiry expiry;
    final Eviction eviction;
    final @Nullable ChangeFeed feed;
    final Memory memory;
    private final @Nullable ChangedStripes changedStripes;
    private final Pool pool;

    /** Goes by the host's clocks, in a heap that is not replicated or a partition without timed entries. */
    public Partition(Pool pool, BucketGeometry geometry) {
        this(pool, geometry, Clocks.ofHost(), null, null);
    }

    public Partition(Pool pool, BucketGeometry geometry, Heap heap, boolean hasFeed) {
        this(
                pool,
                geometry,
                Clocks.of(heap),
                pool.memory().isReplicated() ? ChangedStripes.of(heap) : null,
                hasFeed ? new ChangeFeed(pool, heap.events()) : null);
    }

    Partition(
            Pool pool,
            BucketGeometry geometry,
            Clocks clocks,
            @Nullable ChangedStripes changedStripes,
            @Nullable ChangeFeed feed) {
        this.feed = feed;
        this.pool = pool;
        this.memory = pool.memory();
        this.root = new Root(pool, geometry);
        this.directory = new Directory(root);
        this.table = new BucketTable(root, directory);
        this.changedStripes = changedStripes;
        this.clock = new PartitionClock(root, clocks);
        this.earliest = new EarliestDeadline(pool, root);
        this.expiry = new Expiry(this, root, clock);
        this.eviction = new Eviction(this, root);
        this.reader = new OptimisticReader(new OptimisticView(pool), root, clock);
    }

    public Pool pool() {
        return pool;
    }

    /** Returns the log of its change feed. */
    public EventLog changes() {
        Wire.require(feed != null, "the map's flags");
        return Objects.requireNonNull(feed).log;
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

    /** Returns the value's length, or {@link #ABSENT}. Copies the value if there is a buffer and it fits after the offset. Without a buffer it is no use of the entry. */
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
            default -> update(op, hash, key, value, expected, null);
        };
    }

    /** Applies an operation that stores a value, and gives the entry that lifetime instead of the map's. */
    public byte @Nullable [] store(KeyOp op, long hash, byte[] key, byte[] value, byte[] expected, Lifetime lifetime) {
        return update(op, hash, key, value, expected, lifetime);
    }

    /** Stores an entry of a dump, given its whole hash. One that is too large for a bound that has been divided anew is dropped. */
    public void load(Page.Item entry) {
        try (Guard guard = pool.enter()) {
            long header = Nodes.header(0, entry.key().length, entry.value().length) | Nodes.TIMED;
            if (eviction.fits(Eviction.weight(Nodes.valueOffset(header, entry.key().length) + entry.value().length))) {
                KeyUpdate.apply(
                        this,
                        Cursor.of(guard, this),
                        KeyOp.SET,
                        entry.hash(),
                        entry.key(),
                        entry.value(),
                        NOTHING,
                        0,
                        entry.lifetime());
            }
        }
    }

    /** Adds to a long, which counts as zero if the key is absent, and returns the sum. */
    public long add(long hash, byte[] key, long delta) {
        try (Guard guard = pool.enter()) {
            Cursor cursor = Cursor.of(guard, this);
            KeyUpdate.apply(this, cursor, KeyOp.ADD, hash, key, NOTHING, NOTHING, delta, null);
            return cursor.sum;
        }
    }

    /**
     * Returns the number of entries, plus at most one for each insertion or removal that has begun and not ended. Expired entries
     * count until a {@link Reaper} has freed them.
     */
    @SuppressWarnings("try") // The guard keeps the root in place.
    public long count() {
        try (Guard guard = pool.enter()) {
            return root.count();
        }
    }

    /** Returns the same, or -1 if an entry may have expired. */
    public long countUnlessExpired() {
        try (Guard _ = pool.enter()) {
            long deadline = earliest.get();
            return deadline != PartitionClock.NEVER && deadline <= clock.now() ? -1 : root.count();
        }
    }

    public Policy policy() {
        try (Guard _ = pool.enter()) {
            return root.policy();
        }
    }

    /** Sets the policy of a map of so many partitions. Writes follow it at once, and the {@link Reaper} applies it to the entries. */
    public void setPolicy(Policy policy, int partitions) {
        try (Guard _ = pool.enter()) {
            if (!root.policy().equals(policy) || (root.get(Root.POLICY_VERSION) == 0 && root.hasPolicy())) {
                root.setPolicy(policy, partitions);
                earliest.forget();
            }
        }
    }

    /** Adds to the counts of reads, which callers keep for a while so that a read need not write. */
    public void countReads(long hits, long misses) {
        try (Guard _ = pool.enter()) {
            root.add(Root.HITS, hits);
            root.add(Root.MISSES, misses);
        }
    }

    public Statistics statistics() {
        try (Guard _ = pool.enter()) {
            return new Statistics(
                    root.count(),
                    root.weight() * Eviction.UNIT_BYTES,
                    root.get(Root.HITS),
                    root.get(Root.MISSES),
                    root.get(Root.EVICTIONS),
                    root.get(Root.EXPIRATIONS));
        }
    }

    /**
     * Returns up to about {@code mostItems} entries whose hashes are not below {@code from}, after a bounded amount of work.
     * A page holds every entry that was present throughout the call and lies before the page's end. Entries of equal hash
     * are never split between pages.
     */
    public Page page(long from, int mostItems, boolean withValues) {
        try (Guard guard = pool.enter()) {
            return Paging.read(this, Cursor.of(guard, this), from, mostItems, withValues);
        }
    }

    /** Removes the entries of one page, or fewer in a full shard, and returns where to go on, as {@link Page#next} does. */
    public long clearPage(long from, int mostItems) {
        Page page = page(from, mostItems, false);
        long previous = page.items().isEmpty() ? 0 : page.items().getFirst().hash();
        for (Page.Item item : page.items()) {
            if (item.hash() != previous && !memory.hasRoomToGoOn()) {
                return item.hash();
            }
            previous = item.hash();
            update(KeyOp.DELETE, item.hash(), item.key(), NOTHING, NOTHING, null);
        }
        return page.next();
    }

    long reuseVersion() {
        return memory.getLongVolatile(pool.versionAddress());
    }

    /** Has the {@link Reaper} look at every entry, if any can need that. */
    void reviewEntries() {
        if (root.weight() != 0 || root.hasPolicy()) {
            earliest.forget();
        }
    }

    /** Expires or evicts the current node, unless it has changed. The operation's request need not have named its key. */
    boolean discardCurrent(Cursor cursor, Cause cause) {
        if (changedStripes != null) {
            changedStripes.add(cursor.isTimed() ? TimedWords.stripes(cursor.expiry()) : -1);
        }
        return change(cursor, cause, 0, 0, 0);
    }

    /** Puts a copy of the current node, made in that block, in its place, unless the node has changed. */
    boolean move(Cursor cursor, long block) {
        cursor.copyTo(block, false);
        if (cursor.isTimed()) {
            writeTimedWords(cursor.timedWordsIn(block), expiry.freeze(cursor), cursor.use());
        }
        return change(cursor, Cause.COPIED, block, cursor.weight(), 0);
    }

    /** Does the same with a copy that has these {@link TimedWords}. Afterwards no node is current. */
    void copyAsTimed(Cursor cursor, long expiryWord, long useWord) {
        int bytes = cursor.nodeBytes() + (cursor.isTimed() ? 0 : Nodes.TIMED_BYTES);
        long block = cursor.guard.allocate(bytes);
        cursor.copyTo(block, true);
        writeTimedWords(cursor.timedWordsIn(block), expiryWord, useWord);
        if (changedStripes != null && !cursor.isTimed()) {
            // A backup's reader takes the old node for one that never expires.
            changedStripes.add(-1);
        }
        cursor.mayExceed = false;
        if (change(cursor, Cause.COPIED, block, Eviction.weight(bytes), 0)) {
            earliest.announce(TimedWords.time(expiryWord));
        } else {
            cursor.guard.free(block);
        }
    }

    void writeTimedWords(long address, long expiryWord, long useWord) {
        memory.putLongPlain(address, expiryWord);
        memory.putLongPlain(address + TimedWords.USE, useWord);
    }

    private byte @Nullable [] getGuarded(long hash, byte[] key) {
        try (Guard guard = pool.enter()) {
            Cursor cursor = Cursor.of(guard, this);
            return find(cursor, hash, key, true) ? cursor.value() : null;
        }
    }

    private int getGuarded(long hash, byte[] key, byte @Nullable [] buffer, int offset) {
        try (Guard guard = pool.enter()) {
            Cursor cursor = Cursor.of(guard, this);
            return find(cursor, hash, key, buffer != null) ? cursor.value(buffer, offset) : ABSENT;
        }
    }

    /** Makes the key's node current and returns true, if the key is present. */
    private boolean find(Cursor cursor, long hash, byte[] key, boolean isUse) {
        while (true) {
            cursor.startAt(hash);
            if (!cursor.seek(hash, key)) {
                return false;
            }
            if (hasExpired(cursor)) {
                if (makeAbsent(cursor)) {
                    return false;
                }
            } else if (!isUse || use(cursor)) {
                return true;
            }
        }
    }

    /** Tells whether the key of the current node, which has expired, may be called absent. If not it has to be sought again. */
    boolean makeAbsent(Cursor cursor) {
        return ChangeFeed.isPlaceholder(cursor) || discardCurrent(cursor, Cause.EXPIRED);
    }

    boolean hasExpired(Cursor cursor) {
        return cursor.isTimed() && expiry.hasExpired(cursor);
    }

    /** Notes a read of the current node. Returns false if the key has to be sought again. */
    boolean use(Cursor cursor) {
        if (!cursor.isTimed()) {
            return true;
        }
        eviction.countUse(cursor);
        return expiry.renew(cursor);
    }

    private byte @Nullable [] update(
            KeyOp op, long keyHash, byte[] key, byte[] value, byte[] expected, @Nullable Lifetime lifetime) {
        try (Guard guard = pool.enter()) {
            return KeyUpdate.apply(this, Cursor.of(guard, this), op, keyHash, key, value, expected, 0, lifetime);
        }
    }

    /**
     * Removes the current node, and puts {@code fresh} in its place unless that is 0. Every change of an existing node comes here. Returns
     * false if the node had changed, or if room had to be made. Afterwards no node is current.
     *
     * @param weight that of the new node, or 0 if it is not timed
     * @param keyHash only decides whose turn it is to shrink the table
     */
    boolean change(Cursor cursor, Cause cause, long fresh, long weight, long keyHash) {
        long colour = cursor.colour();
        long hash = cursor.hash();
        long growth = weight - cursor.weight();
        if (growth > 0 && !eviction.reserve(cursor, hash, growth, colour)) {
            return false;
        }
        boolean isDiscard = cause == Cause.EXPIRED || cause == Cause.EVICTED;
        boolean isCounted = isDiscard && !ChangeFeed.isPlaceholder(cursor);
        boolean changed = false;
        try {
            changed = feed == null ? cursor.supersede(fresh) : feed.supersede(cursor, cause, fresh);
        } finally {
            if (changed ? growth < 0 : growth > 0) {
                root.addToWeight(-Math.abs(growth), colour);
            }
        }
        if (!changed) {
            return false;
        }
        if (isCounted) {
            root.add(cause == Cause.EXPIRED ? Root.EXPIRATIONS : Root.EVICTIONS, 1);
        }
        if (fresh == 0) {
            long count = root.addToCount(-1, colour);
            if (!isDiscard || (hash >>> Integer.SIZE) % DISCARDS_PER_TURN == 0) {
                table.afterRemoval(cursor, keyHash, count);
            }
        }
        return true;
    }

    /** Links the node of an absent key where the cursor has stopped. Every insertion comes here. Fails as {@link #change} does. */
    boolean insert(Cursor cursor, long fresh, long weight, long keyHash) {
        long colour = root.newColour();
        if (weight > 0 && !eviction.reserve(cursor, Nodes.hash(keyHash), weight, colour)) {
            return false;
        }
        long count = root.addToCount(1, colour);
        boolean inserted = false;
        try {
            long hash = Nodes.hash(keyHash);
            inserted = feed == null ? cursor.insert(fresh, hash, colour) : feed.insert(cursor, fresh, hash, colour);
        } finally {
            if (!inserted) {
                root.addToCount(-1, colour);
                root.addToWeight(-weight, colour);
            }
        }
        if (inserted) {
            table.afterInsertion(cursor, keyHash, count);
        }
        return inserted;
    }
}
