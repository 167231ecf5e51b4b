package io.pgas.internal.route;

import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * When a caller stops waiting: at a time, or at an interrupt. It belongs to one thread. Its time starts when it is first consulted,
 * so an operation that never waits reads no clock.
 *
 * <p>A call to a rank that is answering is seen through for a while after that, so a timeout of zero still makes one attempt. The
 * call is given up once the rank has been silent for the <i>grace period</i>.
 */
public final class Deadline {
    /** Longer than a usual pause of a healthy rank, and than the first call on a cold JVM. */
    private static final long GRACE_NANOS = 500_000_000;

    /** For callers who have not asked for a timeout, and to whom a long garbage collection should not show. */
    private static final long LONG_GRACE_NANOS = 3_000_000_000L;

    /** How long {@link #park} sleeps once the deadline has passed. */
    public static final long OVERTIME_PARK_NANOS = 10_000_000;

    private static final ScopedValue<Deadline> CURRENT = ScopedValue.newInstance();

    private final long nanos;
    private final boolean interruptible;
    private final long graceNanos;
    private boolean started;
    private long start;

    /** An interrupt that {@link #park} has cleared in order to sleep. */
    private boolean interrupted;

    private Deadline(long nanos, boolean interruptible, long graceNanos) {
        this.nanos = Math.max(0, nanos);
        this.interruptible = interruptible;
        this.graceNanos = graceNanos;
    }

    /** Returns one that passes after {@code nanos}, or when the thread is interrupted. */
    public static Deadline interruptible(long nanos) {
        return new Deadline(nanos, true, GRACE_NANOS);
    }

    /** Returns one that passes after {@code nanos}, and ignores interrupts. */
    public static Deadline after(long nanos) {
        return new Deadline(nanos, false, GRACE_NANOS);
    }

    /** Returns one for a call that has no timeout, but can go on without a rank that stays silent. */
    public static Deadline onSilence() {
        return new Deadline(0, false, LONG_GRACE_NANOS);
    }

    /** Returns the deadline of a call to one of several ranks, which leaves the rest of this one's time to the others. */
    public Deadline forOneAttempt() {
        // Starts the time.
        remainingNanos();
        return new Deadline(0, interruptible, graceNanos);
    }

    /** Returns the deadline that is being {@linkplain #apply applied} on this thread. */
    public static @Nullable Deadline current() {
        return CURRENT.isBound() ? CURRENT.get() : null;
    }

    /**
     * Runs {@code steps} so that every first contact and every {@link Route#call(int, java.nio.ByteBuffer)} in them keeps to this
     * deadline. Each of those calls must be harmless if it is applied after its caller has left.
     *
     * @throws DeadlineExceededException if one was given up
     */
    public <T> T apply(Supplier<T> steps) {
        return ScopedValue.where(CURRENT, this).call(steps::get);
    }

    /** Tells whether the caller has asked for a timeout or for interrupts, and so does not wait for a busy rank either. */
    public boolean isTimed() {
        return graceNanos == GRACE_NANOS;
    }

    public long graceNanos() {
        return graceNanos;
    }

    /** Returns the grace period of a request that cannot be undone, where giving up leaves its outcome unknown. Untimed calls wait on. */
    public long graceNanosInDoubt() {
        return isTimed() ? 2 * GRACE_NANOS : Long.MAX_VALUE;
    }

    public boolean hasPassed() {
        return isInterrupted() || remainingNanos() <= 0;
    }

    /** Tells whether an interrupt has ended this. */
    public boolean isInterrupted() {
        return interruptible && (interrupted || Thread.currentThread().isInterrupted());
    }

    public long remainingNanos() {
        if (nanos == 0 || nanos == Long.MAX_VALUE) {
            return nanos;
        }
        long now = System.nanoTime();
        if (!started) {
            started = true;
            start = now;
        }
        return nanos - (now - start);
    }

    /**
     * Parks until the deadline, or briefly if that has passed. May return early. Whoever calls this calls {@link #restoreInterrupt}
     * when the wait is over.
     */
    public void park() {
        interrupted |= Thread.interrupted();
        long remaining = isInterrupted() ? 0 : remainingNanos();
        LockSupport.parkNanos(this, remaining > 0 ? remaining : OVERTIME_PARK_NANOS);
    }

    public void restoreInterrupt() {
        if (interrupted) {
            interrupted = false;
            Thread.currentThread().interrupt();
        }
    }
}
