package io.pgas.collections.internal.lock;

import static io.pgas.collections.internal.lock.LockRoot.NOBODY;

import io.pgas.collections.internal.shard.Watch;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.pool.Guard;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.pool.ReachedBlocks;
import io.pgas.internal.pool.Tracer;
import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;

/**
 * The algorithm of a lock, on the words of {@link LockRoot}.
 *
 * <p><b>Correctness.</b> A grant, a renewal and a release are each one compare-and-set of the state, so they are whole or absent
 * whoever dies. A grant replaces a state that is free, or whose stamp is a lease old. Each reads the state and then the clock, so a
 * stamp is never later than a reading that it is compared with, and never earlier than the start of the call that wrote it. A holder
 * times a shorter {@link Lease} from that start. So it has stopped relying on the lock before anybody else is granted it.
 *
 * <p>A stamp counts only on the clock that gave it. After a failover or a reboot, the first caller stamps the state anew and only
 * then enters its clock's id. That lengthens the lease and never shortens it. The date plays no part.
 *
 * <p>The winner of a grant draws its token afterwards, and keeps it only if it is then still the holder. So a later holder draws
 * later, and gets a greater one. A token is also at least the date in nanoseconds, which no succession of grants can outrun, so that
 * tokens rise across a restore or a destroy too.
 *
 * <p>A free lock is kept for the first in the {@link WaitingLine}. That process may have died, so those behind it may take the lock
 * after a delay that grows with their distance from the front.
 */
public final class LeasedLock implements Tracer {
    /** How long a free lock is kept for the first waiter, and how much longer for each further one. */
    public static final long FIRST_TURN_MILLIS = 500;

    private static final long FURTHER_TURN_MILLIS = 50;

    private final Pool pool;
    private final Memory memory;
    private final long root;
    private final LockClock clock;
    private final WaitingLine line;
    private final long leaseMillis;

    LeasedLock(Pool pool, Heap heap, long leaseMillis) {
        this.pool = pool;
        this.memory = pool.memory();
        this.root = pool.root();
        this.clock = LockClock.of(heap);
        this.line = new WaitingLine(memory, heap.events(), root);
        this.leaseMillis = leaseMillis;
    }

    /** Grants the lock if it is the caller's turn. Otherwise a caller that waits gets a place in the line. */
    Bid acquire(Bid bid) {
        try (Guard _ = pool.enter()) {
            adoptClock();
            while (true) {
                long ahead = line.ahead(bid.ticket());
                long state = state();
                if (LockRoot.holder(state) == LockRoot.SEALED) {
                    return bid.sealed();
                }
                long now = clock.millis().getAsLong();
                if (millisUntilTurn(state, now, ahead) > 0) {
                    return bid.waits() ? bid.inLine(line.join(bid.ticket())) : bid;
                }
                if (replace(state, bid.claim(), now)) {
                    line.served(bid.ticket(), ahead);
                    long token = raiseToken(clock.dateNanos().getAsLong());
                    if (LockRoot.holder(state()) == bid.claim()) {
                        return bid.granted(token);
                    }
                }
            }
        }
    }

    /** Starts the lease again, and tells whether the claim still holds the lock. */
    boolean renew(Bid bid) {
        try (Guard _ = pool.enter()) {
            return memory.getLongVolatile(root + LockRoot.REVOKED) != bid.claim() && passOn(bid.claim(), bid.claim());
        }
    }

    /** Gives up the lock or the place in the line, whichever the bid has, and tells whether it had the lock. Harmless if repeated. */
    boolean leave(Bid bid) {
        try (Guard _ = pool.enter()) {
            if (bid.isInLine()) {
                line.leave(bid.ticket());
            }
            boolean released = passOn(bid.claim(), NOBODY);
            if (LockRoot.holder(state()) == NOBODY) {
                line.wakeFirst();
            }
            return released;
        }
    }

    /** Tells whether the claim still held the lock. If so nobody gets it again, however long its destroyer takes. */
    boolean seal(Bid bid) {
        try (Guard _ = pool.enter()) {
            return passOn(bid.claim(), LockRoot.SEALED);
        }
    }

    /** Refuses the present holder's renewals, so that it gives the lock up. */
    void revoke() {
        try (Guard _ = pool.enter()) {
            memory.putLongVolatile(root + LockRoot.REVOKED, LockRoot.holder(state()));
        }
    }

    /** Tells whether the lock has a holder whose lease is not known to have ended. */
    boolean isHeld() {
        try (Guard _ = pool.enter()) {
            boolean isComparable = hasOwnClock();
            long state = state();
            return LockRoot.holder(state) != NOBODY
                    && (!isComparable || LockRoot.age(state, clock.millis().getAsLong()) <= leaseMillis);
        }
    }

    /** Returns the last token, after making it at least {@code floor}. */
    long lastToken(long floor) {
        try (Guard _ = pool.enter()) {
            return floor > 0 ? raiseToken(floor) : memory.getLongVolatile(root + LockRoot.TOKEN);
        }
    }

    /** Watches for the moment at which the waiter with a ticket has to try again. */
    Watch watchForTurn(long ticket) {
        return new Watch(pool, line.signals(ticket), () -> nanosUntilTurn(ticket), true);
    }

    /** A lock has no blocks. */
    @Override
    public void trace(Guard guard, LongConsumer reached) {}

    /** Every value is valid. */
    @Override
    public void check(Guard guard, ReachedBlocks reached) {}

    private long nanosUntilTurn(long ticket) {
        try (Guard _ = pool.enter()) {
            if (!hasOwnClock() || !line.isEntered(ticket)) {
                return 0;
            }
            long ahead = line.ahead(ticket);
            long state = state();
            return TimeUnit.MILLISECONDS.toNanos(
                    millisUntilTurn(state, clock.millis().getAsLong(), ahead));
        }
    }

    private long millisUntilTurn(long state, long now, long ahead) {
        // One more, since part of the stamp's millisecond had gone already.
        long freeAfter = LockRoot.holder(state) == NOBODY ? 0 : leaseMillis + 1;
        long keptFor = ahead == 0 ? 0 : FIRST_TURN_MILLIS + (Long.bitCount(ahead) - 1) * FURTHER_TURN_MILLIS;
        return Math.max(0, freeAfter + keptFor - LockRoot.age(state, now));
    }

    private boolean passOn(long holder, long successor) {
        adoptClock();
        for (long state = state(); LockRoot.holder(state) == holder; state = state()) {
            if (replace(state, successor, clock.millis().getAsLong())) {
                return true;
            }
        }
        return false;
    }

    private void adoptClock() {
        long known = memory.getLongVolatile(root + LockRoot.CLOCK_ID);
        if (known != clock.id()) {
            // Should this caller die midway and the heap return to the other clock, that must not trust the new stamp.
            memory.compareAndSetLong(root + LockRoot.CLOCK_ID, known, 0);
            long state;
            do {
                state = state();
            } while (!replace(state, LockRoot.holder(state), clock.millis().getAsLong()));
            memory.putLongVolatile(root + LockRoot.CLOCK_ID, clock.id());
        }
    }

    private boolean hasOwnClock() {
        return memory.getLongVolatile(root + LockRoot.CLOCK_ID) == clock.id();
    }

    private long raiseToken(long floor) {
        while (true) {
            long last = memory.getLongVolatile(root + LockRoot.TOKEN);
            long next = Math.max(last + 1, floor);
            if (memory.compareAndSetLong(root + LockRoot.TOKEN, last, next)) {
                return next;
            }
        }
    }

    private long state() {
        return memory.getLongVolatile(root + LockRoot.STATE);
    }

    private boolean replace(long state, long holder, long now) {
        return memory.compareAndSetLong(root + LockRoot.STATE, state, LockRoot.state(holder, now));
    }
}
