package io.pgas.collections.internal.partition;

import static io.pgas.collections.internal.partition.PartitionClock.NEVER;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.pool.Guard;

/**
 * Frees a {@link Partition}'s expired entries, and brings the others under a {@link Policy} that has changed. It does so in a
 * <i>pass</i> over the list, a bounded step at a time, once the {@link EarliestDeadline} has come. A pass holds nothing between steps,
 * any number may run at once, and each change that it makes is one that any operation could.
 */
public final class Reaper {
    /**
     * What a step has done.
     *
     * @param next where to go on, or 0 if the pass has ended or none was due
     * @param visits how much work it was, counted in entries
     * @param wastedVisits how much of that it could have spared by coming when more had expired
     */
    public record Step(long next, int visits, int wastedVisits) {}

    public static final int STEP_VISITS = 2048;

    private static final int STEP_BUCKETS = 4 * STEP_VISITS;

    /** Freeing an entry pays for this many visits, and for one more for each unit of its weight. */
    private static final int VISITS_PER_FREED_ENTRY = 8;

    /** An eviction reads a sample of about so many entries. */
    private static final int VISITS_PER_EVICTION = 8;

    /** Copying this much counts as a visit. */
    private static final int BYTES_PER_VISIT = 64;

    private static final long SECOND = 1000;

    /** How long before a deadline the time is recorded each second, for readers on other hosts. */
    private static final long NEAR = PartitionClock.FOREIGN_MARGIN + SECOND;

    /** How often the clock is compared with the date otherwise, and how old its record may then be. */
    private static final long DATE_CHECK_MILLIS = 5 * SECOND;

    private static final long IDLE_RECORD_SLACK = 60 * SECOND;

    private final Partition partition;
    private final Memory memory;
    private final EarliestDeadline earliest;
    private final Expiry expiry;
    private final Eviction eviction;

    private int visits;
    private long paidVisits;
    private boolean isHeapFull;

    /** One thread uses it. */
    public Reaper(Partition partition) {
        this.partition = partition;
        this.memory = partition.root.memory;
        this.earliest = partition.earliest;
        this.expiry = partition.expiry;
        this.eviction = partition.eviction;
    }

    /** Records the time, and returns how many milliseconds may pass before it is called again, or {@link Long#MAX_VALUE}. */
    public long recordTime() {
        try (Guard _ = partition.pool().enter()) {
            long deadline = earliest.get();
            if (deadline == NEVER) {
                return Long.MAX_VALUE;
            }
            long untilNear = deadline - NEAR - partition.clock.now();
            partition.clock.record(untilNear <= 0 ? SECOND / 2 : IDLE_RECORD_SLACK);
            return Math.clamp(untilNear, SECOND, DATE_CHECK_MILLIS);
        }
    }

    /** Evicts some entries if the partition is over its share, and tells whether there are more to evict. */
    public boolean trim() {
        try (Guard guard = partition.pool().enter()) {
            Cursor cursor = Cursor.of(guard, partition);
            for (int evictions = 0; evictions < STEP_VISITS / VISITS_PER_EVICTION; evictions++) {
                // No key has this hash.
                if (eviction.hasRoomFor(0) || eviction.evictOne(cursor, 1) < 0) {
                    return false;
                }
                if (!memory.hasRoomToGoOn()) {
                    break;
                }
            }
            return true;
        }
    }

    /** Goes on with a pass from an earlier step's {@code next}; or, given 0, begins one if an entry may have expired. */
    public Step step(long from) {
        try (Guard guard = partition.pool().enter()) {
            if (from == 0 && (earliest.get() == NEVER || earliest.get() > partition.clock.now())) {
                return new Step(0, 0, 0);
            }
            long ticket = from == 0 ? earliest.beginPass() : from & EarliestDeadline.TICKETS;
            visits = 0;
            paidVisits = 0;
            isHeapFull = false;
            long end = walk(Cursor.of(guard, partition), Nodes.hash(from));
            if (end == 0) {
                earliest.endPass(ticket);
            }
            return new Step(end == 0 ? 0 : end | ticket, visits, (int) Math.max(0, visits - paidVisits));
        }
    }

    /** Returns the hash at which it stopped, or 0 at the end. */
    private long walk(Cursor cursor, long from) {
        long now = partition.clock.now();
        boolean hasPolicy = partition.root.hasPolicy();
        long reached = from;
        int buckets = 0;
        cursor.startAt(reached);
        while (true) {
            switch (cursor.step(-1)) {
                case NODE -> {
                    long hash = cursor.hash();
                    if (Long.compareUnsigned(hash, reached) > 0) {
                        if (visits >= STEP_VISITS || (visits > 0 && !memory.hasRoomToGoOn())) {
                            return hash;
                        }
                        reached = hash;
                    }
                    if (hash != reached || visit(cursor, now, hasPolicy)) {
                        cursor.passNode();
                    } else {
                        cursor.startAt(reached);
                    }
                }
                case BUCKET -> {
                    if (++buckets >= STEP_BUCKETS && Long.compareUnsigned(cursor.position(), reached) > 0) {
                        return cursor.position();
                    }
                }
                case LOST -> cursor.startAt(reached);
                case LIMIT -> {
                    return 0;
                }
            }
        }
    }

    /** Returns false if the cursor has lost its place. */
    private boolean visit(Cursor cursor, long now, boolean hasPolicy) {
        visits++;
        if (!cursor.isTimed()) {
            return !hasPolicy || adopt(cursor);
        }
        if (expiry.hasExpired(cursor, now)) {
            paidVisits += VISITS_PER_FREED_ENTRY + cursor.weight();
            partition.discardCurrent(cursor, Cause.EXPIRED);
            return false;
        }
        if (expiry.outlastsPolicy(cursor, now)) {
            paidVisits += VISITS_PER_FREED_ENTRY;
            if (!expiry.shorten(cursor)) {
                return false;
            }
        }
        earliest.lowerNext(TimedWords.time(cursor.expiry()));
        return true;
    }

    /** Treats an entry that was written before the map had a policy as if it were written now. */
    private boolean adopt(Cursor cursor) {
        long weight = Eviction.weight(cursor.nodeBytes() + Nodes.TIMED_BYTES);
        int work = cursor.nodeBytes() / BYTES_PER_VISIT;
        isHeapFull |= !memory.canChange(cursor.nodeBytes());
        if (!eviction.hasRoomFor(weight) || (isHeapFull && partition.root.get(Root.SHARE) != 0)) {
            paidVisits += VISITS_PER_FREED_ENTRY;
            eviction.evictCurrent(cursor);
            return false;
        }
        if (isHeapFull) {
            earliest.lowerNext(0);
            return true;
        }
        try {
            long first = expiry.newExpiry(cursor, null);
            partition.copyAsTimed(cursor, first, eviction.newUse(cursor, false) | cursor.limit);
            visits += work;
            paidVisits += VISITS_PER_FREED_ENTRY + work;
        } catch (OutOfGlobalMemoryException full) {
            isHeapFull = true;
        }
        return false;
    }
}
