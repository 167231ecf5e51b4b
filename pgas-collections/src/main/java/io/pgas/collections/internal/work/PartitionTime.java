package io.pgas.collections.internal.work;

import io.pgas.internal.memory.Memory;

/**
 * A partition's time, in milliseconds: the host's clock plus a stored offset. It never runs backwards. A clock that reads less than
 * it did before has started anew, and the time then goes on from its latest reading, so no lease outlasts a reboot by more than
 * its length. A clock that jumps ahead ends leases early, which loses nothing.
 */
final class PartitionTime {
    static final int BITS = 42;

    /** Later than every deadline. */
    static final long NEVER = (1L << BITS) - 1;

    private final Memory memory;
    private final LeaseClock clock;
    private final long offsetAddress;
    private final long latestAddress;

    PartitionTime(Memory memory, long root, LeaseClock clock) {
        this.memory = memory;
        this.clock = clock;
        this.offsetAddress = root + WorkRoot.CLOCK_OFFSET;
        this.latestAddress = root + WorkRoot.LATEST_TIME;
    }

    long now() {
        while (true) {
            // The clock comes last, so that a caller who is stopped in between does not take it for one that went back.
            long latest = memory.getLongVolatile(latestAddress);
            long offset = memory.getLongVolatile(offsetAddress);
            long now = clock.millis() + offset;
            if (now < latest) {
                memory.compareAndSetLong(offsetAddress, offset, offset + latest - now);
            } else if (now == latest || memory.compareAndSetLong(latestAddress, latest, now)) {
                return now;
            }
        }
    }

    /** Takes over the time of the partition that this one continues. */
    void load(long offset, long latest) {
        memory.putLongVolatile(offsetAddress, offset);
        memory.putLongVolatile(latestAddress, latest);
    }

    /** Returns the first time at which a lease has certainly lasted its length: part of {@code now} has gone already. */
    static long deadline(long now, long leaseMillis) {
        return now + leaseMillis + 1;
    }
}
