package io.pgas.collections.internal.partition;

import static io.pgas.collections.internal.partition.PartitionClock.NEVER;
import static io.pgas.collections.internal.partition.TimedWords.FROZEN;
import static io.pgas.collections.internal.partition.TimedWords.OWN;
import static io.pgas.collections.internal.partition.TimedWords.USE;
import static io.pgas.collections.internal.partition.TimedWords.isOwn;
import static io.pgas.collections.internal.partition.TimedWords.time;
import static io.pgas.collections.internal.partition.TimedWords.withTime;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.internal.memory.Memory;
import org.jspecify.annotations.Nullable;

/**
 * Gives a {@link Partition}'s entries their deadlines, puts those off when the entries are read, and says when they have passed.
 *
 * <p><b>Correctness.</b> An operation on a key treats it as expired only by the CAS that supersedes its node. So a writer that saw the
 * entry in time and was then stopped fails its own CAS, and a reader that saw it in time takes effect before. A read renews an entry
 * by a CAS on its deadline. Whoever finds that passed first sets it to zero, also by CAS, so either the renewal fails or the entry
 * stays. A node is <i>frozen</i> before it is copied, and then nobody renews it in place, where the copy would miss it: the reader
 * makes a copy of its own with the new deadline, and one of the two copies wins.
 *
 * <p>A renewal adds an eighth to the lifetime, so that the reads that follow need not write. A replicated shard logs it as any change.
 */
final class Expiry {
    private static final int SLACK_DIVISOR = 8;

    private final Partition partition;
    private final Root root;
    private final Memory memory;
    private final PartitionClock clock;

    Expiry(Partition partition, Root root, PartitionClock clock) {
        this.partition = partition;
        this.root = root;
        this.memory = root.memory;
        this.clock = clock;
    }

    /** Tells whether a read at that time would have to do nothing about a node with these words. */
    static boolean isSettled(long expiry, long use, long afterAccess, long now) {
        return time(expiry) > now
                && (afterAccess == 0
                        || isOwn(expiry)
                        || time(expiry) >= Math.min(time(use), PartitionClock.after(now, afterAccess)));
    }

    /** Returns the first word of a node that is written now with that lifetime, or else with the map's, and leaves its limit in the cursor. */
    long newExpiry(Cursor cursor, @Nullable Lifetime lifetime) {
        if (lifetime != null) {
            long now = clock.now();
            cursor.limit = PartitionClock.after(now, lifetime.limitMillis());
            return PartitionClock.after(now, lifetime.millis()) | (lifetime.isOwn() ? OWN : 0);
        }
        long now = root.get(Root.AFTER_WRITE) == 0 && root.get(Root.AFTER_ACCESS) == 0 ? -1 : clock.now();
        cursor.limit = now < 0 ? NEVER : limitFrom(now);
        return now < 0 ? NEVER : Math.min(cursor.limit, idleDeadlineFrom(now));
    }

    /** Tells whether the current node, which is timed, has expired. If so it stays so. */
    boolean hasExpired(Cursor cursor) {
        return time(cursor.expiry()) != NEVER && hasExpired(cursor, clock.now());
    }

    boolean hasExpired(Cursor cursor, long now) {
        while (true) {
            long expiry = cursor.expiry();
            if (time(expiry) > now) {
                return false;
            }
            clock.commit(time(expiry), now);
            // One thread runs a replicated shard, so no renewal can be under way, and its log is spared the word.
            if (memory.isReplicated() || memory.compareAndSetLong(cursor.timedWords(), expiry, withTime(expiry, 0))) {
                return true;
            }
        }
    }

    /** Returns what the current node, which is timed, has left, or null if it never expires. */
    @Nullable
    Lifetime remaining(Cursor cursor, long now) {
        long expiry = cursor.expiry();
        if (time(expiry) == NEVER && !isOwn(expiry)) {
            return null;
        }
        long millis = millisUntil(time(expiry), now);
        return new Lifetime(millis, Math.max(millis, millisUntil(time(cursor.use()), now)), isOwn(expiry));
    }

    /** Renews the current node, which is timed, after a read. Returns false if the key has to be sought again. */
    boolean renew(Cursor cursor) {
        long afterAccess = root.get(Root.AFTER_ACCESS);
        long expiry = cursor.expiry();
        if (afterAccess == 0 || isOwn(expiry)) {
            return true;
        }
        long now = clock.now();
        long use = cursor.use();
        if (isSettled(expiry, use, afterAccess, now)) {
            return true;
        }
        return time(expiry) > now && setDeadline(cursor, expiry, Math.min(time(use), idleDeadlineFrom(now)));
    }

    /** Tells whether the current node, which is timed, has longer to live than one that was written at that time. */
    boolean outlastsPolicy(Cursor cursor, long now) {
        long expiry = cursor.expiry();
        return !isOwn(expiry) && (time(cursor.use()) > limitFrom(now) || time(expiry) > idleDeadlineFrom(now));
    }

    /** Cuts such a node's lifetime down to the map's. Returns false if the node has to be sought again. */
    boolean shorten(Cursor cursor) {
        long expiry = cursor.expiry();
        long use = cursor.use();
        long now = clock.now();
        long limit = Math.min(time(use), limitFrom(now));
        long deadline = Math.min(limit, idleDeadlineFrom(now));
        return memory.compareAndSetLong(cursor.timedWords() + USE, use, withTime(use, limit))
                && (time(expiry) <= deadline || setDeadline(cursor, expiry, deadline));
    }

    /** Freezes the current node, which is timed, and returns the first word for its copy. */
    long freeze(Cursor cursor) {
        return memory.getAndBitwiseOrLong(cursor.timedWords(), FROZEN) & ~FROZEN;
    }

    private boolean setDeadline(Cursor cursor, long expiry, long deadline) {
        if ((expiry & FROZEN) == 0) {
            return memory.compareAndSetLong(cursor.timedWords(), expiry, withTime(expiry, deadline));
        }
        try {
            partition.copyAsTimed(cursor, withTime(expiry & ~FROZEN, deadline), cursor.use());
            return false;
        } catch (OutOfGlobalMemoryException full) {
            // Reads work in a full heap. Only a mover that still has its copy to link could undo this.
            return memory.compareAndSetLong(cursor.timedWords(), expiry, withTime(expiry, deadline));
        }
    }

    private long limitFrom(long now) {
        long afterWrite = root.get(Root.AFTER_WRITE);
        return afterWrite == 0 ? NEVER : PartitionClock.after(now, afterWrite);
    }

    private long idleDeadlineFrom(long now) {
        long afterAccess = root.get(Root.AFTER_ACCESS);
        return afterAccess == 0 ? NEVER : PartitionClock.after(now, afterAccess + afterAccess / SLACK_DIVISOR);
    }

    private static long millisUntil(long time, long now) {
        return time == NEVER ? Lifetime.MOST_MILLIS : Math.max(0, time - now - 1);
    }
}
