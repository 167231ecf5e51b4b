package io.pgas.collections.internal.partition;

import static io.pgas.collections.internal.partition.Partition.NOTHING;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.internal.route.ReplyLimit;
import org.jspecify.annotations.Nullable;

/**
 * Applies a {@link KeyOp} that may change a key: decides what it comes to, builds the new node, and repeats until {@link
 * Partition#insert} or {@link Partition#change} succeeds. {@link Partition} has the correctness argument.
 */
final class KeyUpdate {
    private KeyUpdate() {}

    /** An addition takes {@code delta} for its value, and leaves the sum in the cursor. */
    static byte @Nullable [] apply(
            Partition partition,
            Cursor cursor,
            KeyOp op,
            long keyHash,
            byte[] key,
            byte[] value,
            byte[] expected,
            long delta,
            @Nullable Lifetime lifetime) {
        try {
            return tryUpdate(partition, cursor, op, keyHash, key, value, expected, delta, lifetime);
        } catch (OutOfGlobalMemoryException full) {
            // A guard's hazards stay set from one operation to the next. If the last one removed a node to make room,
            // that node cannot be reused until they are cleared.
            cursor.guard.clearHazards();
            return tryUpdate(partition, cursor, op, keyHash, key, value, expected, delta, lifetime);
        }
    }

    private static byte @Nullable [] tryUpdate(
            Partition partition,
            Cursor cursor,
            KeyOp op,
            long keyHash,
            byte[] key,
            byte[] value,
            byte[] expected,
            long delta,
            @Nullable Lifetime lifetime) {
        long hash = Nodes.hash(keyHash);
        cursor.startAt(hash);
        cursor.mayExceed = false;
        long policyVersion = partition.root.get(Root.POLICY_VERSION);
        boolean isTimed = lifetime != null || (policyVersion != 0 && partition.root.hasPolicy());
        int valueLength = op == KeyOp.ADD ? Long.BYTES : value.length;
        long header = Nodes.header(hash, key.length, valueLength) | (isTimed ? Nodes.TIMED : 0);
        // The node is written while the bucket is on its way from memory.
        long fresh = op.alwaysStores() ? newNode(partition, cursor, op, header, key, value) : 0;
        for (; ; cursor.startAt(hash)) {
            boolean found = cursor.seek(hash, key);
            boolean present = found && !partition.hasExpired(cursor);
            boolean applies = present
                    ? op != KeyOp.PUT_IF_ABSENT && (!op.isConditional() || cursor.hasValue(expected))
                    : op.inserts();
            if (!applies) {
                boolean reads = present && op == KeyOp.PUT_IF_ABSENT;
                if (reads ? !partition.use(cursor) : found && !present && !partition.makeAbsent(cursor)) {
                    continue;
                }
                discard(cursor, fresh);
                return reads ? cursor.value() : null;
            }
            boolean keepsLifetime = present
                    && cursor.isTimed()
                    && lifetime == null
                    && op.keepsLifetime()
                    && TimedWords.isOwn(cursor.expiry());
            if (Nodes.isTimed(header) != (isTimed || keepsLifetime)) {
                header ^= Nodes.TIMED;
                discard(cursor, fresh);
                fresh = 0;
            }
            if (fresh == 0 && !op.removes()) {
                fresh = newNode(partition, cursor, op, header, key, value);
            }
            byte[] old = present ? readOld(cursor, op, fresh) : null;
            if (op == KeyOp.ADD) {
                cursor.sum = present ? cursor.sum + delta : delta;
                partition.memory.putLongPlain(fresh + Nodes.valueOffset(header, key.length), cursor.sum);
            }
            long weight = 0;
            long deadline = PartitionClock.NEVER;
            if (fresh != 0 && Nodes.isTimed(header)) {
                weight = Eviction.weight(Nodes.valueOffset(header, key.length) + valueLength);
                deadline = stamp(
                        partition, cursor, Nodes.timedWords(fresh, header), keyHash, present, keepsLifetime, lifetime);
            }
            Cause cause = !present ? Cause.EXPIRED : fresh == 0 ? Cause.REMOVED : Cause.REPLACED;
            ChangeFeed feed = partition.feed;
            boolean isDone = feed != null
                    ? changeWithEvent(partition, feed, cursor, found, cause, fresh, weight, keyHash, key)
                    : found
                            ? partition.change(cursor, cause, fresh, weight, keyHash)
                            : partition.insert(cursor, fresh, weight, keyHash);
            if (isDone) {
                if (fresh != 0) {
                    announce(partition, deadline, policyVersion);
                }
                return old;
            }
        }
    }

    /**
     * Takes the next step of an update in a map with a feed, and tells whether that was the last. Each step is one event at most. If this
     * throws, the new node and the key's placeholder are gone.
     */
    private static boolean changeWithEvent(
            Partition partition,
            ChangeFeed feed,
            Cursor cursor,
            boolean found,
            Cause cause,
            long fresh,
            long weight,
            long keyHash,
            byte[] key) {
        boolean hasPlaceholder = found && ChangeFeed.isPlaceholder(cursor);
        try {
            if (found && (cause != Cause.EXPIRED || hasPlaceholder)) {
                return partition.change(cursor, cause, fresh, weight, keyHash);
            } else if (found) {
                var _ = partition.discardCurrent(cursor, Cause.EXPIRED);
            } else if (feed.needsPlaceholders()) {
                insertPlaceholder(partition, cursor, keyHash, key);
            } else {
                return partition.insert(cursor, fresh, weight, keyHash);
            }
            return false;
        } catch (OutOfGlobalMemoryException | OutOfMemoryError full) {
            discard(cursor, fresh);
            removePlaceholder(partition, cursor, Nodes.hash(keyHash), key);
            throw full;
        }
    }

    private static void removePlaceholder(Partition partition, Cursor cursor, long hash, byte[] key) {
        do {
            cursor.startAt(hash);
        } while (cursor.seek(hash, key)
                && ChangeFeed.isPlaceholder(cursor)
                && !partition.discardCurrent(cursor, Cause.EXPIRED));
    }

    /** It is not announced to the reaper, since its writer replaces it at once. If that dies, the sweep has all entries reviewed. */
    private static void insertPlaceholder(Partition partition, Cursor cursor, long keyHash, byte[] key) {
        long header = Nodes.header(Nodes.hash(keyHash), key.length, 0) | Nodes.TIMED;
        long node = Nodes.create(partition.memory, cursor.guard, header, key, 0);
        partition.writeTimedWords(Nodes.timedWords(node, header), TimedWords.PLACEHOLDER, 0);
        if (!partition.insert(cursor, node, Eviction.weight(Nodes.valueOffset(header, key.length)), keyHash)) {
            cursor.guard.free(node);
        }
    }

    /** Writes the timed words of a node that is new, or that {@code follows} the current one. Returns its deadline. */
    private static long stamp(
            Partition partition,
            Cursor cursor,
            long words,
            long keyHash,
            boolean follows,
            boolean keepsLifetime,
            @Nullable Lifetime lifetime) {
        long first = keepsLifetime
                ? TimedWords.time(cursor.expiry()) | TimedWords.OWN
                : partition.expiry.newExpiry(cursor, lifetime);
        long limit = keepsLifetime ? TimedWords.time(first) : cursor.limit;
        partition.writeTimedWords(
                words,
                first | TimedWords.stripeField(keyHash),
                TimedWords.withTime(partition.eviction.newUse(cursor, follows), limit));
        return TimedWords.time(first);
    }

    /** Tells the reaper of a node that has been linked. The pass for a new policy may have gone by a node that follows the old one. */
    private static void announce(Partition partition, long deadline, long policyVersion) {
        if (partition.root.get(Root.POLICY_VERSION) != policyVersion) {
            partition.earliest.forget();
        } else if (deadline != PartitionClock.NEVER) {
            partition.earliest.announce(deadline);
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
    private static long newNode(Partition partition, Cursor cursor, KeyOp op, long header, byte[] key, byte[] value) {
        int length = op == KeyOp.ADD ? Long.BYTES : value.length;
        if (Nodes.isTimed(header)) {
            partition.eviction.requireFits(Eviction.weight(Nodes.valueOffset(header, key.length) + length));
        }
        long node = Nodes.create(partition.memory, cursor.guard, header, key, length);
        if (op != KeyOp.ADD) {
            partition.memory.write(node + Nodes.valueOffset(header, key.length), value, 0, length);
        }
        return node;
    }
}
