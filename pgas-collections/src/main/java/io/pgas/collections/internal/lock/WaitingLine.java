package io.pgas.collections.internal.lock;

import io.pgas.collections.internal.shard.WaitingProcesses;
import io.pgas.internal.memory.EventCounts;
import io.pgas.internal.memory.Memory;

/**
 * The order in which processes get a lock: a ring of 64 places, each a bit of one word. Callers hold a guard of the pool.
 *
 * <p>A newcomer takes the place behind the last that is taken. Each grant moves the front past the place that it went to, so a
 * waiter is first after at most 63 grants. In a full ring newcomers share places, and whoever is not served takes its place again.
 *
 * <p>The line decides only who may try for the lock, so a race or a death between two of its steps costs at most a turn or a delay.
 */
record WaitingLine(Memory memory, EventCounts events, long root) {
    static final int SIZE = Long.SIZE;

    /** The place of a caller that is not in the line. */
    static final int NO_PLACE = -1;

    /** Returns the bits of the taken places that come before this one. */
    long ahead(int place) {
        long taken = taken();
        if (place == NO_PLACE || taken == 0) {
            return taken;
        }
        int front = front();
        return taken & Long.rotateLeft((1L << Math.floorMod(place - front, SIZE)) - 1, front);
    }

    boolean isTaken(int place) {
        return (taken() & 1L << place) != 0;
    }

    /** Takes the place that a waiter had, or else a new one, and returns it. {@code random} picks one to share. */
    int join(int place, long random) {
        if (place != NO_PLACE) {
            memory.getAndBitwiseOrLong(root + LockRoot.PLACES, 1L << place);
            return place;
        }
        while (true) {
            long taken = taken();
            int front = front();
            long fromFront = Long.rotateRight(taken, front);
            // If the very last place is taken, the latest gap has to do.
            int offset = fromFront >= 0
                    ? SIZE - Long.numberOfLeadingZeros(fromFront)
                    : SIZE - 1 - Long.numberOfLeadingZeros(~fromFront);
            int chosen = Math.floorMod(taken == -1 ? random : front + offset, SIZE);
            if (memory.compareAndSetLong(root + LockRoot.PLACES, taken, taken | 1L << chosen)) {
                return chosen;
            }
        }
    }

    /** Notes a grant to the caller at a place, who has passed over the silent waiters in {@code passed}. */
    void served(int place, long passed) {
        if (place != NO_PLACE) {
            memory.putLongVolatile(root + LockRoot.FRONT, (place + 1) % SIZE);
        }
        vacate(place == NO_PLACE ? passed : passed | 1L << place);
    }

    /** Frees places, and wakes whoever still waits at them to take them again. */
    void vacate(long places) {
        if (places != 0) {
            memory.getAndBitwiseAndLong(root + LockRoot.PLACES, ~places);
            for (long rest = places; rest != 0; rest &= rest - 1) {
                signals(Long.numberOfTrailingZeros(rest)).signal();
            }
        }
    }

    void wakeFirst() {
        long taken = taken();
        if (taken != 0) {
            int front = front();
            signals((front + Long.numberOfTrailingZeros(Long.rotateRight(taken, front))) % SIZE)
                    .signal();
        }
    }

    WaitingProcesses signals(int place) {
        return new WaitingProcesses(memory, events, root + LockRoot.SIGNALS + (long) place * Long.BYTES);
    }

    private long taken() {
        return memory.getLongVolatile(root + LockRoot.PLACES);
    }

    private int front() {
        return Math.floorMod(memory.getLongVolatile(root + LockRoot.FRONT), SIZE);
    }
}
