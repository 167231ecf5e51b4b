package io.pgas.collections.internal.lock;

import io.pgas.collections.internal.shard.WaitingProcesses;
import io.pgas.internal.memory.EventCounts;
import io.pgas.internal.memory.Memory;

/**
 * The order in which processes get a lock: a ring of 64 places, each a bit of one word. A waiter keeps a <i>ticket</i>, which is the
 * number of its arrival and then 6 bits for its place. Callers hold a guard of the pool.
 *
 * <p>A newcomer takes the place behind the last that is taken. Each grant moves the front past the place that it went to, so a place
 * is first after at most 63 grants. In a full ring newcomers share places. A place's turn goes to the oldest ticket that has been
 * entered there, and the others are then woken to enter theirs again. So nobody starves, however many wait.
 *
 * <p>The line decides only who may try for the lock, so a race or a death between two of its steps costs at most a turn or a delay.
 */
record WaitingLine(Memory memory, EventCounts events, long root) {
    static final int SIZE = Long.SIZE;

    /** The ticket of a caller that is not in the line. */
    static final long NO_TICKET = 0;

    private static final long MOST_ARRIVALS = 1L << 56;

    /** Returns a bit for each place whose waiter comes before this one. */
    long ahead(long ticket) {
        long taken = taken();
        if (ticket == NO_TICKET || taken == 0) {
            return taken;
        }
        int front = front();
        int place = placeOf(ticket);
        long places = Long.rotateLeft((1L << Math.floorMod(place - front, SIZE)) - 1, front);
        return taken & (isOlder(oldest(place), ticket) ? places | 1L << place : places);
    }

    /** Tells whether a ticket's place is taken, by it or by an older one. If not, its waiter has to {@link #join} again. */
    boolean isEntered(long ticket) {
        int place = placeOf(ticket);
        long oldest = oldest(place);
        return (taken() & 1L << place) != 0 && (oldest == ticket || isOlder(oldest, ticket));
    }

    /** Enters the ticket that a waiter has, or else a new one, and returns it. */
    long join(long ticket) {
        long own = ticket != NO_TICKET ? ticket : newTicket();
        int place = placeOf(own);
        long oldest;
        do {
            oldest = oldest(place);
        } while (!isOlder(oldest, own) && !memory.compareAndSetLong(oldestAddress(place), oldest, own));
        memory.getAndBitwiseOrLong(root + LockRoot.PLACES, 1L << place);
        return own;
    }

    /** Notes a grant to a caller who has passed over the silent waiters at the places in {@code passed}. */
    void served(long ticket, long passed) {
        if (ticket != NO_TICKET) {
            memory.putLongVolatile(root + LockRoot.FRONT, placeOf(ticket) + 1);
        }
        vacate(ticket == NO_TICKET ? passed : passed | 1L << placeOf(ticket));
    }

    void leave(long ticket) {
        if (!isOlder(oldest(placeOf(ticket)), ticket)) {
            vacate(1L << placeOf(ticket));
        }
    }

    void wakeFirst() {
        long taken = taken();
        if (taken != 0) {
            int front = front();
            signals(front + Long.numberOfTrailingZeros(Long.rotateRight(taken, front)))
                    .signalAll();
        }
    }

    /** Returns the word through which the waiters at a ticket's place are woken. */
    WaitingProcesses signals(long ticket) {
        return new WaitingProcesses(memory, events, root + LockRoot.SIGNALS + (long) placeOf(ticket) * Long.BYTES);
    }

    private long newTicket() {
        long arrival = 1 + Math.floorMod(memory.getAndAddLong(root + LockRoot.ARRIVALS, 1), MOST_ARRIVALS);
        while (true) {
            long taken = taken();
            int front = front();
            long fromFront = Long.rotateRight(taken, front);
            // If the very last place is taken, the latest gap has to do.
            int offset = fromFront >= 0
                    ? SIZE - Long.numberOfLeadingZeros(fromFront)
                    : SIZE - 1 - Long.numberOfLeadingZeros(~fromFront);
            int place = placeOf(taken == -1 ? arrival : front + offset);
            if (memory.compareAndSetLong(root + LockRoot.PLACES, taken, taken | 1L << place)) {
                return arrival * SIZE + place;
            }
        }
    }

    /** Frees places, and wakes whoever still waits at them. */
    private void vacate(long places) {
        for (long rest = places; rest != 0; rest &= rest - 1) {
            int place = Long.numberOfTrailingZeros(rest);
            memory.putLongVolatile(oldestAddress(place), NO_TICKET);
            memory.getAndBitwiseAndLong(root + LockRoot.PLACES, ~(1L << place));
            signals(place).signalAll();
        }
    }

    private long taken() {
        return memory.getLongVolatile(root + LockRoot.PLACES);
    }

    private int front() {
        return placeOf(memory.getLongVolatile(root + LockRoot.FRONT));
    }

    private long oldest(int place) {
        return memory.getLongVolatile(oldestAddress(place));
    }

    private long oldestAddress(int place) {
        return root + LockRoot.OLDEST + (long) place * Long.BYTES;
    }

    private static boolean isOlder(long entered, long ticket) {
        return entered != NO_TICKET && entered < ticket;
    }

    private static int placeOf(long ticket) {
        return Math.floorMod(ticket, SIZE);
    }
}
