package io.pgas.collections.internal.partition;

import io.pgas.internal.heap.Clocks;
import io.pgas.internal.memory.Memory;

/**
 * The time by which a partition's entries expire, in milliseconds. It keeps three words in the root.
 *
 * <pre>
 * anchor   a hash of a boot's id:21 | the time less that host's time since its boot:43
 * skew     the time less the date, as lately observed
 * latest   a time that has been reached
 * </pre>
 *
 * <p><b>Correctness.</b> While the anchor is of this boot, the time follows the boot clock, so stepping the date does nothing. After
 * a reboot, or a failover to another host, the first to ask makes a new anchor from the date and the skew, so the time in between
 * counts. It never starts below {@code latest}, which is raised before an entry is treated as expired. So no date brings one back,
 * and the time runs on from there whatever the date is.
 */
final class PartitionClock {
    static final int BITS = 43;

    /** Later than any time. */
    static final long NEVER = (1L << BITS) - 1;

    /**
     * A reader on another host than the anchor's goes by its date and by {@code latest}, and adds this. That is enough if the hosts'
     * dates agree, and also if they do not, since {@code latest} is {@linkplain #record recorded} each second as a deadline nears.
     */
    static final long FOREIGN_MARGIN = 2000;

    private static final long TAGS = (1L << (Long.SIZE - BITS)) - 1;

    /** The date has to be stepped by more than this to be worth a write. */
    private static final long SKEW_TOLERANCE = 100;

    private final Memory memory;
    private final Clocks clocks;
    private final long anchorAddress;
    private final long skewAddress;
    private final long latestAddress;

    PartitionClock(Root root, Clocks clocks) {
        this.memory = root.memory;
        this.clocks = clocks;
        this.anchorAddress = root.address(Root.CLOCK_ANCHOR);
        this.skewAddress = root.address(Root.CLOCK_SKEW);
        this.latestAddress = root.address(Root.CLOCK_LATEST);
    }

    /** Returns the first time at which so much has certainly passed: part of {@code now} has gone already. */
    static long after(long now, long millis) {
        return Math.min(NEVER, now + millis + 1);
    }

    long now() {
        while (true) {
            // The clock comes last, so that a caller who is stopped in between does not take it for one that went back.
            long latest = memory.getLongVolatile(latestAddress);
            long anchor = memory.getLongVolatile(anchorAddress);
            long now = (anchor + clocks.sinceBoot()) & NEVER;
            if (isOfThisBoot(anchor) && now >= latest) {
                return now;
            }
            long resumed = Math.clamp(clocks.date() + memory.getLongVolatile(skewAddress), latest, NEVER - 1);
            memory.compareAndSetLong(anchorAddress, anchor, tag() << BITS | ((resumed - clocks.sinceBoot()) & NEVER));
        }
    }

    /** Returns an upper bound of the time without writing: a quick one, or else the closest. The caller confirms the root. */
    long atMost(OptimisticView view, boolean quickly) {
        long latest = view.peek(latestAddress);
        long anchor = view.peek(anchorAddress);
        return isOfThisBoot(anchor)
                ? Math.max(latest, (anchor + (quickly ? clocks.sinceBootAtMost() : clocks.sinceBoot())) & NEVER)
                : Math.max(latest, clocks.date() + view.peek(skewAddress)) + FOREIGN_MARGIN;
    }

    /** Makes sure that the time never again reads less than {@code needed}, which {@code now} has reached. */
    void commit(long needed, long now) {
        long latest = memory.getLongVolatile(latestAddress);
        while (latest < needed && !memory.compareAndSetLong(latestAddress, latest, now)) {
            latest = memory.getLongVolatile(latestAddress);
        }
    }

    /** Stores what the next anchor starts from, unless that is right to within {@code slack}. Returns the time. */
    long record(long slack) {
        long now = now();
        long skew = now - clocks.date();
        // A caller that was stopped between the two readings would store the length of its stop.
        if (Math.abs(skew - memory.getLongVolatile(skewAddress)) > SKEW_TOLERANCE && now() - now < SKEW_TOLERANCE) {
            memory.putLongVolatile(skewAddress, skew);
        }
        commit(now - slack, now);
        return now;
    }

    private boolean isOfThisBoot(long anchor) {
        return anchor >>> BITS == tag();
    }

    /** Never zero, which an empty root has. */
    private long tag() {
        return Math.max(1, clocks.bootId() & TAGS);
    }
}
