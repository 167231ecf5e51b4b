package io.pgas.collections.internal.partition;

import io.pgas.internal.memory.Damage;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.pool.Guard;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.route.ReplyLimit;
import org.jspecify.annotations.Nullable;

/**
 * One operation's place in a {@link Partition}'s list: a word that it has read unmarked, and perhaps the node that follows.
 * Two hazards take turns to protect the word's owner and that node. Each guard keeps its cursor for the next operation.
 *
 * <p>A damaged list may have a cycle, which a long walk finds by Brent's method: it notes the place that it passes at each
 * power of two, and keeps a third hazard on it. A block that is protected is not reused, so no walk meets it twice in a sound
 * list, whatever others do.
 */
final class Cursor {
    /** What {@link #step} came to. */
    enum Step {
        /** A node that was present. It is now the current one. */
        NODE,
        /** A bucket, which the cursor has passed. */
        BUCKET,
        /** The end, or something known to lie beyond the limit. */
        LIMIT,
        /** The word's owner has been removed, so the walk must start again. */
        LOST
    }

    /** Is shown what a {@link #walk} meets. */
    @FunctionalInterface
    interface Visitor {
        /** Deals with the current node, and returns false if it is to be read again. */
        boolean visitNode(Cursor cursor);

        default void visitBucket(long position) {}
    }

    private static final String NO_BUCKET = "a map's link leads to no bucket";
    private static final int CHECKPOINT_HAZARD = 2;

    /** Most searches pass fewer nodes and buckets than this, and pay only for counting them. */
    private static final long FIRST_CHECKPOINT = 8;

    private final Memory memory;
    private final Guard guard;
    private Buckets buckets;

    private long wordAddress;
    private long word;
    private int slot;
    private long position;

    private long node;
    private long nodeWord;
    private long lengths;
    private long passed;
    private long checkpoint;

    @SuppressWarnings({"unused", "UnusedVariable"}) // See Memory.prefetch.
    private long prefetched;

    private Cursor(Memory memory, Guard guard, Buckets buckets) {
        this.memory = memory;
        this.guard = guard;
        this.buckets = buckets;
    }

    static Cursor of(Memory memory, Guard guard, Buckets buckets) {
        if (guard.scratch() instanceof Cursor kept) {
            if (kept.buckets != buckets) {
                // Storing a reference costs a collector's barrier.
                kept.buckets = buckets;
            }
            return kept;
        }
        Cursor cursor = new Cursor(memory, guard, buckets);
        guard.keepScratch(cursor);
        return cursor;
    }

    /**
     * Returns the address of a ready bucket at or before {@code hash}: its own if that can be had without waiting.
     *
     * @param mayAllocate whether to provide storage for buckets that have none
     */
    long bucketFor(long hash, boolean mayAllocate) {
        long width = buckets.width();
        long own = hash & -width;
        long address = buckets.address(own);
        return address != 0 && Links.isReady(memory.getLongVolatile(address))
                ? address
                : prepareBucket(own, width, mayAllocate);
    }

    void startAt(long bucket) {
        passed = 0;
        readBucket(bucket);
    }

    /** Starts again at a ready bucket, after {@link Step#LOST}. */
    void restartAt(long bucket) {
        startAt(bucket);
        Damage.require(!Links.isMarked(word), "a map's bucket is marked as removed");
    }

    /**
     * Makes the node of {@code key} current and returns true, or stops where such a node would be inserted. Without a key,
     * stops before the first node whose hash is not below {@code hash}.
     */
    boolean seek(long bucket, long hash, byte @Nullable [] key) {
        startAt(bucket);
        while (true) {
            Step step = step(hash);
            if (step == Step.NODE) {
                long found = hash();
                if (found == hash && key != null && hasKey(key)) {
                    return true;
                }
                if (Long.compareUnsigned(found, hash) > 0 || (found == hash && key == null)) {
                    return false;
                }
                passNode();
            } else if (step == Step.LIMIT) {
                return false;
            } else if (step == Step.LOST) {
                restartAt(bucket);
            }
        }
    }

    /** Moves to what follows, unlinking removed nodes on the way. */
    Step step(long limit) {
        while (!Links.isMarked(word)) {
            long bound = Links.lowerBound(word);
            if (Links.target(word) == Links.END || Long.compareUnsigned(bound, limit) > 0) {
                return Step.LIMIT;
            }
            if (Links.leadsToBucket(word)) {
                passBucket(bound);
                return Step.BUCKET;
            }
            node = Links.node(word);
            guard.protect(slot, node);
            long again = memory.getLongVolatile(wordAddress);
            if (again == word) {
                // Overlaps the cache misses of the wanted node, guessing that it is as long as the last one.
                int usualBytes = Nodes.bytes(lengths);
                prefetched = memory.prefetch(node, Links.mayHaveHash(word, limit) ? usualBytes : Long.BYTES);
                nodeWord = memory.getLongVolatile(node);
                Damage.require(Links.mayHaveHash(word, hash()), "a map's link leads to no entry");
                if (!Links.isMarked(nodeWord)) {
                    lengths = Nodes.lengths(memory, node);
                    return Step.NODE;
                }
                unlink(Links.target(nodeWord));
                again = memory.getLongVolatile(wordAddress);
            }
            word = again;
        }
        return Step.LOST;
    }

    void passNode() {
        wordAddress = node;
        word = nodeWord;
        slot ^= 1;
        countPassed();
    }

    /** Gives the current node a colour, unless its link has changed. Then it is no longer current. */
    boolean recolour(long colour) {
        long recoloured = Links.target(nodeWord) | colour;
        boolean done = memory.compareAndSetLong(node, nodeWord, recoloured);
        nodeWord = recoloured;
        return done;
    }

    long colour() {
        return Links.colour(nodeWord);
    }

    /** Returns the size for which the current node was allocated. */
    long nodeBytes() {
        return Nodes.checkedBytes(lengths);
    }

    /** Returns the position of the bucket last passed. */
    long position() {
        return position;
    }

    long node() {
        return node;
    }

    long hash() {
        return Nodes.hash(memory, node);
    }

    byte[] key() {
        return copy(Nodes.keyAddress(node), Nodes.keyLength(lengths));
    }

    byte[] value() {
        return copy(valueAddress(), Nodes.valueLength(lengths));
    }

    boolean hasValue(byte[] value) {
        return Nodes.valueLength(lengths) == value.length && memory.matches(valueAddress(), value, 0, value.length);
    }

    long longValue() {
        if (Nodes.valueLength(lengths) != Long.BYTES) {
            throw new IllegalArgumentException("cannot add to a value of " + Nodes.valueLength(lengths) + " bytes");
        }
        return memory.getLongPlain(valueAddress());
    }

    /** Links a new node where {@link #seek} stopped, unless that place has changed. */
    boolean insert(long fresh, long hash, long colour) {
        memory.putLongPlain(fresh, Links.target(word) | colour);
        return memory.compareAndSetLong(wordAddress, word, Links.redirect(word, Links.toNode(fresh, hash)));
    }

    /**
     * Removes the current node and, in the same CAS, puts {@code fresh} in its place, if that is not 0. Fails if the node's
     * link has changed. Afterwards no node is current.
     */
    boolean supersede(long bucket, long hash, byte[] key, long fresh) {
        long successor = Links.target(nodeWord);
        if (fresh != 0) {
            // With the old node's colour, under which the key is counted.
            memory.putLongPlain(fresh, nodeWord);
            successor = Links.toNode(fresh, hash);
        }
        if (!memory.compareAndSetLong(node, nodeWord, successor | Links.MARK)) {
            return false;
        }
        if (!unlink(successor)) {
            // Passing the node unlinks it, so that garbage does not wait for the next visitor.
            seek(bucket, hash, key);
        }
        return true;
    }

    /** Walks the whole list. It shows each node at least once, and again if it has to go back to the last bucket. */
    void walk(Visitor visitor) {
        long bucket = buckets.address(0);
        startAt(bucket);
        while (true) {
            guard.abortIfClosing();
            switch (step(-1)) {
                case NODE -> {
                    if (visitor.visitNode(this)) {
                        passNode();
                    }
                }
                case BUCKET -> {
                    bucket = wordAddress;
                    visitor.visitBucket(position);
                }
                case LOST -> restartAt(bucket);
                case LIMIT -> {
                    return;
                }
            }
        }
    }

    private boolean unlink(long successor) {
        boolean unlinked = memory.compareAndSetLong(wordAddress, word, Links.redirect(word, successor));
        if (unlinked) {
            guard.retire(node);
        }
        return unlinked;
    }

    private void passBucket(long reached) {
        position = reached;
        long address = buckets.address(reached);
        Damage.require(address != 0, NO_BUCKET);
        readBucket(address);
        Damage.require(word != 0, NO_BUCKET);
        if (Links.isMarked(word)) {
            // A link led here, so the bucket is in the list, though its linker has yet to say so.
            memory.compareAndSetLong(wordAddress, word, Links.target(word) | Links.READY);
            readBucket(wordAddress);
        }
        countPassed();
    }

    private void readBucket(long bucket) {
        wordAddress = bucket;
        word = memory.getLongVolatile(bucket);
    }

    private void countPassed() {
        if (++passed >= FIRST_CHECKPOINT) {
            lookForCycle();
        }
    }

    private void lookForCycle() {
        Damage.require(passed == FIRST_CHECKPOINT || wordAddress != checkpoint, "a map's links form a cycle");
        if (Long.bitCount(passed) == 1) {
            checkpoint = wordAddress;
            guard.protect(CHECKPOINT_HAZARD, checkpoint);
        }
    }

    private long prepareBucket(long wanted, long width, boolean mayAllocate) {
        long address = buckets.address(wanted);
        if (wanted == 0) {
            return address;
        }
        if (address == 0 && mayAllocate) {
            address = buckets.provide(guard, wanted);
        }
        long parent = wanted & (wanted - 1);
        if (address == 0) {
            return prepareBucket(parent, width, false);
        }
        long found = memory.getLongVolatile(address);
        if (found == 0) {
            long before = prepareBucket(parent, width, mayAllocate);
            found = memory.compareAndExchangeLong(address, 0, Links.MARK);
            if (found == 0) {
                linkBucket(before, wanted, address);
                return address;
            }
        }
        // Its linker may never finish. The neighbour is close, whereas the parent may be half the list away.
        return Links.isReady(found) ? address : prepareBucket(wanted - width, width, mayAllocate);
    }

    /** Until its CAS succeeds, the caller alone writes the bucket's word. */
    private void linkBucket(long before, long wanted, long address) {
        long successor;
        do {
            seek(before, wanted, null);
            successor = Links.target(word);
            memory.putLongRelease(address, successor | Links.MARK);
        } while (!memory.compareAndSetLong(wordAddress, word, Links.redirect(word, Links.toBucket(wanted))));
        memory.compareAndSetLong(address, successor | Links.MARK, successor | Links.READY);
    }

    private boolean hasKey(byte[] key) {
        return Nodes.keyLength(lengths) == key.length && memory.matches(Nodes.keyAddress(node), key, 0, key.length);
    }

    private long valueAddress() {
        return Nodes.valueAddress(node, Nodes.keyLength(lengths));
    }

    private byte[] copy(long address, int length) {
        ReplyLimit.check(Pool.storedLength(length));
        byte[] bytes = new byte[length];
        memory.read(address, bytes, 0, length);
        return bytes;
    }
}
