package io.pgas.collections;

import io.pgas.Pgas;
import io.pgas.collections.internal.lock.Lease;
import io.pgas.collections.internal.lock.LockKind;
import io.pgas.collections.internal.lock.OpenLocks;
import io.pgas.collections.internal.lock.ProcessLock;
import io.pgas.collections.internal.names.Placement;
import io.pgas.collections.internal.names.Structure;
import io.pgas.internal.route.Attachments;
import io.pgas.internal.route.Cluster;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;

/**
 * A reentrant lock that every rank and client can open by name. It belongs to a thread, platform or virtual, and all handles that
 * one {@code Pgas} has on a name are the same lock. It lives on one <em>home</em> rank, which its name picks.
 *
 * <p>The lock is held on a <em>lease</em>, which the holder's process renews in the background. A process that dies, is paused or is
 * cut off loses the lock when the lease ends, and so does a thread that ends without unlocking. Closing the
 * {@code Pgas} releases it at once. The holder regards the lock as lost
 * before anybody else can get it, whatever happens to the date. {@link #isHeldByCurrentThread} then turns false, {@link #whenLost}
 * completes, and {@link #fencingToken}, {@link #unlock} and locking again throw {@link LockLostException}. The other threads of its
 * process wait until it has unlocked. A pause can come right after any check, so a resource that must never see two writers has to
 * check the {@linkplain #fencingToken fencing token}.
 *
 * <p>The lock is fair. The threads of a process queue in order of arrival, and so do up to 64 processes; beyond that the order
 * is rough, but none starves. Waiting does not poll. Locking and unlocking take one round trip each, and send nothing where the home is mapped.
 *
 * <p>Locking throws {@link io.pgas.RankUnavailableException} if the home is lost, and the caller then does not hold the lock. After
 * {@link #destroy}, or once the {@code Pgas} is closed, it throws {@link IllegalStateException}.
 */
public final class GlobalLock implements Lock {
    /** Long enough for a renewal to wait out a failover. */
    private static final Duration DEFAULT_LEASE = Duration.ofSeconds(6);

    private final ProcessLock lock;

    private GlobalLock(Pgas pgas, String name, Duration lease) {
        Cluster cluster = ((Cluster) pgas).structures();
        Placement home = Placement.on(Placement.registrarOf(name, cluster.size()));
        this.lock = OpenLocks.of((Attachments.Owner) pgas)
                .lockOf(cluster, Structure.open(cluster, name, LockKind.INSTANCE, List.of(), home, lease.toMillis()));
    }

    /**
     * Opens the lock of that name, creating one with a lease of 6 seconds if there is none. Any rank or client may at any time; see
     * {@linkplain io.pgas.collections##names names} for what it waits for and throws.
     *
     * @throws IllegalArgumentException if the name is unfit, or stands for another kind
     */
    public static GlobalLock open(Pgas pgas, String name) {
        return new GlobalLock(pgas, name, DEFAULT_LEASE);
    }

    /**
     * Opens a lock with the given lease, which is how long a dead holder keeps it. A live holder keeps it through any pause or
     * outage of up to two thirds of that, so less than 4 seconds may not outlast a failover.
     *
     * @param lease 100 milliseconds to 10 minutes, in whole milliseconds
     * @throws IllegalArgumentException also if the lease is out of range, or the lock exists with another
     */
    public static GlobalLock open(Pgas pgas, String name, Duration lease) {
        if (!Lease.isValidLength(TimeUnit.MILLISECONDS.convert(lease))) {
            throw new IllegalArgumentException("a lock's lease is 100 milliseconds to 10 minutes, not " + lease);
        }
        GlobalLock opened = new GlobalLock(pgas, name, lease);
        if (opened.lease().toMillis() != lease.toMillis()) {
            throw new IllegalArgumentException("the lock \"" + name + "\" has a lease of " + opened.lease() + ", not "
                    + lease + "; open it without a lease, or destroy it first");
        }
        return opened;
    }

    /** Returns the name by which this lock was opened. */
    public String name() {
        return lock.name();
    }

    /** Returns the length of the lease. */
    public Duration lease() {
        return Duration.ofMillis(lock.leaseMillis());
    }

    /** Waits for the lock. An interrupt is kept for the caller. */
    @Override
    public void lock() {
        lock.lock();
    }

    /** Waits for the lock, or for an interrupt, which it heeds even if the home is silent. */
    @Override
    public void lockInterruptibly() throws InterruptedException {
        var _ = lock.tryLock(Long.MAX_VALUE);
    }

    /** Takes the lock if nobody else holds it or waits for it. Like other untimed calls, this waits for the home's answer. */
    @Override
    public boolean tryLock() {
        return lock.tryLock();
    }

    /**
     * Waits for the lock for at most that long. It makes at least one attempt, and gives up on a silent home about half a second
     * after the timeout. A grant that comes later is released.
     */
    @Override
    public boolean tryLock(long time, TimeUnit unit) throws InterruptedException {
        return lock.tryLock(unit.toNanos(time));
    }

    /**
     * Gives up one hold, and with the last the lock. If the home is silent for 3 seconds, this returns and the release goes on in
     * the background.
     *
     * @throws LockLostException if the lock had been lost; the hold is given up all the same
     * @throws IllegalMonitorStateException if this thread has no hold
     */
    @Override
    public void unlock() {
        lock.unlock();
    }

    /**
     * Returns a positive number that is greater than that of any earlier holder, and stays the same until the last unlock. Send it
     * with each write to a resource that refuses a token lower than one that it has seen. Tokens rise through any failover or
     * restart. They are at least the home's date in nanoseconds, so they also rise across a restore or a destroy, unless the date is
     * then earlier than it was at the last grant.
     *
     * @throws LockLostException if the lock has been lost
     * @throws IllegalMonitorStateException if this thread has no hold
     */
    public long fencingToken() {
        return lock.fencingToken();
    }

    /** Tells whether this thread has the lock and has not lost it. Sends nothing. */
    public boolean isHeldByCurrentThread() {
        return lock.isHeldByCurrentThread();
    }

    /** Returns how many unlocks this thread owes, whether or not it has lost the lock. */
    public int getHoldCount() {
        return lock.holdCount();
    }

    /** Asks the home whether anybody holds the lock. This is for monitoring, since the answer may be out of date at once. */
    public boolean isLocked() {
        return lock.isLocked();
    }

    /**
     * Returns a future that completes, with the reason, if this thread loses the lock before its last unlock. Otherwise it never
     * completes. Any thread may use it, and actions that wait on it may block.
     *
     * @throws IllegalMonitorStateException if this thread has no hold
     */
    public CompletableFuture<LockLostException> whenLost() {
        return lock.whenLost();
    }

    /** Throws {@link UnsupportedOperationException}. */
    @Override
    public Condition newCondition() {
        throw new UnsupportedOperationException("a GlobalLock has no conditions; wait on a GlobalQueue instead");
    }

    /**
     * Discards the lock for everybody and frees its {@linkplain io.pgas.collections##names name}. A holder loses it at its next
     * renewal, and this waits for that, or for the end of a dead holder's lease. Calling it again does nothing, even to a new
     * structure of this name.
     *
     * @throws io.pgas.RankUnavailableException if the home could not be reached; call it again
     */
    public void destroy() {
        lock.destroy();
    }

    @Override
    public String toString() {
        return "GlobalLock[" + name() + "]";
    }
}
