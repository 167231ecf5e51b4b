package io.pgas;

import io.pgas.internal.window.OpenWindow;

/**
 * One segment on every rank of a job or a team, made together by {@link Communicator#createWindow}, with three ways to
 * synchronize: a fence among all, {@linkplain #post epochs} among neighbours, and a lock for each part. A team's window
 * takes the team's ranks. Thread-safe.
 *
 * <p>Its memory is reached through {@link GlobalMemory} like any other, at any time. The locks are advisory: they keep
 * out only those who also lock. They are granted in order of arrival, need no help from the target's application, and
 * do not heed interrupts. A lock belongs to the thread that took it and is not reentrant; the threads of one rank take
 * turns at a target, even for a shared lock.
 *
 * <p>If a rank is lost or closes while it holds or awaits a lock, those behind it remove it. Since it may have left a
 * change half done, every other rank's pending or next attempt at that lock then throws
 * {@link RankUnavailableException} naming it, once, without taking the lock. Trying again works.
 *
 * <p>What a holder did to a part before unlocking is visible to the next holder. A rank that has no part is an
 * {@link IllegalArgumentException}.
 */
public sealed interface Window extends AutoCloseable permits OpenWindow {
    /** Returns the pointer to the first byte of a rank's part, which is 8-aligned. Involves no other rank. */
    GlobalPtr pointer(int rank);

    /** Returns the size of a rank's part. Involves no other rank. */
    long byteSize(int rank);

    /**
     * Does what {@link Communicator#barrier()} does, and checks that every rank is at a fence of this window. A
     * {@linkplain Communicator##collectives collective}.
     *
     * @throws IllegalStateException if the window is closed
     */
    void fence();

    /**
     * Waits until this thread is the only holder of the lock on a rank's part.
     *
     * @throws RankUnavailableException without the lock, if that rank is lost, or to report a lost holder or waiter
     * @throws IllegalStateException if this thread holds the lock already, or the window is closed
     */
    void lock(int rank);

    /** Waits until the lock on a rank's part has only shared holders, and joins them. Fails as {@link #lock} does. */
    void lockShared(int rank);

    /**
     * Does what {@link #lock} does, but returns false at once if anybody holds the lock or is ahead in its queue, another
     * thread of this rank included.
     */
    boolean tryLock(int rank);

    /** Does what {@link #lockShared} does, but returns false at once where that would wait. */
    boolean tryLockShared(int rank);

    /**
     * Does a {@link GlobalMemory#flush(int)}, then releases the lock on a rank's part, even if the flush throws.
     *
     * @throws IllegalStateException unless this thread holds the lock
     * @throws RankUnavailableException if that rank does not answer; should it come back, the lock is released then
     * @throws PgasException if this rank was silent for so long that the others took the lock from it
     */
    void unlock(int rank);

    /**
     * Opens this rank's part to some ranks, until {@link #awaitCompletion}. It lets one {@link #start} of each go on, and
     * waits for none of them. What this thread did before is visible to them after that.
     *
     * <p>Like the locks, these epochs are advisory. They belong to the rank, which may have one of each kind open at a time,
     * and may name itself. Each rank must name another as often as that one names it.
     *
     * @throws IllegalArgumentException if a rank is named twice
     * @throws IllegalStateException if the last post has not been awaited, or the window is closed
     * @throws RankUnavailableException if one of them is lost, after telling the rest; the epoch is then open
     */
    void post(int... origins);

    /**
     * Waits until each of some ranks has {@linkplain #post posted} for this one, which may then access their parts until
     * {@link #complete}.
     *
     * @throws IllegalArgumentException if a rank is named twice
     * @throws IllegalStateException if the last start has not been completed, or the window is closed
     * @throws RankUnavailableException with nothing started, if one of them is lost or closes first
     */
    void start(int... targets);

    /**
     * Flushes the ranks that {@link #start} named, and tells each that this one has finished, even if a flush throws.
     *
     * @throws IllegalStateException unless a start is open, or if the window is closed
     */
    void complete();

    /**
     * Waits until every rank that {@link #post} named has {@linkplain #complete completed}. What they did is then visible.
     * The epoch ends even if this throws.
     *
     * @throws IllegalStateException unless a post is open, or if the window is closed
     * @throws RankUnavailableException if one of them is lost or closes first
     */
    void awaitCompletion();

    /** Does what {@link #awaitCompletion} does if that need not wait. Otherwise it returns false, and the epoch stays open. */
    boolean testCompletion();

    /**
     * Flushes, waits until every rank has called this, and detaches this rank's part. A {@linkplain Communicator##collectives
     * collective}; closing again does nothing. If the collective fails, the part stays attached for the others until
     * this rank closes.
     *
     * <p>After a second it returns, so that an exception which is passing through it comes out. The part, and any
     * {@link Segment} that is closed meanwhile, stay attached until all have come. The next call on the cluster by this
     * thread, or by one that it starts afterwards, waits for that instead, and throws what this would have. Inside a
     * method called {@code close} or {@code unlock} that call waits only until the cluster's timeout. Threads that
     * already run do not wait, so call {@link #fence} first if they need the barrier.
     */
    @Override
    void close();
}
