package io.pgas.collections.internal.lock;

import io.pgas.PgasException;
import io.pgas.internal.heap.Uptime;
import java.lang.System.Logger.Level;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Renews whichever lease a {@link ProcessLock} has, and announces its loss. One timer serves successive leases, so a short hold
 * costs it nothing. The timer never blocks: renewals run among the callbacks, where a silent rank holds up no other lock's.
 */
final class Renewer {
    /** A renewal that failed is repeated so many times in a period. */
    private static final int RETRIES = 4;

    private final ProcessLock lock;
    private final LockCalls calls;
    private final Executor callbacks;
    private final long periodNanos;
    private final AtomicBoolean isTimerSet = new AtomicBoolean();
    private volatile @Nullable Lease beingRenewed;

    /** The last lease whose loss has been dealt with. Only the timer uses this. */
    private @Nullable Lease lastLost;

    Renewer(ProcessLock lock, LockCalls calls, Executor callbacks, long leaseMillis) {
        this.lock = lock;
        this.calls = calls;
        this.callbacks = callbacks;
        this.periodNanos = Lease.renewalPeriodNanos(leaseMillis);
    }

    /** To be called once the lock has a lease. */
    void start() {
        setTimer(periodNanos / RETRIES);
    }

    private void setTimer(long nanos) {
        if (!isTimerSet.get() && isTimerSet.compareAndSet(false, true)) {
            CompletableFuture.delayedExecutor(nanos, TimeUnit.NANOSECONDS, Runnable::run)
                    .execute(this::onTimer);
        }
    }

    private void onTimer() {
        long delay = periodNanos / RETRIES;
        try {
            lock.releaseIfOwnerHasEnded();
            Lease lease = lock.lease();
            delay = lease == null ? delay : attend(lease);
        } finally {
            isTimerSet.set(false);
            if (lock.lease() != null) {
                setTimer(delay);
            }
        }
    }

    /** Returns the time until the lease next needs attention. */
    private long attend(Lease lease) {
        long now = Uptime.nanos();
        long left = lease.nanosLeft(now);
        if (left <= 0) {
            if (lease.loss() != null && !lease.equals(lastLost)) {
                lastLost = lease;
                lease.announceLoss(lock.name(), callbacks);
                calls.leaveLater(lease.grant());
            }
            return periodNanos;
        }
        long untilRenewal = lease.nanosUntilRenewal(now);
        if (untilRenewal <= 0 && !lease.equals(beingRenewed)) {
            beingRenewed = lease;
            callbacks.execute(() -> renew(lease));
        }
        return untilRenewal > 0 ? untilRenewal : Math.min(left, periodNanos / RETRIES);
    }

    private void renew(Lease lease) {
        try {
            long sentAt = Uptime.nanos();
            if (calls.renew(lease.grant())) {
                lease.renewed(sentAt, Uptime.nanos());
            } else {
                lease.lose(
                        "its lease was not renewed, because the lock is being destroyed or its rank has lost its heap");
            }
        } catch (IllegalStateException destroyedOrClosed) {
            lock.end(String.valueOf(destroyedOrClosed.getMessage()));
        } catch (PgasException failure) {
            System.getLogger("io.pgas").log(Level.DEBUG, "a lease was not renewed; trying again", failure);
        } finally {
            beingRenewed = null;
        }
    }
}
