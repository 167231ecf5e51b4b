package io.pgas.collections.internal.partition;

import static io.pgas.collections.internal.partition.PartitionClock.BITS;
import static io.pgas.collections.internal.partition.PartitionClock.NEVER;

import io.pgas.internal.memory.Memory;
import io.pgas.internal.pool.Pool;

/**
 * A lower bound of a partition's deadlines. Until that time its count is right, and the {@link Reaper} has nothing to do.
 *
 * <pre>
 * bound        0:21               | NEVER less the time:43
 * next bound   a pass's ticket:21 | NEVER less the time:43
 * </pre>
 *
 * <p><b>Correctness.</b> A writer lowers the next bound and then the bound, after it has linked its node. A pass resets the next bound
 * under a new ticket, and lowers it for each entry that it leaves. An entry is linked before that reset, and the pass meets it; or
 * afterwards, and its writer lowers the next bound. At its end the pass copies the next bound to the bound, and then reads it again
 * for the writers that came in between. A pass whose ticket has been superseded copies nothing. A death between two of these steps can
 * leave the bound too high, so the sweep that follows {@linkplain #forget forgets} it. No entry's presence depends on the bound.
 */
final class EarliestDeadline {
    static final long TICKETS = (1L << (Long.SIZE - BITS)) - 1;

    private final Pool pool;
    private final Memory memory;
    private final long boundAddress;
    private final long nextAddress;

    EarliestDeadline(Pool pool, Root root) {
        this.pool = pool;
        this.memory = root.memory;
        this.boundAddress = root.address(Root.EARLIEST);
        this.nextAddress = root.address(Root.NEXT_EARLIEST);
    }

    long get() {
        return time(memory.getLongVolatile(boundAddress));
    }

    /** Takes the deadline of a node that has been linked. */
    void announce(long deadline) {
        lowerNext(deadline);
        if (lower(boundAddress, deadline)) {
            pool.requestUpkeep();
        }
    }

    /** Calls for a pass at once. */
    void forget() {
        announce(0);
        // The bound may have been lowered by a caller that died before it could ask.
        pool.requestUpkeep();
    }

    /** Returns the new pass's ticket, which is not zero. */
    long beginPass() {
        while (true) {
            long next = memory.getLongVolatile(nextAddress);
            long ticket = (next >>> BITS) % TICKETS + 1;
            if (memory.compareAndSetLong(nextAddress, next, ticket << BITS)) {
                return ticket;
            }
        }
    }

    void lowerNext(long deadline) {
        lower(nextAddress, deadline);
    }

    void endPass(long ticket) {
        long bound = memory.getLongVolatile(boundAddress);
        long next = memory.getLongVolatile(nextAddress);
        if (next >>> BITS == ticket && memory.compareAndSetLong(boundAddress, bound, next & NEVER)) {
            next = memory.getLongVolatile(nextAddress);
            if (lower(boundAddress, next >>> BITS == ticket ? time(next) : 0)) {
                pool.requestUpkeep();
            }
        }
    }

    private boolean lower(long address, long deadline) {
        while (true) {
            long word = memory.getLongVolatile(address);
            if (time(word) <= deadline) {
                return false;
            }
            if (memory.compareAndSetLong(address, word, (word & ~NEVER) | (NEVER - deadline))) {
                return true;
            }
        }
    }

    private static long time(long word) {
        return NEVER - (word & NEVER);
    }
}
