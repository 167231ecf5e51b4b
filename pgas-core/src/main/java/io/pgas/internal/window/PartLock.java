package io.pgas.internal.window;

import io.pgas.PgasException;
import io.pgas.RankUnavailableException;
import io.pgas.RankUnavailableException.Outcome;
import io.pgas.internal.collective.Peers;
import io.pgas.internal.heap.PointerLayout;
import io.pgas.internal.rma.WaitPacer;
import io.pgas.internal.route.Absence;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/** This rank's side of the lock on one part of a window; {@link LockHandler} is the other. */
final class PartLock {
    private static final System.Logger LOG = System.getLogger(PartLock.class.getName());
    private static final long WITHDRAWAL_PAUSE_NANOS = 100_000_000;
    private static final long TICKET_PAUSE_NANOS = 10_000;

    /** Drawing a ticket takes a few instructions, so a rank that needs longer than this has been stopped. */
    private static final long TICKET_PATIENCE_NANOS = 100_000_000;

    private final long lock;
    private final int target;
    private final int rank;
    private final Peers peers;

    /** The rank has one slot, so its threads take turns. */
    private final ReentrantLock turn = new ReentrantLock(true);

    /** The lost ranks that have been reported to this one. Guarded by the turn. */
    private final BitSet reported = new BitSet();

    /** Whether a thread is {@linkplain #withdrawLater withdrawing} this rank. Guarded by the turn. */
    private boolean withdrawing;

    PartLock(long lock, int rank, Peers peers) {
        this.lock = lock;
        this.target = PointerLayout.rank(lock);
        this.rank = rank;
        this.peers = peers;
    }

    @SuppressWarnings("LockNotBeforeTry") // The turn is kept until release().
    void acquire(boolean exclusive) {
        checkNotHeld();
        turn.lock();
        queue(exclusive, true);
    }

    /** Takes the lock unless that would mean waiting for another holder, or for a rank that came earlier. */
    boolean tryAcquire(boolean exclusive) {
        checkNotHeld();
        return turn.tryLock() && queue(exclusive, false);
    }

    private void checkNotHeld() {
        if (turn.isHeldByCurrentThread()) {
            throw new IllegalStateException("this thread holds the lock on rank " + target + " already; unlock first");
        }
    }

    /** Runs {@code flush}, then releases the lock whether or not that threw. */
    void release(Runnable flush) {
        if (!turn.isHeldByCurrentThread()) {
            throw new IllegalStateException("this thread does not hold the lock on rank " + target);
        }
        try (Leaving _ = this::leave) {
            flush.run();
        }
    }

    private interface Leaving extends AutoCloseable {
        @Override
        void close();
    }

    private void leave() {
        try {
            if (call(LockHandler.LEAVE, rank, 0).get() == LockHandler.EXPELLED) {
                throw expulsion();
            }
        } catch (RankUnavailableException unanswered) {
            withdrawLater();
            throw unanswered;
        } finally {
            turn.unlock();
        }
    }

    /** Tells whether it has the lock. If not, or if it throws, it has given up the turn. */
    private boolean queue(boolean exclusive, boolean patient) {
        boolean held = false;
        try {
            ByteBuffer reply = ask(exclusive ? LockHandler.ENTER_EXCLUSIVE : LockHandler.ENTER_SHARED, patient);
            held = switch (reply.get()) {
                case LockHandler.DONE -> true;
                case LockHandler.BLOCKED -> false;
                case LockHandler.TOMBSTONES -> throw report(reply);
                default -> throw expulsion();
            };
            return held;
        } finally {
            if (!held) {
                turn.unlock();
            }
        }
    }

    private ByteBuffer ask(byte enter, boolean patient) {
        try {
            return patient ? awaitTurn(enter) : tryOnce(enter);
        } catch (RankUnavailableException unanswered) {
            withdrawLater();
            throw unanswered;
        }
    }

    /** Returns a reply that says to wait only after leaving the queue again. */
    private ByteBuffer tryOnce(byte enter) {
        ByteBuffer reply = call(enter, rank, reported.cardinality());
        long start = System.nanoTime();
        while (reply.get(reply.position()) == LockHandler.BLOCKED) {
            int ahead = reply.getInt(reply.position() + 1);
            long aheadSlot = reply.getLong(reply.position() + 1 + Integer.BYTES);
            if (peers.absenceOf(ahead) != null) {
                call(LockHandler.EVICT, ahead, aheadSlot);
            } else if (LockHandler.hasTicket(aheadSlot) || System.nanoTime() - start > TICKET_PATIENCE_NANOS) {
                call(LockHandler.LEAVE, rank, 0);
                break;
            } else {
                // It may yet draw a later ticket than this rank's, and then both would give up on a free lock.
                LockSupport.parkNanos(TICKET_PAUSE_NANOS);
            }
            reply = call(LockHandler.LOOK_AGAIN, rank, reported.cardinality());
        }
        return reply;
    }

    /**
     * A target that was only stopped may come back at any time with this rank still in its queue, and nobody buries a rank that
     * lives. So this keeps asking to leave.
     */
    private void withdrawLater() {
        if (!withdrawing) {
            withdrawing = true;
            Thread.ofPlatform().name("pgas-unlock-" + target).daemon().start(() -> {
                while (!tryToWithdraw()) {
                    LockSupport.parkNanos(WITHDRAWAL_PAUSE_NANOS);
                }
            });
        }
    }

    /** Returns false if it is worth trying again. Takes the turn, so that it never ends another thread's hold. */
    private boolean tryToWithdraw() {
        turn.lock();
        try {
            withdrawing = false;
            call(LockHandler.LEAVE, rank, 0);
            return true;
        } catch (RankUnavailableException unanswered) {
            withdrawing = peers.loss(target) == null;
            return !withdrawing;
        } catch (PgasException | IllegalStateException closed) {
            LOG.log(System.Logger.Level.DEBUG, "the window or this rank closed before a lock was given back", closed);
            return true;
        } finally {
            turn.unlock();
        }
    }

    /** Returns the first reply that does not say to wait. */
    private ByteBuffer awaitTurn(byte enter) {
        ByteBuffer reply = call(enter, rank, reported.cardinality());
        if (reply.get(reply.position()) != LockHandler.BLOCKED) {
            return reply;
        }
        try (WaitPacer pacer = new WaitPacer()) {
            do {
                reply.get();
                int ahead = reply.getInt();
                long aheadSlot = reply.getLong();
                if (pacer.isLivenessCheckDue() && peers.absenceOf(ahead) != null) {
                    call(LockHandler.EVICT, ahead, aheadSlot);
                } else {
                    pacer.sleep(peers.route(target), LockHandler.eventOf(lock, ahead), reply.getInt(), Long.MAX_VALUE);
                }
                reply = call(LockHandler.LOOK_AGAIN, rank, reported.cardinality());
            } while (reply.get(reply.position()) == LockHandler.BLOCKED);
        }
        return reply;
    }

    /** Returns the report of the first tombstone that is news; the next attempt reports the next. */
    private PgasException report(ByteBuffer tombstones) {
        while (true) {
            int lost = tombstones.getInt();
            long slot = tombstones.getLong();
            if (!reported.get(lost)) {
                reported.set(lost);
                return new RankUnavailableException(
                        lost,
                        Outcome.NOT_APPLIED,
                        peers.describe(new Absence(lost, peers.loss(lost) != null)) + "; it "
                                + LockHandler.describe(slot) + " on rank " + target
                                + "'s part of a window. Lock again to go on, and check what it may have left half done");
            }
        }
    }

    private PgasException expulsion() {
        return new PgasException("rank " + rank + " was given up for lost and no longer has the lock on rank " + target
                + "'s part of a window; if it was only slow, raise PGAS_TIMEOUT");
    }

    private ByteBuffer call(byte operation, int subject, long argument) {
        return peers.route(target).call(LockHandler.ID, LockHandler.request(operation, lock, subject, argument));
    }
}
