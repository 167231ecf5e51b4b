package io.pgas.collections.internal.partition;

import io.pgas.internal.memory.Damage;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.pool.Guard;
import io.pgas.internal.route.ReplyLimit;
import org.jspecify.annotations.Nullable;

/**
 * One operation's place in a {@link Partition}'s list: a word that it has read unmarked, and perhaps the node that follows.
 * Hazards 0 and 1 take turns to protect the block that holds the word, which is a node or a chunk of buckets, and the block to
 * which it leads. Each guard keeps its cursor for the next operation.
 *
 * <p>A damaged list may have a cycle. One through a bucket shows in positions that do not rise. A long walk finds one among nodes
 * by Brent's method: it notes the node that it passes at each power of two, and keeps a third hazard on it. A block that is
 * protected is not reused, so no walk meets it twice in a sound list, whatever others do.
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
    private static final String CYCLE = "a map's links form a cycle";

    /** The directory is needed only to reach a bucket, and there the search for a cycle starts afresh. */
    private static final int CHECKPOINT_HAZARD = Directory.HAZARD;

    /** Most searches pass fewer nodes than this, and pay only for counting them. */
    private static final long FIRST_CHECKPOINT = 8;

    private static final int COPIED_BYTES = 4096;

    final Guard guard;
    private final Memory memory;
    private Partition partition;

    private long wordAddress;
    private long word;
    private int nextHazard;
    private long position;
    private long chunk;
    private boolean missedOwnBucket;

    private long node;
    private long nodeWord;
    private long header;
    private int keyLength;
    private int valueLength;
    private long passed;
    private long checkpoint;

    /** What the last addition stored, kept here so that returning it allocates nothing. */
    long sum;

    /** The limit of the node that is being written: see {@link Expiry#newExpiry}. */
    long limit;

    /** Whether the present operation may pass the map's bound: see {@link Eviction}. */
    boolean mayExceed;

    @SuppressWarnings({"unused", "UnusedVariable"}) // See Memory.prefetch.
    private long prefetched;

    private Cursor(Guard guard, Partition partition) {
        this.memory = partition.root.memory;
        this.guard = guard;
        this.partition = partition;
    }

    static Cursor of(Guard guard, Partition partition) {
        if (guard.scratch() instanceof Cursor kept) {
            if (kept.partition != partition) {
                // Storing a reference costs a collector's barrier.
                kept.partition = partition;
            }
            return kept;
        }
        Cursor cursor = new Cursor(guard, partition);
        guard.keepScratch(cursor);
        return cursor;
    }

    /** Goes to the bucket of {@code hash} or, if that is not ready, to the nearest one before it that is. */
    void startAt(long hash) {
        startAt(hash, partition.root.level());
    }

    /** Any level will do, as one that is out of date must. */
    private void startAt(long hash, int level) {
        long width = BucketGeometry.width(level);
        position = hash & -width;
        missedOwnBucket = false;
        while (true) {
            wordAddress = locate(position, nextHazard ^ 1);
            word = wordAddress == 0 ? 0 : memory.getLongVolatile(wordAddress);
            if (Links.isReady(word)) {
                return;
            }
            if (position == 0) {
                Damage.require(!Links.isMarked(word), "a map's first bucket is marked as removed");
                return;
            }
            missedOwnBucket = true;
            position -= width;
        }
    }

    /** Tells whether the last start was at an earlier bucket. */
    boolean missedOwnBucket() {
        return missedOwnBucket;
    }

    /**
     * Goes on from a {@linkplain #startAt start}. Makes the node of {@code key} current and returns true, or stops where such a
     * node would be inserted. Without a key, stops before the first node whose hash is not below {@code hash}.
     */
    boolean seek(long hash, byte @Nullable [] key) {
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
                startAt(hash);
            }
        }
    }

    /** Stops just after the bucket at a position, or where that would be inserted. A removed one there has then been unlinked. */
    void seekPosition(long wanted) {
        // A table that has shrunk may still have many finer buckets, which a start at its level would have to pass.
        int level = Math.max(partition.root.level(), Long.SIZE - Long.numberOfTrailingZeros(wanted));
        startAt(wanted, level);
        for (Step step = step(wanted); step != Step.LIMIT; step = step(wanted)) {
            if (step == Step.LOST) {
                startAt(wanted, level);
            } else if (step == Step.NODE) {
                if (Long.compareUnsigned(hash(), wanted) >= 0) {
                    return;
                }
                passNode();
            }
        }
    }

    /** Makes a block the current node and returns true, if it is an entry with that hash. */
    boolean seekNode(long hash, long block) {
        startAt(hash);
        while (true) {
            switch (step(hash)) {
                case NODE -> {
                    if (node == block || Long.compareUnsigned(hash(), hash) > 0) {
                        return node == block;
                    }
                    passNode();
                }
                case LIMIT -> {
                    return false;
                }
                case LOST -> startAt(hash);
                case BUCKET -> {}
            }
        }
    }

    /** Moves to what follows, unlinking removed nodes and buckets on the way. */
    Step step(long limit) {
        while (!Links.isMarked(word)) {
            if (Links.leadsBeyond(word, limit)) {
                return Step.LIMIT;
            }
            if (Links.leadsToBucket(word)) {
                if (passBucket()) {
                    return Step.BUCKET;
                }
            } else if (readNode(limit)) {
                return Step.NODE;
            }
            word = memory.getLongVolatile(wordAddress);
        }
        return Step.LOST;
    }

    void passNode() {
        wordAddress = node;
        word = nodeWord;
        nextHazard ^= 1;
        if (++passed >= FIRST_CHECKPOINT) {
            lookForCycle();
        }
    }

    /** Gives the current node a colour, unless its link has changed. Then it is no longer current. */
    boolean recolour(long colour) {
        long recoloured = Links.target(nodeWord) | colour;
        boolean done = memory.compareAndSetLong(node, nodeWord, recoloured);
        nodeWord = recoloured;
        return done;
    }

    /** Returns the current node's colour, which says under which of a {@link Recount}'s two counts it stands. */
    long colour() {
        return Links.colour(nodeWord);
    }

    /** Returns the size for which the current node was allocated. */
    int nodeBytes() {
        return Nodes.valueOffset(header, keyLength) + valueLength;
    }

    boolean isTimed() {
        return Nodes.isTimed(header);
    }

    /** Returns the address of the current node's {@link TimedWords}, which the next two methods read. */
    long timedWords() {
        return Nodes.timedWords(node, header);
    }

    long expiry() {
        return memory.getLongVolatile(timedWords());
    }

    long use() {
        return memory.getLongVolatile(timedWords() + TimedWords.USE);
    }

    /** Returns what the current node counts against the map's bound. */
    long weight() {
        return isTimed() ? Eviction.weight(nodeBytes()) : 0;
    }

    /** Copies the current node, but not its link, to a new block. With {@code asTimed} the copy has room for timed words in any case. */
    void copyTo(long block, boolean asTimed) {
        long copysHeader = asTimed ? header | Nodes.TIMED : header;
        memory.putLongPlain(block + Nodes.HEADER, copysHeader);
        if (Nodes.isLong(header)) {
            memory.putLongPlain(block + Nodes.OPTIONAL_WORDS, memory.getLongPlain(node + Nodes.OPTIONAL_WORDS));
        }
        int bytes = nodeBytes() - Nodes.keyOffset(header);
        byte[] piece = new byte[Math.min(bytes, COPIED_BYTES)];
        for (int done = 0; done < bytes; done += piece.length) {
            int length = Math.min(piece.length, bytes - done);
            memory.read(node + Nodes.keyOffset(header) + done, piece, 0, length);
            memory.write(block + Nodes.keyOffset(copysHeader) + done, piece, 0, length);
        }
    }

    /** Returns the address that the timed words have in a {@linkplain #copyTo copy} of the current node. */
    long timedWordsIn(long block) {
        return Nodes.timedWords(block, header | Nodes.TIMED);
    }

    /** Returns the position of the bucket last passed. */
    long position() {
        return position;
    }

    long node() {
        return node;
    }

    long hash() {
        return Nodes.hash(header);
    }

    byte[] key() {
        return copy(node + Nodes.keyOffset(header), keyLength);
    }

    byte[] value() {
        return copy(valueAddress(), valueLength);
    }

    /** Copies the value if there is a buffer in which it fits, and returns its length. */
    int value(byte @Nullable [] buffer, int offset) {
        if (buffer != null && valueLength <= buffer.length - offset) {
            memory.read(valueAddress(), buffer, offset, valueLength);
        }
        return valueLength;
    }

    boolean hasValue(byte[] value) {
        return valueLength == value.length && memory.matches(valueAddress(), value, 0, value.length);
    }

    long longValue() {
        if (valueLength != Long.BYTES) {
            throw new IllegalArgumentException("cannot add to a value of " + valueLength + " bytes");
        }
        return memory.getLongPlain(valueAddress());
    }

    /** Links a new node where {@link #seek} stopped, unless that place has changed. */
    boolean insert(long fresh, long hash, long colour) {
        memory.putLongPlain(fresh, Links.target(word) | colour);
        return redirect(Links.toNode(fresh, hash));
    }

    /** Does the same for a bucket that is not in the list, and whose word the caller alone writes until it is. */
    void insertBucket(long address, long link) {
        long successor = Links.target(word);
        memory.putLongRelease(address, successor | Links.MARK);
        if (redirect(link)) {
            memory.compareAndSetLong(address, successor | Links.MARK, successor | Links.READY);
        }
    }

    /**
     * Removes the current node and, in the same CAS, puts {@code fresh} in its place, if that is not 0. Fails if the node's
     * link has changed. Afterwards no node is current.
     */
    boolean supersede(long fresh) {
        long successor = Links.target(nodeWord);
        if (fresh != 0) {
            // The whole word, so that the new node has the old one's colour too, and is counted as that was.
            memory.putLongPlain(fresh, nodeWord);
            successor = Links.toNode(fresh, hash());
        }
        if (!memory.compareAndSetLong(node, nodeWord, successor | Links.MARK)) {
            return false;
        }
        if (!unlinkNode(successor)) {
            // Passing the run unlinks the node, so that garbage does not wait for the next visitor.
            seekNode(hash(), 0);
        }
        return true;
    }

    /** Walks the whole list. It shows each node at least once, and again if it has to go back to a bucket. */
    void walk(Visitor visitor) {
        long reached = 0;
        startAt(reached);
        while (true) {
            guard.abortIfClosing();
            switch (step(-1)) {
                case NODE -> {
                    reached = hash();
                    if (visitor.visitNode(this)) {
                        passNode();
                    }
                }
                case BUCKET -> visitor.visitBucket(position);
                case LOST -> startAt(reached);
                case LIMIT -> {
                    return;
                }
            }
        }
    }

    /** Makes the node to which the word leads current, or returns false if the word must be read again. */
    private boolean readNode(long limit) {
        node = Links.node(word);
        guard.protect(nextHazard, node);
        if (memory.getLongVolatile(wordAddress) != word) {
            return false;
        }
        // Overlaps the cache misses of the wanted node, guessing that it is as long as the last one.
        prefetched = memory.prefetch(node, Links.mayHaveHash(word, limit) ? nodeBytes() : Long.BYTES);
        nodeWord = memory.getLongVolatile(node);
        header = memory.getLongPlain(node + Nodes.HEADER);
        Damage.require(Links.mayHaveHash(word, header), "a map's link leads to no entry");
        if (Links.isMarked(nodeWord)) {
            unlinkNode(Links.target(nodeWord));
            return false;
        }
        keyLength = Nodes.keyLength(memory, node, header);
        valueLength = Nodes.valueLength(memory, node, header);
        return true;
    }

    /** Passes the bucket to which the word leads, or returns false if the word must be read again. */
    private boolean passBucket() {
        long reached = Links.position(word);
        Damage.require(Long.compareUnsigned(reached, position) > 0, CYCLE);
        long address = locateLinked();
        if (address == 0) {
            // If no chunk has been reused, the word cannot have changed and changed back during a second look.
            long version = partition.reuseVersion();
            boolean dangles = memory.getLongVolatile(wordAddress) == word
                    && locateLinked() == 0
                    && memory.getLongVolatile(wordAddress) == word;
            Damage.require(!dangles || partition.reuseVersion() != version, NO_BUCKET);
            return false;
        }
        if (memory.getLongVolatile(wordAddress) != word) {
            return false;
        }
        long next = memory.getLongVolatile(address);
        if (Links.isLinking(next)) {
            // A link led here, so the bucket is in the list, though its linker has yet to say so.
            memory.compareAndSetLong(address, next, Links.target(next) | Links.READY);
            return false;
        }
        if (!Links.isReady(next)) {
            Damage.require(Links.isMarked(next) && Links.target(next) != Links.target(word), NO_BUCKET);
            redirect(Links.target(next));
            return false;
        }
        position = reached;
        wordAddress = address;
        word = next;
        nextHazard ^= 1;
        return true;
    }

    /** Locates the bucket to which the word leads, or returns 0 if the chunk that the link names is not attached. */
    private long locateLinked() {
        long reached = Links.position(word);
        long address = locate(reached, nextHazard);
        long tag = partition.root.geometry.tag(BucketGeometry.index(reached), chunk);
        return Links.toBucket(reached, tag) == Links.target(word) ? address : 0;
    }

    /** Returns a bucket's address, or 0 if it has no chunk, and protects that chunk. */
    private long locate(long wanted, int hazard) {
        passed = 0;
        Root root = partition.root;
        long index = BucketGeometry.index(wanted);
        if (root.geometry.isInRoot(index)) {
            chunk = 0;
            return root.bucketAddress(index);
        }
        chunk = partition.directory.protectChunk(guard, index, hazard);
        return chunk == 0 ? 0 : chunk + root.geometry.offset(index);
    }

    private boolean redirect(long target) {
        return memory.compareAndSetLong(wordAddress, word, Links.redirect(word, target));
    }

    private boolean unlinkNode(long successor) {
        boolean unlinked = redirect(successor);
        if (unlinked) {
            guard.retire(node);
        }
        return unlinked;
    }

    private void lookForCycle() {
        Damage.require(passed == FIRST_CHECKPOINT || wordAddress != checkpoint, CYCLE);
        if (Long.bitCount(passed) == 1) {
            checkpoint = wordAddress;
            guard.protect(CHECKPOINT_HAZARD, checkpoint);
        }
    }

    private boolean hasKey(byte[] key) {
        return keyLength == key.length && memory.matches(node + Nodes.keyOffset(header), key, 0, key.length);
    }

    private long valueAddress() {
        return node + Nodes.valueOffset(header, keyLength);
    }

    private byte[] copy(long address, int length) {
        ReplyLimit.check(length);
        byte[] bytes = new byte[length];
        memory.read(address, bytes, 0, length);
        return bytes;
    }
}
