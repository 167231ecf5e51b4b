package io.pgas.collections.internal.lock;

import io.pgas.PgasException;
import io.pgas.RankUnavailableException;
import io.pgas.RankUnavailableException.Outcome;
import io.pgas.collections.internal.names.Structure;
import io.pgas.collections.internal.shard.Form.None;
import io.pgas.collections.internal.shard.Operation;
import io.pgas.collections.internal.shard.Shard;
import io.pgas.collections.internal.shard.Waiters;
import io.pgas.internal.heap.Uptime;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.route.Cluster;
import io.pgas.internal.route.Deadline;
import io.pgas.internal.route.DeadlineExceededException;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Gets, renews and gives up leases of one lock, on either route. A caller that ends without a lease leaves neither a grant nor a
 * place in the line behind, if the shard can be reached; if not, both end by themselves.
 */
final class LockCalls {
    /** A timed call to a rank that is known to be silent fails at once and sends nothing, so it is repeated only this often. */
    private static final long SILENCE_PAUSE_NANOS = 20_000_000;

    private final Cluster cluster;
    private final Structure structure;
    private final Shard<LeasedLock> shard;
    private final int home;
    private final long leaseMillis;
    private final PendingLeaves pendingLeaves;

    LockCalls(Cluster cluster, Structure structure, PendingLeaves pendingLeaves) {
        this.cluster = cluster;
        this.structure = structure;
        this.home = structure.descriptor().placement().firstRank();
        this.shard = structure.shard(LockOperations.TABLE, home);
        this.pendingLeaves = pendingLeaves;
        this.leaseMillis = structure.descriptor().parameter();
    }

    /** Returns the means for one call to get the lock. It must end with a lease, or with {@link Acquisition#abandon}. */
    Acquisition begin(boolean waits) {
        return new Acquisition(waits);
    }

    /** Tells whether the claim still holds the lock. */
    boolean renew(Bid grant) {
        return shard.get(LockOperations.RENEW, grant);
    }

    /** Gives up what a bid has. Returns false only if it is known not to have held the lock. Throws nothing. */
    boolean leave(Bid bid, @Nullable Deadline deadline) {
        try {
            boolean wasHeld = run(LockOperations.LEAVE, bid, deadline);
            pendingLeaves.remove(bid);
            return wasHeld;
        } catch (IllegalStateException destroyedOrClosed) {
            onRefused(bid);
            return false;
        } catch (PgasException | DeadlineExceededException failure) {
            System.getLogger("io.pgas").log(Level.DEBUG, "a lock is left to the end of its lease", failure);
            if (deadline != null) {
                leaveLater(bid);
            } else {
                pendingLeaves.remove(bid);
            }
            return true;
        }
    }

    void leaveLater(Bid bid) {
        pendingLeaves.add(bid, this);
        cluster.callbacks().execute(() -> leave(bid, null));
    }

    void revoke() {
        shard.run(LockOperations.REVOKE, None.NONE);
    }

    /** Tells whether nobody can get the lock any more, which is false if the claim has lost it. */
    boolean seal(Bid grant) {
        try {
            return shard.get(LockOperations.SEAL, grant);
        } catch (IllegalStateException destroyedOrClosed) {
            onRefused(grant);
            return true;
        }
    }

    /** A member that is closing has no routes, and has yet to give the bid up. A lock that was destroyed needs no leave. */
    private void onRefused(Bid bid) {
        if (cluster.existingRoute(home) == null) {
            pendingLeaves.add(bid, this);
        } else {
            pendingLeaves.remove(bid);
        }
    }

    boolean isHeld() {
        return shard.run(LockOperations.IS_HELD) != 0;
    }

    /** Frees the name of a sealed lock, since its destroyer may have died. Returns what to throw. */
    private IllegalStateException finishDestroying(@Nullable Deadline deadline) {
        try {
            if (deadline == null) {
                structure.destroy();
            } else {
                var _ = cluster.within(deadline, () -> {
                    structure.destroy();
                    return true;
                });
            }
        } catch (PgasException | DeadlineExceededException failure) {
            System.getLogger("io.pgas").log(Level.DEBUG, "a lock's next caller will finish destroying it", failure);
        }
        return Pool.destroyed();
    }

    /** Runs an operation that does no harm if it takes effect after its caller has given up. */
    private boolean run(Operation<LeasedLock, Bid, Boolean> operation, Bid bid, @Nullable Deadline deadline) {
        if (deadline == null) {
            return shard.get(operation, bid);
        }
        return shard.wasMapped()
                ? Objects.requireNonNull(shard.run(operation, bid, deadline))
                : cluster.within(deadline, () -> shard.get(operation, bid));
    }

    /** One call that wants the lock. It belongs to that call's thread, but any may read its bid. */
    final class Acquisition {
        private volatile Bid bid;

        /** Whether the shard may know of a ticket that the bid still lacks. */
        private volatile boolean isAttempting;

        /** Whether the last request may have been granted without this knowing. */
        private boolean isInDoubt;

        /** Whether the last request was given up. */
        private boolean isSilent;

        /** Whether the last attempt is so recent that another would be a wasted trip. */
        private boolean hasJustTried;

        private Acquisition(boolean waits) {
            this.bid = Bid.of(Bid.newClaim(), waits);
        }

        boolean isAttempting() {
            return isAttempting;
        }

        Bid bid() {
            return bid;
        }

        /** Makes one attempt. Without a deadline it waits for a silent rank as any untimed call does. */
        @Nullable
        Lease attempt(@Nullable Deadline deadline) {
            // The undoing of an earlier attempt may still be on its way, and must not release what this one gets.
            bid = isSilent ? new Bid(Bid.newClaim(), bid.ticket(), bid.waits(), 0) : bid;
            isSilent = false;
            long sentAt = Uptime.nanos();
            isAttempting = true;
            try {
                bid = Objects.requireNonNull(shard.run(LockOperations.ACQUIRE, bid, deadline));
            } catch (DeadlineExceededException silence) {
                isSilent = true;
                return null;
            } catch (RankUnavailableException unavailable) {
                isInDoubt = unavailable.outcome() == Outcome.UNKNOWN;
                throw unavailable;
            } finally {
                isAttempting = false;
            }
            if (bid.isSealed()) {
                throw finishDestroying(deadline);
            }
            return bid.isGranted() ? accept(sentAt, deadline) : null;
        }

        /** Goes on after an attempt that failed, until the deadline. It keeps its place in the line, so it can be called again. */
        @Nullable
        Lease await(Deadline deadline) throws InterruptedException {
            Lease lease = null;
            while (lease == null && !deadline.hasPassed()) {
                if (bid.isInLine()) {
                    lease = awaitTurn(deadline);
                } else {
                    LockSupport.parkNanos(
                            this, isSilent ? Math.min(deadline.remainingNanos(), SILENCE_PAUSE_NANOS) : 0);
                    lease = deadline.hasPassed() ? null : attempt(deadline);
                }
            }
            if (lease == null && Thread.interrupted()) {
                throw new InterruptedException();
            }
            return lease;
        }

        /** Cleans up after a call that got no lease. */
        void abandon() {
            boolean hasSomething = bid.isInLine() || bid.isGranted();
            if (isInDoubt || (isSilent && hasSomething)) {
                // The caller has waited long enough for this rank.
                leaveLater(bid);
            } else if (hasSomething) {
                leave(bid, Deadline.after(0));
            }
        }

        /** Returns null at the deadline, or if this has lost its place. */
        private @Nullable Lease awaitTurn(Deadline deadline) throws InterruptedException {
            hasJustTried = true;
            Object outcome = new Waiters<>(List.of(shard), LockOperations.HAS_TURN.at(bid.ticket(), 0))
                    .<Object>await(deadline.remainingNanos(), rest -> {
                        Lease granted = hasJustTried ? null : attempt(rest);
                        hasJustTried = false;
                        return granted != null || bid.isInLine() ? granted : bid;
                    });
            return outcome instanceof Lease lease ? lease : null;
        }

        /** A grant that was long on its way has little of its lease left, so it is renewed before the caller relies on it. */
        private @Nullable Lease accept(long sentAt, @Nullable Deadline deadline) {
            long now = Uptime.nanos();
            if (now - sentAt <= 2 * Lease.renewalPeriodNanos(leaseMillis)) {
                return new Lease(bid, sentAt, leaseMillis);
            }
            try {
                Lease lease = new Lease(bid, now, leaseMillis);
                if (run(LockOperations.RENEW, bid, deadline) && lease.nanosLeft(Uptime.nanos()) > 0) {
                    return lease;
                }
            } catch (DeadlineExceededException silence) {
                isSilent = true;
            }
            abandon();
            bid = Bid.of(Bid.newClaim(), bid.waits());
            return null;
        }
    }
}
