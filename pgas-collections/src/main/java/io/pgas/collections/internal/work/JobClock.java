package io.pgas.collections.internal.work;

import io.pgas.internal.heap.Heap;
import io.pgas.internal.heap.Uptime;
import io.pgas.internal.memory.Memory;
import java.util.function.LongSupplier;

/**
 * A {@link PartitionTime} that also keeps delays across a reboot, or a move to another host. The new host's clock may read anything,
 * which does a lease no harm but would end a delay early or late. So once a job has been delayed, the partition notes the boot and
 * the date, and the first caller of another boot sets the time by the date. Within a boot the date plays no part.
 *
 * <p>Callers that race to set the time all work out about the same offset, so a late write does no harm.
 */
final class JobClock {
    /**
     * The host of a heap.
     *
     * @param boot not 0, and another after a reboot
     */
    record Host(long boot, LongSupplier dateMillis) {}

    /** A replicated shard's clock is the date already. */
    private static final Host ANY_PRIMARY = new Host(1, System::currentTimeMillis);

    /** Differences of this size come from rounding, and are not worth a write. */
    private static final long JITTER_MILLIS = 2;

    private final Memory memory;
    private final long root;
    private final LeaseClock clock;
    private final PartitionTime time;
    private final Host host;

    /** Uses the real host, unless a test has attached another to the heap. */
    JobClock(Memory memory, long root, Heap heap) {
        this.memory = memory;
        this.root = root;
        this.clock = LeaseClock.of(heap);
        this.time = new PartitionTime(memory, root, clock);
        this.host = heap.attachment(
                Host.class,
                _ -> memory.isReplicated() ? ANY_PRIMARY : new Host(Uptime.bootId() | 1, System::currentTimeMillis));
    }

    long now() {
        long boot = memory.getLongVolatile(root + WorkRoot.BOOT);
        if (boot != 0 && boot != host.boot) {
            setByDate();
        }
        return time.now();
    }

    /** Returns the deadline of a delay that starts now. */
    long endOfDelay(long delayMillis) {
        long now = now();
        // Rounded up, so that the time comes out no later than it should.
        long offset = host.dateMillis.getAsLong() + 1 - now;
        long known = memory.getLongVolatile(root + WorkRoot.DATE_OFFSET);
        if (offset > known || offset < known - JITTER_MILLIS) {
            memory.putLongVolatile(root + WorkRoot.DATE_OFFSET, offset);
        }
        if (memory.getLongVolatile(root + WorkRoot.BOOT) == 0) {
            memory.putLongVolatile(root + WorkRoot.BOOT, host.boot);
        }
        return PartitionTime.deadline(now, delayMillis);
    }

    /** As {@link PartitionTime#load}. */
    void load(long offset, long latest) {
        time.load(offset, latest);
    }

    private void setByDate() {
        long latest = memory.getLongVolatile(root + WorkRoot.LATEST_TIME);
        long byDate = host.dateMillis.getAsLong() - memory.getLongVolatile(root + WorkRoot.DATE_OFFSET);
        // Every deadline has passed at the upper end, so a wild date need not use up the range of times.
        long now = Math.clamp(byDate, latest, PartitionTime.deadline(latest, LeasedJobs.MAX_LEASE_MILLIS));
        memory.putLongVolatile(root + WorkRoot.CLOCK_OFFSET, now - clock.millis());
        memory.putLongVolatile(root + WorkRoot.BOOT, host.boot);
    }
}
