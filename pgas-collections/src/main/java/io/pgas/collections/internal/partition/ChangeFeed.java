package io.pgas.collections.internal.partition;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.collections.internal.events.EventBlocks;
import io.pgas.collections.internal.events.EventLog;
import io.pgas.internal.memory.EventCounts;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.pool.Guard;
import io.pgas.internal.pool.Pool;

/**
 * Records a {@link Partition}'s changes in an {@link EventLog}, whose words are in the same root.
 *
 * <p><b>Correctness.</b> A writer finds the key's node, announces its event, tries the CAS that supersedes the node, and settles the event
 * by the outcome. If that CAS succeeds, the node was the key's throughout. So the key's previous change, which made the node, was announced
 * earlier, and its next is announced later: one key's events are in the order of its changes.
 *
 * <p>An insertion has no such node, and its CAS can succeed though the key has come and gone meanwhile. So a writer first inserts a
 * <i>placeholder</i>, a node that has expired already and causes no event, and then replaces that. A call that stores nothing
 * leaves it alone, or a caller that polls the key would starve the writer. One thread runs a replicated shard, which needs none.
 */
final class ChangeFeed {
    private static final int ROOT_OFFSET = 512;
    private static final long RETAINED_BYTES = 8 << 20;

    /** The 32 shards of a replicated map share those bytes. */
    private static final long REPLICATED_RETAINED_BYTES = RETAINED_BYTES / 32;

    /** The most that an allocation moves if it has to compact. */
    private static final long COMPACTION_BYTES = 8 << 20;

    /** In place of the number of an event for which there was no room. */
    private static final long UNRECORDED = -1;

    final EventLog log;
    private final Memory memory;

    ChangeFeed(Pool pool, EventCounts events) {
        this.log = new EventLog(pool, events, ROOT_OFFSET);
        this.memory = pool.memory();
    }

    /** Returns what traces and moves the blocks of a partition's feed. One without a feed has none. */
    static EventBlocks blocksOf(Pool pool) {
        return new EventBlocks(pool, ROOT_OFFSET);
    }

    static boolean isPlaceholder(Cursor cursor) {
        return cursor.isTimed() && (cursor.expiry() & TimedWords.PLACEHOLDER) != 0;
    }

    boolean needsPlaceholders() {
        return !memory.isReplicated();
    }

    /** Does what {@link Cursor#supersede} does. Only a put fails for lack of memory, since a removal must be able to make room. */
    boolean supersede(Cursor cursor, Cause cause, long fresh) {
        if (cause == Cause.COPIED || (fresh == 0 && isPlaceholder(cursor))) {
            return cursor.supersede(fresh);
        }
        long event = fresh != 0 ? announce(cursor.guard, Change.Type.PUT, fresh) : announceRemoval(cursor, cause);
        try {
            boolean happened = cursor.supersede(fresh);
            settle(event, happened);
            return happened;
        } catch (RuntimeException | Error failure) {
            abandon(event);
            throw failure;
        }
    }

    /** Does what {@link Cursor#insert} does. */
    boolean insert(Cursor cursor, long fresh, long hash, long colour) {
        if (needsPlaceholders()) {
            return cursor.insert(fresh, hash, colour);
        }
        long event = announce(cursor.guard, Change.Type.PUT, fresh);
        boolean happened = cursor.insert(fresh, hash, colour);
        settle(event, happened);
        return happened;
    }

    private long announceRemoval(Cursor cursor, Cause cause) {
        if (!memory.canChange(cursor.nodeBytes())) {
            return UNRECORDED;
        }
        if (!memory.canChange(COMPACTION_BYTES)) {
            // What that moved would make the operation too long, and the removal would be undone with it.
            cursor.guard.forgoCompaction();
        }
        try {
            Change.Type type = cause == Cause.EXPIRED
                    ? Change.Type.EXPIRED
                    : cause == Cause.EVICTED ? Change.Type.EVICTED : Change.Type.REMOVED;
            return announce(cursor.guard, type, cursor.node());
        } catch (OutOfGlobalMemoryException | OutOfMemoryError full) {
            return UNRECORDED;
        }
    }

    private void settle(long event, boolean happened) {
        if (event != UNRECORDED) {
            log.settle(event, happened);
        } else if (happened) {
            log.countUnrecorded();
        }
    }

    /** Readers would wait at the event for as long as this process lives. A replicated shard undoes the whole operation. */
    private void abandon(long event) {
        if (memory.isReplicated()) {
            return;
        }
        if (event == UNRECORDED) {
            log.countUnrecorded();
        } else {
            log.abandon(event);
        }
    }

    private long announce(Guard guard, Change.Type type, long node) {
        long header = memory.getLongPlain(node + Nodes.HEADER);
        int keyLength = Nodes.keyLength(memory, node, header);
        int valueLength = Nodes.valueLength(memory, node, header);
        byte[] event = Change.allocate(type, keyLength, valueLength);
        memory.read(node + Nodes.keyOffset(header), event, Change.KEY, keyLength);
        memory.read(node + Nodes.valueOffset(header, keyLength), event, Change.KEY + keyLength, valueLength);
        return log.announce(guard, event, memory.isReplicated() ? REPLICATED_RETAINED_BYTES : RETAINED_BYTES);
    }
}
