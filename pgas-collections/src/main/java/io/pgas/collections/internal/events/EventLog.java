package io.pgas.collections.internal.events;

import static io.pgas.collections.internal.events.EventRing.ABORTED;
import static io.pgas.collections.internal.events.EventRing.COMMITTED;
import static io.pgas.collections.internal.events.EventRing.IN_DOUBT;
import static io.pgas.collections.internal.events.EventRing.PENDING;
import static io.pgas.collections.internal.events.EventRing.block;
import static io.pgas.collections.internal.events.EventRing.state;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.collections.internal.shard.WaitingProcesses;
import io.pgas.collections.internal.shard.Watch;
import io.pgas.internal.memory.Damage;
import io.pgas.internal.memory.EventCounts;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.pool.Guard;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.route.ReplyLimit;
import java.util.ArrayList;
import java.util.List;

/**
 * A lock-free log of numbered events that keeps only the newest. Readers keep their own positions, so no writer waits for one.
 *
 * <p><b>Correctness.</b> An event is appended by one compare-and-swap of the slot that the tail names, from a word of an earlier lap that
 * was read while the tail stood there. A slot never returns to an earlier lap, so each number is given once, and in order. Whoever finds
 * the tail's slot taken advances the tail. An event is dropped by clearing its slot's address, oldest first, and whoever finds the head's
 * slot cleared advances the head. Blocks never change, and one is safe to read if its slot still names it after the hazard is set. The
 * newest event is never dropped, since the next one takes the running cost from it.
 *
 * <p>A writer that must tie an event to a change elsewhere {@linkplain #announce announces} it, makes the change, and {@linkplain #settle
 * settles} it. Readers do not pass a pending event, unless its writer is dead: then they count it as missed. Writers ignore it. A new
 * reader starts at the oldest such event, since its change may yet be made.
 */
public final class EventLog {
    public static final int ROOT_BYTES = EventRing.ROOT_BYTES;
    public static final long MOST_RETAINED_BYTES = 1 << 30;

    private static final int MOST_BATCH_EVENTS = 1024;
    private static final int BATCH_BYTES = 32 << 10;

    private final Pool pool;
    private final Memory memory;
    private final EventRing ring;
    private final WaitingProcesses readers;

    /** Touches no memory. The log's words are {@code offset} bytes into the pool's root. */
    public EventLog(Pool pool, EventCounts events, int offset) {
        this.pool = pool;
        this.memory = pool.memory();
        this.ring = new EventRing(memory, pool.root() + offset);
        this.readers = new WaitingProcesses(memory, events, ring.waiting());
    }

    /**
     * Appends an event.
     *
     * @param retainedBytes how much the log keeps, if this is its first event
     * @throws OutOfGlobalMemoryException with nothing appended
     */
    public void append(Guard guard, byte[] event, long retainedBytes) {
        var _ = link(guard, event, retainedBytes, COMMITTED);
        readers.signalAll();
    }

    /** Does the same for an event that is pending, and returns its number. The caller must go on to {@link #settle} or {@link #abandon} it. */
    public long announce(Guard guard, byte[] event, long retainedBytes) {
        if (!memory.isReplicated() && ring.read(ring.mayHavePending()) == 0) {
            memory.putLongVolatile(ring.mayHavePending(), 1);
        }
        return link(guard, event, retainedBytes, PENDING);
    }

    /** Lets readers have a pending event, or step over it. */
    public void settle(long number, boolean happened) {
        if (leavePending(number, happened ? COMMITTED : ABORTED) || !happened) {
            readers.signalAll();
        } else {
            // It was dropped, and readers may have heard of that before the change was made.
            countUnrecorded();
        }
    }

    /** Has readers count an announced event as missed, when its writer has failed and cannot tell whether it happened. */
    public void abandon(long number) {
        if (leavePending(number, IN_DOUBT)) {
            readers.signalAll();
        } else {
            countUnrecorded();
        }
    }

    /** Tells readers that they have missed an event for which there was no room. */
    public void countUnrecorded() {
        memory.getAndAddLong(ring.unrecorded(), 1);
        readers.signalAll();
    }

    /** Returns where a reader starts that is to get all later events, and those that are not yet settled. */
    public Position end() {
        try (Guard guard = pool.enter()) {
            long tail = ring.next();
            long number = ring.read(ring.mayHavePending()) == 0
                    ? tail
                    : Math.clamp(ring.read(ring.head()), Math.max(0, tail - ring.slots()), tail);
            while (number < tail
                    && (state(ring.word(number)) != PENDING || state(protectSettled(guard, number)) != PENDING)) {
                number++;
            }
            return new Position(number, ring.read(ring.unrecorded()));
        }
    }

    /** Returns how many events are retained. */
    public long size() {
        try (Guard _ = pool.enter()) {
            long tail = ring.next();
            return Math.max(0, tail - ring.read(ring.head()));
        }
    }

    /** Returns the next events. */
    public Batch read(Position from) {
        try (Guard guard = pool.enter()) {
            long unrecorded = ring.read(ring.unrecorded());
            long head = ring.read(ring.head());
            long tail = ring.next();
            if (from.number() < 0 || from.number() > tail || from.unrecorded() > unrecorded) {
                // The position is from before the shard lost its data, so nobody knows how much was missed.
                return new Batch(1, List.of(), 0, new Position(head, unrecorded), Batch.NO_WAIT);
            }
            long number = Math.max(head, from.number());
            long missed = number - from.number();
            long last = Math.min(tail, number + MOST_BATCH_EVENTS);
            List<byte[]> events = new ArrayList<>();
            boolean isPending = false;
            for (long bytes = 0; number < last; number++) {
                long word = protectSettled(guard, number);
                boolean isMissed = word == 0 || state(word) == IN_DOUBT;
                bytes += isMissed ? 0 : Integer.BYTES + ring.length(block(word));
                isPending = state(word) == PENDING;
                if (isPending || (!events.isEmpty() && (isMissed || bytes > BATCH_BYTES))) {
                    break;
                } else if (isMissed) {
                    missed++;
                } else if (state(word) == COMMITTED) {
                    events.add(bytesOf(block(word)));
                }
            }
            // An event without a number is reported after all that may have come before it.
            long told = number == tail ? unrecorded : from.unrecorded();
            long awaited = number == tail || isPending ? number + unrecorded : Batch.NO_WAIT;
            return new Batch(missed, events, told - from.unrecorded(), new Position(number, told), awaited);
        }
    }

    /** Watches for something to {@link #read}, given what the last read has {@linkplain Batch#awaited said}. */
    public Watch watch(long awaited) {
        return new Watch(pool, readers, () -> isReadable(awaited) ? 0 : Long.MAX_VALUE, true);
    }

    /** A further unrecorded event makes this look at an event that the reader has passed, which is readable. */
    private boolean isReadable(long awaited) {
        try (Guard guard = pool.enter()) {
            long number = awaited - ring.read(ring.unrecorded());
            long tail = ring.next();
            return number != tail && (number < 0 || number > tail || state(protectSettled(guard, number)) != PENDING);
        }
    }

    private long protectSettled(Guard guard, long number) {
        long word = ring.protect(guard, number);
        if (state(word) == PENDING && !memory.isAlive(memory.getLongPlain(block(word) + EventRing.WRITER))) {
            var _ = leavePending(number, IN_DOUBT);
            return ring.protect(guard, number);
        }
        return word;
    }

    /** Tells whether the event was still pending. Repeats only if its block has been moved. */
    private boolean leavePending(long number, long state) {
        for (long word = ring.word(number);
                ring.isOf(word, number) && state(word) == PENDING;
                word = ring.word(number)) {
            if (ring.swap(number, word, ring.wordOf(number, state, block(word)))) {
                return true;
            }
        }
        return false;
    }

    private byte[] bytesOf(long block) {
        int length = ring.length(block);
        ReplyLimit.check(length);
        byte[] bytes = new byte[length];
        memory.read(block + EventRing.BYTES, bytes, 0, length);
        return bytes;
    }

    private long link(Guard guard, byte[] event, long retainedBytes, long state) {
        if (ring.read(ring.retention()) == 0) {
            memory.compareAndSetLong(ring.retention(), 0, Math.clamp(retainedBytes, 1, MOST_RETAINED_BYTES));
        }
        while (true) {
            try {
                return linkOnce(guard, event, state);
            } catch (OutOfGlobalMemoryException full) {
                if (!makeRoom(guard, event.length)) {
                    throw full;
                }
            }
        }
    }

    private long linkOnce(Guard guard, byte[] event, long state) {
        long block = guard.allocate(EventRing.BYTES + event.length);
        memory.putLongPlain(block + EventRing.WRITER, state == PENDING ? memory.mapperId() : 0);
        memory.putLongPlain(block + EventRing.LENGTH, event.length);
        memory.write(block + EventRing.BYTES, event, 0, event.length);
        while (true) {
            long number = ring.next();
            try {
                ring.ensurePage(guard, number);
            } catch (OutOfGlobalMemoryException full) {
                guard.free(block);
                throw full;
            }
            long previous = number == 0 ? 0 : ring.protect(guard, number - 1);
            long start = previous == 0 ? 0 : ring.end(block(previous));
            long word = ring.word(number);
            if (ring.read(ring.tail()) != number || ring.isOf(word, number)) {
                continue;
            }
            Damage.require(previous != 0 || number == 0, "a log has lost its last event");
            if (block(word) != 0) {
                // Writers that are stopped or dead have not yet dropped what they should.
                Damage.require(ring.isOf(word, number - ring.slots()), "a log's slot is of no lap");
                dropBefore(guard, number - ring.slots() + 1, Long.MAX_VALUE);
                Damage.require(ring.word(number) != word, "a log's head has passed an event that it retains");
                continue;
            }
            memory.putLongPlain(block + EventRing.START, start);
            if (ring.swap(number, word, ring.wordOf(number, state, block))) {
                try {
                    memory.compareAndSetLong(ring.tail(), number, number + 1);
                    dropBefore(guard, number, start + EventRing.OVERHEAD + event.length - ring.read(ring.retention()));
                } catch (RuntimeException | Error failure) {
                    // The caller never learns the number. A replicated shard undoes the whole operation.
                    if (state == PENDING && !memory.isReplicated()) {
                        settle(number, false);
                    }
                    throw failure;
                }
                return number;
            }
        }
    }

    /** Drops the older half, unless all that could be dropped is less than an event of that length. Tells whether it did. */
    private boolean makeRoom(Guard guard, int length) {
        long newest = ring.next() - 1;
        long head = ring.read(ring.head());
        long word = head < newest ? ring.protect(guard, newest) : 0;
        long end = word == 0 ? 0 : ring.start(block(word));
        word = word == 0 ? 0 : ring.protect(guard, head);
        if (word != 0 && end - ring.start(block(word)) < length) {
            return false;
        }
        dropBefore(guard, Math.min(newest, head + (newest - head) / 2 + 1), Long.MAX_VALUE);
        guard.protect(EventRing.HAZARD, 0);
        return head < newest;
    }

    /** Drops the events that come before a number and start before a cost. */
    private void dropBefore(Guard guard, long number, long cost) {
        for (long head = ring.read(ring.head()); head < number; head = ring.read(ring.head())) {
            Damage.require(number - head <= ring.slots() + 1, "a log's head is out of range");
            long word = ring.protect(guard, head);
            if (word != 0) {
                if (ring.start(block(word)) >= cost) {
                    return;
                }
                if (!ring.swap(head, word, ring.wordOf(head, COMMITTED, 0))) {
                    continue;
                }
                guard.retire(block(word));
            }
            memory.compareAndSetLong(ring.head(), head, head + 1);
        }
    }
}
