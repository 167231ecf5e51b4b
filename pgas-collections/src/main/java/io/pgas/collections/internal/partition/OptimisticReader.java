package io.pgas.collections.internal.partition;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Looks a key up in a {@link Partition} without a guard, and so without writing to shared memory. It tries once. If anything is
 * unusual it answers {@code UNSURE}, and the caller searches again under a guard, which also names any error.
 *
 * <p><b>Correctness.</b> The {@link OptimisticView} vouches that no block was reused which was linked at any time during the read.
 * Each word is vouched for before it is followed, so by induction each block that is reached was linked at such a time: a ready
 * bucket is in the list; so is the successor in an unmarked word; and the successor in a marked word was when its owner last was.
 * The reader therefore walks past removed nodes, where a {@link Cursor} has to unlink them.
 *
 * <p>If it finds the key's node unmarked, the read takes effect there. A replaced or moved node leads straight to the next one of
 * its key, and an insertion never lands before a node of its hash, so a key that is present throughout is not passed over. Hence a
 * key that is not found was absent at some time during the read.
 *
 * <p>A timed node counts only if its deadline is certainly ahead, and the read need not renew it or count as a use. So this reader
 * never says that an entry has expired.
 */
final class OptimisticReader {
    static final int ABSENT = -1;
    static final int UNSURE = -2;

    /** Stands for {@link #UNSURE} among values. */
    static final byte[] UNSURE_VALUE = new byte[0];

    /** Stands for it among links. No bucket that is ready has this word. */
    private static final long UNSURE_WORD = -1;

    /** A longer copy would often overlap a reuse, and takes so long that a guard adds little. */
    private static final int MOST_VALUE_BYTES = 4096;

    /** Bounds the nodes and the buckets that one read tries, in a damaged list too. */
    private static final int MOST_STEPS = 128;

    /** Comparing with this keeps the compiler from dropping a read that only starts a cache miss early. A match costs a guard. */
    private static final long UNLIKELY = 0x5EC0_4D11_4E5E_C04DL;

    private static final int LENGTH_BITS = 16;
    private static final int LONGEST_HEAD = Nodes.valueOffset(Nodes.TIMED, Nodes.shortKeyLength(-1));

    final OptimisticView view;
    private final BucketGeometry geometry;
    private final PartitionClock clock;
    private final long policyAddress;
    private final long levelAddress;
    private final long directoryAddress;
    private final long rootBuckets;

    OptimisticReader(OptimisticView view, Root root, PartitionClock clock) {
        this.clock = clock;
        this.policyAddress = root.address(Root.AFTER_WRITE);
        this.view = view;
        this.geometry = root.geometry;
        this.levelAddress = root.levelAddress();
        this.directoryAddress = root.directoryAddress();
        this.rootBuckets = root.bucketAddress(0);
    }

    /** Returns the value, null, or {@link #UNSURE_VALUE}. */
    byte @Nullable [] get(long hash, byte[] key) {
        try {
            long version = view.begin();
            long found = find(version, hash, key, true);
            if (found < 0) {
                return found == ABSENT ? null : UNSURE_VALUE;
            }
            byte[] value = new byte[length(found)];
            return view.copy(version, address(found), value, 0, value.length) ? value : UNSURE_VALUE;
        } catch (RuntimeException | InternalError unreadable) {
            return UNSURE_VALUE;
        }
    }

    /** Copies the value if there is a buffer in which it fits. Returns its length, {@link #ABSENT} or {@link #UNSURE}. */
    int get(long hash, byte[] key, byte @Nullable [] buffer, int offset) {
        int copied = 0;
        try {
            long version = view.begin();
            long found = find(version, hash, key, buffer != null);
            if (found < 0) {
                return (int) found;
            }
            if (buffer == null || length(found) > buffer.length - offset) {
                return length(found);
            }
            copied = length(found);
            if (view.copy(version, address(found), buffer, offset, copied)) {
                return copied;
            }
        } catch (RuntimeException | InternalError unreadable) {
            // The search under a guard says why, if it fails too.
        }
        if (buffer != null) {
            // These may be the bytes of another key, or of another structure.
            Arrays.fill(buffer, offset, offset + copied, (byte) 0);
        }
        return UNSURE;
    }

    /** Gives the address of each hash's bucket, or 0 if that has no chunk. Returns false if it is unsure. */
    boolean locateBuckets(long version, long[] hashes, int count, long[] buckets, long[] scratch) {
        long width = BucketGeometry.width((int) view.peek(levelAddress));
        long directory = view.peek(directoryAddress);
        if (!view.confirm(version, directoryAddress, Long.BYTES)) {
            return false;
        }
        int slots = 0;
        for (int key = 0; key < count; key++) {
            long index = BucketGeometry.index(hashes[key] & -width);
            if (geometry.isInRoot(index)) {
                buckets[key] = rootBuckets + index * Long.BYTES;
            } else if (Directory.covers(directory, index)) {
                scratch[slots] = Directory.slotAddress(directory, geometry.slot(index));
                buckets[key] = inChunk(view.peek(scratch[slots++]), index);
            } else {
                buckets[key] = 0;
            }
        }
        return view.confirm(version, scratch, slots);
    }

    /** Returns the value's address and length in one word, {@link #ABSENT} or {@link #UNSURE}. */
    private long find(long version, long hash, byte[] key, boolean isUse) {
        if (version == OptimisticView.GONE) {
            return UNSURE;
        }
        long position = hash & -BucketGeometry.width((int) view.peek(levelAddress));
        // Timed words push many a value into one more cache line, whose miss would otherwise come after the others.
        boolean looksFurther = peekAtPolicy(Root.POLICY_VERSION) != 0;
        long word = readBucket(version, position);
        if (!Links.isReady(word)) {
            word = readEarlierBucket(version, position, word);
        }
        for (int steps = 0; word != UNSURE_WORD && steps < MOST_STEPS; steps++) {
            if (Links.leadsBeyond(word, hash)) {
                return ABSENT;
            }
            if (Links.leadsToBucket(word)) {
                // A bucket of a level that is being given up, or one that has only just been linked.
                word = readEarlierBucket(version, Links.position(word), readBucket(version, Links.position(word)));
                continue;
            }
            long node = Links.node(word);
            long next = view.peek(node);
            long header = view.peek(node + Nodes.HEADER);
            long ahead = view.peekAhead(node, 1) + (looksFurther ? view.peekAhead(node, 2) : 0);
            boolean isCandidate = Nodes.hash(header) == hash && !Links.isMarked(next);
            boolean hasKey = isCandidate && hasKey(node, header, key);
            if (!view.confirm(version, node, LONGEST_HEAD) || ahead == UNLIKELY || !Links.mayHaveHash(word, header)) {
                return UNSURE;
            }
            if (hasKey || (isCandidate && Nodes.isLong(header))) {
                boolean isPlain = !Nodes.isTimed(header) || isSettled(version, Nodes.timedWords(node, header), isUse);
                return isPlain ? locateValue(node, header, key.length) : UNSURE;
            }
            word = next;
        }
        return UNSURE;
    }

    /** Tells whether a timed node is present, and a read of it has nothing to write. */
    private boolean isSettled(long version, long words, boolean isUse) {
        long expiry = view.peek(words);
        long use = view.peek(words + TimedWords.USE);
        if (!view.confirm(version, words, Nodes.TIMED_BYTES)) {
            return false;
        }
        long afterAccess = isUse ? peekAtPolicy(Root.AFTER_ACCESS) : 0;
        boolean isSettled =
                (!isUse || peekAtPolicy(Root.SHARE) == 0 || Eviction.isCounted(use, peekAtPolicy(Root.TICK)))
                        && (TimedWords.time(expiry) == PartitionClock.NEVER
                                || Expiry.isSettled(expiry, use, afterAccess, clock.atMost(view, true))
                                || Expiry.isSettled(expiry, use, afterAccess, clock.atMost(view, false)));
        return view.confirm(version, policyAddress, Long.BYTES) && isSettled;
    }

    private long peekAtPolicy(int word) {
        return view.peek(policyAddress + word - Root.AFTER_WRITE);
    }

    private static long locateValue(long node, long header, int keyLength) {
        int length = Nodes.shortValueLength(header);
        return Nodes.isLong(header) || length > MOST_VALUE_BYTES
                ? UNSURE
                : (node + Nodes.valueOffset(header, keyLength)) << LENGTH_BITS | length;
    }

    /** Goes back from a bucket with that word to the nearest that is ready, and returns its word or {@link #UNSURE_WORD}. */
    private long readEarlierBucket(long version, long start, long startsWord) {
        long position = start;
        long word = startsWord;
        for (int steps = 0; !Links.isReady(word) && position != 0 && word != UNSURE_WORD; steps++) {
            position = (position - 1) & -BucketGeometry.width((int) view.peek(levelAddress));
            word = steps < MOST_STEPS ? readBucket(version, position) : UNSURE_WORD;
        }
        return word;
    }

    /** Returns a bucket's word, 0 if it has no chunk, or {@link #UNSURE_WORD}. */
    private long readBucket(long version, long position) {
        long index = BucketGeometry.index(position);
        long directory = view.peek(directoryAddress);
        if (!view.confirm(version, directoryAddress, Long.BYTES)) {
            return UNSURE_WORD;
        }
        long bucket = rootBuckets + index * Long.BYTES;
        if (!geometry.isInRoot(index)) {
            if (!Directory.covers(directory, index)) {
                return 0;
            }
            long slot = Directory.slotAddress(directory, geometry.slot(index));
            bucket = inChunk(view.peek(slot), index);
            if (!view.confirm(version, slot, Long.BYTES)) {
                return UNSURE_WORD;
            }
            if (bucket == 0) {
                return 0;
            }
        }
        long word = view.peek(bucket);
        return view.confirm(version, bucket, Long.BYTES) ? word : UNSURE_WORD;
    }

    private long inChunk(long slotWord, long index) {
        long chunk = Directory.chunk(slotWord);
        return chunk == 0 ? 0 : chunk + geometry.offset(index);
    }

    /** Compares word by word, since the JDK's vectorized comparison does not survive a page that cannot be read. */
    private boolean hasKey(long node, long header, byte[] key) {
        if (Nodes.shortKeyLength(header) != key.length) {
            return false;
        }
        long address = node + Nodes.keyOffset(header);
        int done = 0;
        for (; done <= key.length - Long.BYTES; done += Long.BYTES) {
            if (view.peek(address + done) != KeyHash.word(key, done)) {
                return false;
            }
        }
        for (long rest = done < key.length ? view.peek(address + done) : 0; done < key.length; rest >>>= Byte.SIZE) {
            if ((byte) rest != key[done++]) {
                return false;
            }
        }
        return true;
    }

    private static long address(long found) {
        return found >>> LENGTH_BITS;
    }

    private static int length(long found) {
        return (int) found & ((1 << LENGTH_BITS) - 1);
    }
}
