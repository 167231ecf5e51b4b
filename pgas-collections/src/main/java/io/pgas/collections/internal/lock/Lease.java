package io.pgas.collections.internal.lock;

import io.pgas.collections.LockLostException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One grant of a lock, as its holder knows it. It is timed from the <i>sending</i> of the last grant or renewal that succeeded, and
 * lasts a tenth less than the shard waits, which covers clocks that differ in rate. Once it has ended it stays ended, even if a late
 * renewal succeeds. Times are the holder's, in nanoseconds.
 */
public final class Lease {
    public static final long LEAST_MILLIS = 100;

    /** Far less than the time after which a stamp wraps around. */
    public static final long MOST_MILLIS = 600_000;

    private static final int RENEWALS = 6;

    private final Bid grant;
    private final long lengthNanos;

    // Guarded by this object's monitor.
    private long start;
    private boolean isReleased;
    private @Nullable String loss;
    private @Nullable CompletableFuture<LockLostException> whenLost;

    public Lease(Bid grant, long sentAt, long lengthMillis) {
        this.grant = grant;
        this.start = sentAt;
        this.lengthNanos = TimeUnit.MILLISECONDS.toNanos(lengthMillis);
    }

    public static boolean isValidLength(long millis) {
        return millis >= LEAST_MILLIS && millis <= MOST_MILLIS;
    }

    static long renewalPeriodNanos(long lengthMillis) {
        return TimeUnit.MILLISECONDS.toNanos(lengthMillis) / RENEWALS;
    }

    public Bid grant() {
        return grant;
    }

    /** Returns the time until the holder must stop relying on the lock; 0 or less once it has. */
    public synchronized long nanosLeft(long now) {
        long left = start + lengthNanos - lengthNanos / 10 - now;
        if (left <= 0) {
            lose("its lease of " + TimeUnit.NANOSECONDS.toMillis(lengthNanos) + " ms could not be renewed in time,"
                    + " because this process was paused or the lock's rank did not answer");
        }
        return loss == null && !isReleased ? left : 0;
    }

    synchronized long nanosUntilRenewal(long now) {
        return start + lengthNanos / RENEWALS - now;
    }

    /** Takes the success of a renewal. */
    public synchronized void renewed(long sentAt, long now) {
        if (nanosLeft(now) > 0) {
            start = Math.max(start, sentAt);
        }
    }

    /** Ends this, unless it has ended. */
    synchronized void lose(String reason) {
        if (loss == null && !isReleased) {
            loss = reason;
        }
    }

    /** Ends this at the holder's wish, unless it has ended. */
    synchronized void release() {
        isReleased = loss == null;
    }

    /** Returns why the lock was lost, or null. */
    synchronized @Nullable String loss() {
        return loss;
    }

    synchronized CompletableFuture<LockLostException> whenLost() {
        if (whenLost == null) {
            whenLost = new CompletableFuture<>();
        }
        return whenLost;
    }

    /** Tells whoever has asked of a loss. Harmless if repeated. */
    synchronized void announceLoss(String name, Executor callbacks) {
        CompletableFuture<LockLostException> listeners = whenLost;
        String reason = loss;
        if (listeners != null && reason != null && !listeners.isDone()) {
            callbacks.execute(() -> listeners.complete(new LockLostException(name, reason)));
        }
    }
}
