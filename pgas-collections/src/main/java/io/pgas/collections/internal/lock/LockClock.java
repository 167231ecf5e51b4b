package io.pgas.collections.internal.lock;

import io.pgas.internal.heap.Heap;
import io.pgas.internal.heap.Uptime;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.function.LongSupplier;

/**
 * The clocks of whoever works on a lock's shard.
 *
 * @param id not 0. Readings of {@code millis} can be compared only if they have the same id.
 * @param millis times leases. Setting the date does not move it.
 * @param dateNanos is only a floor for fencing tokens, and may jump
 */
public record LockClock(long id, LongSupplier millis, LongSupplier dateNanos) {
    /** Primaries are told apart by this, since clones of a virtual machine can share a boot id. */
    private static final long PROCESS_ID = new SecureRandom().nextLong();

    /** Returns the host's clocks, unless a test has attached others to the heap. */
    static LockClock of(Heap heap) {
        return heap.attachment(
                LockClock.class,
                _ -> new LockClock(
                        (heap.memory().isReplicated() ? PROCESS_ID : Uptime.bootId()) | 1,
                        () -> Uptime.nanos() / 1_000_000,
                        LockClock::date));
    }

    private static long date() {
        Instant now = Instant.now();
        return now.getEpochSecond() * 1_000_000_000 + now.getNano();
    }
}
