package io.pgas.collections.internal.lock;

import io.pgas.collections.LockLostException;
import io.pgas.collections.internal.lock.LockCalls.Acquisition;
import io.pgas.collections.internal.names.Structure;
import io.pgas.internal.heap.Uptime;
import io.pgas.internal.route.Cluster;
import io.pgas.internal.route.Deadline;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One lock as the threads of one process share it. They queue at a fair semaphore, and only the one with its permit goes to the
 * shard, so a process has at most one place in the {@link WaitingLine}. That thread keeps the permit until its last unlock, even if
 * it has lost the lease.
 */
public final class ProcessLock {
    /** How often a destroy tells whoever holds the lock by then to give it up. */
    private static final long REVOKE_NANOS = 100_000_000;

    private final Cluster cluster;
    private final Structure structure;
    private final LockCalls calls;
    private final Renewer renewer;
    private final Semaphore permit = new Semaphore(1, true);
    private volatile @Nullable Thread owner;
    private volatile @Nullable Lease lease;

    /** That of the thread with the permit, until it gives up or unlocks. */
    private volatile @Nullable Acquisition current;

    /** Those of threads that are destroying the lock. */
    private final Set<Acquisition> seizures = ConcurrentHashMap.newKeySet();

    /** Why the lock can never be used again, or null. */
    private volatile @Nullable String ending;

    /** Only the owner uses this. */
    private int holds;

    ProcessLock(Cluster cluster, Structure structure, PendingLeaves pendingLeaves) {
        this.cluster = cluster;
        this.structure = structure;
        this.calls = new LockCalls(cluster, structure, pendingLeaves);
        this.renewer = new Renewer(this, calls, cluster.callbacks(), leaseMillis());
    }

    public String name() {
        return structure.descriptor().name();
    }

    public long leaseMillis() {
        return structure.descriptor().parameter();
    }

    public void lock() {
        if (reenter()) {
            return;
        }
        permit.acquireUninterruptibly();
        Acquisition acquisition = begin(true);
        Lease granted = null;
        try {
            checkUsable();
            granted = acquisition.attempt(null);
            while (granted == null) {
                granted = awaitUninterruptibly(acquisition, Long.MAX_VALUE);
            }
        } finally {
            finish(acquisition, granted);
        }
    }

    public boolean tryLock() {
        if (reenter()) {
            return true;
        }
        if (permit.hasQueuedThreads() || !permit.tryAcquire()) {
            checkUsable();
            return false;
        }
        Acquisition acquisition = begin(false);
        Lease granted = null;
        try {
            checkUsable();
            granted = acquisition.attempt(null);
            return granted != null;
        } finally {
            finish(acquisition, granted);
        }
    }

    /** Waits for at most {@code nanos}, or without limit if that is the greatest long. */
    public boolean tryLock(long nanos) throws InterruptedException {
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
        if (reenter()) {
            return true;
        }
        Deadline deadline = Deadline.interruptible(nanos);
        if (!permit.tryAcquire(deadline.remainingNanos(), TimeUnit.NANOSECONDS)) {
            checkUsable();
            return false;
        }
        Acquisition acquisition = begin(nanos > 0);
        Lease granted = null;
        try {
            checkUsable();
            granted = acquisition.attempt(deadline);
            granted = granted != null ? granted : acquisition.await(deadline);
            return granted != null;
        } finally {
            finish(acquisition, granted);
        }
    }

    public void unlock() {
        Lease held = ownLease();
        boolean isValid = held.nanosLeft(Uptime.nanos()) > 0;
        if (--holds == 0) {
            try {
                held.release();
                if (!isValid) {
                    calls.leaveLater(held.grant());
                } else if (!calls.leave(held.grant(), Deadline.onSilence())) {
                    throw new LockLostException(
                            name(), "it has been destroyed, its rank has lost its heap, or this Pgas has closed");
                }
            } finally {
                disown();
            }
        }
        throwIfLost(held);
    }

    public long fencingToken() {
        return validLease().grant().token();
    }

    public boolean isHeldByCurrentThread() {
        Lease held = lease;
        return isOwner() && held != null && held.nanosLeft(Uptime.nanos()) > 0;
    }

    public int holdCount() {
        return isOwner() ? holds : 0;
    }

    public boolean isLocked() {
        return calls.isHeld();
    }

    public CompletableFuture<LockLostException> whenLost() {
        Lease held = ownLease();
        CompletableFuture<LockLostException> future = held.whenLost();
        held.announceLoss(name(), cluster.callbacks());
        return future;
    }

    /** The name's next lock starts free, so this first takes the present one, and seals it so that nobody else can. */
    public void destroy() {
        Lease held = isHeldByCurrentThread() ? lease : seize();
        end("this lock has been destroyed; open its name again to make a new one");
        while (held != null && !calls.seal(held.grant())) {
            held = seize();
        }
        structure.destroy();
    }

    /**
     * Gives up the lock, or the place in its line, unless an attempt is under way and the caller may wait for it. Users' calls are
     * refused by now, so no new one can get anything.
     */
    boolean tryClose(boolean mayWait) {
        end("this Pgas has closed; join again to go on");
        if (mayWait && acquisitions().anyMatch(Acquisition::isAttempting)) {
            return false;
        }
        acquisitions().forEach(open -> calls.leave(open.bid(), Deadline.onSilence()));
        return true;
    }

    private Stream<Acquisition> acquisitions() {
        return Stream.concat(Stream.ofNullable(current), seizures.stream());
    }

    /** Makes the holder lose the lock, and every waiting and later call throw. */
    void end(String reason) {
        if (ending == null) {
            ending = reason;
            // Each waiting thread passes this on as it fails.
            permit.release();
        }
        Lease held = lease;
        if (held != null) {
            held.lose(reason);
            held.announceLoss(name(), cluster.callbacks());
        }
    }

    @Nullable
    Lease lease() {
        return lease;
    }

    /** A thread that has ended cannot unlock, and its process would renew the lease for ever. */
    void releaseIfOwnerHasEnded() {
        Thread thread = owner;
        // It may have unlocked before it ended.
        if (thread != null && !thread.isAlive() && thread.equals(owner)) {
            Lease held = lease;
            if (held != null) {
                held.lose("its thread ended without unlocking it");
                held.announceLoss(name(), cluster.callbacks());
                calls.leaveLater(held.grant());
            }
            disown();
        }
    }

    /** Takes the lock for nobody, without the permit, which a holder in this process would keep. Returns null if it has gone. */
    private @Nullable Lease seize() {
        Acquisition acquisition = calls.begin(true);
        seizures.add(acquisition);
        Lease granted = null;
        try {
            granted = acquisition.attempt(null);
            while (granted == null) {
                calls.revoke();
                granted = awaitUninterruptibly(acquisition, REVOKE_NANOS);
            }
        } catch (IllegalStateException _) {
            // It has been destroyed already; or the Pgas has closed, which the next step reports.
        } finally {
            if (granted == null) {
                acquisition.abandon();
                seizures.remove(acquisition);
            }
        }
        return granted;
    }

    private static @Nullable Lease awaitUninterruptibly(Acquisition acquisition, long nanos) {
        boolean isInterrupted = false;
        try {
            while (true) {
                try {
                    return acquisition.await(Deadline.interruptible(nanos));
                } catch (InterruptedException _) {
                    isInterrupted = true;
                }
            }
        } finally {
            if (isInterrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private Acquisition begin(boolean waits) {
        Acquisition acquisition = calls.begin(waits);
        // After the end, threads pass the semaphore side by side.
        if (ending == null) {
            current = acquisition;
        }
        return acquisition;
    }

    private void finish(Acquisition acquisition, @Nullable Lease granted) {
        if (granted == null) {
            try {
                acquisition.abandon();
            } finally {
                forgetAcquisition();
                permit.release();
            }
            return;
        }
        holds = 1;
        lease = granted;
        owner = Thread.currentThread();
        renewer.start();
        String reason = ending;
        if (reason != null) {
            granted.lose(reason);
        }
    }

    private void disown() {
        owner = null;
        lease = null;
        forgetAcquisition();
        permit.release();
    }

    private void forgetAcquisition() {
        if (ending == null) {
            current = null;
        }
    }

    private boolean reenter() {
        if (!isOwner()) {
            return false;
        }
        checkUsable();
        var _ = validLease();
        holds = Math.incrementExact(holds);
        return true;
    }

    private boolean isOwner() {
        return Thread.currentThread().equals(owner);
    }

    private void checkUsable() {
        String reason = ending;
        if (reason != null) {
            throw new IllegalStateException(reason);
        }
    }

    private Lease validLease() {
        Lease held = ownLease();
        var _ = held.nanosLeft(Uptime.nanos());
        throwIfLost(held);
        return held;
    }

    private Lease ownLease() {
        Lease held = lease;
        if (held == null || !isOwner()) {
            throw new IllegalMonitorStateException(
                    "this thread does not hold the lock \"" + name() + "\"; lock it first");
        }
        return held;
    }

    private void throwIfLost(Lease held) {
        String reason = held.loss();
        if (reason != null) {
            held.announceLoss(name(), cluster.callbacks());
            throw new LockLostException(name(), reason);
        }
    }
}
