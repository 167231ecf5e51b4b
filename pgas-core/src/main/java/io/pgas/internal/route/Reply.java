package io.pgas.internal.route;

import io.pgas.RankUnavailableException;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Keeps the outcome of a call for the one thread that waits for it. */
public final class Reply implements Completion, BooleanSupplier {
    private static final AtomicIntegerFieldUpdater<Reply> COUNTED =
            AtomicIntegerFieldUpdater.newUpdater(Reply.class, "counted");

    private final boolean publishes;
    private final @Nullable ByteBuffer room;
    private final @Nullable Runnable sleep;
    private volatile @Nullable Object outcome;
    private volatile @Nullable Thread sleeper;
    private @Nullable AtomicInteger sleepers;

    /** 1 while the sleeper is still to be taken off {@link #sleepers}, which this publishes. */
    private volatile int counted;

    public Reply() {
        this(false, null, null);
    }

    private Reply(boolean publishes, @Nullable ByteBuffer room, @Nullable Runnable sleep) {
        this.sleep = sleep;
        this.publishes = publishes;
        this.room = room;
    }

    /** Returns one for a thread that waits for users' futures, and so may complete others that end meanwhile. */
    public static Reply ofFuture() {
        return new Reply(true, null, null);
    }

    /** Returns one that keeps a reply of up to so many bytes in the same buffer, each time that it is {@link #reset}. */
    public static Reply reusable(int bytes) {
        return new Reply(false, Wire.allocate(bytes), null);
    }

    /** Returns one whose thread parks in {@code sleep} until it is done. That may give up, by failing it. */
    public static Reply sleepingIn(Runnable sleep) {
        return new Reply(false, null, sleep);
    }

    /** Makes this ready for another call, when its last has ended. That one's end may still wake the next waiter, in vain. */
    public void reset() {
        outcome = null;
        if (sleeper != null) {
            sleeper = null;
        }
    }

    /** Tells whether the waiting thread may run what was {@linkplain Route#defer deferred}. */
    public boolean publishes() {
        return publishes;
    }

    /** Ends the wait with an empty reply. */
    public void wake() {
        finish(ByteBuffer.allocate(0));
    }

    @Override
    public void succeeded(ByteBuffer reply) {
        int length = reply.remaining();
        ByteBuffer copy =
                room != null && length <= room.capacity() ? room.clear().limit(length) : Wire.allocate(length);
        finish(copy.put(0, reply, reply.position(), length));
    }

    @Override
    public void failed(RuntimeException failure) {
        finish(failure);
    }

    public boolean isDone() {
        return outcome != null;
    }

    /** Does what {@link #isDone} does, so that a wait for this needs no lambda. */
    @Override
    public boolean getAsBoolean() {
        return isDone();
    }

    /** Tells whether the call has failed because its rank was unavailable, and certainly had no effect. */
    public boolean wasNotApplied() {
        return outcome instanceof RankUnavailableException lost
                && lost.outcome() == RankUnavailableException.Outcome.NOT_APPLIED;
    }

    /** Does what {@link #sleepUntilDone()} does, and takes one off a count as soon as the call ends, which is before its thread runs. */
    public void sleepUntilDone(AtomicInteger sleepers) {
        this.sleepers = sleepers;
        counted = 1;
        try {
            sleepUntilDone();
        } finally {
            uncount();
        }
    }

    /** Parks until the call has ended, keeping the thread's interrupt flag. */
    public void sleepUntilDone() {
        sleeper = Thread.currentThread();
        if (sleep != null) {
            sleep.run();
        }
        boolean interrupted = false;
        while (outcome == null) {
            LockSupport.park(this);
            interrupted |= Thread.interrupted();
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    /** Returns the reply of a call that has ended, or throws its failure with the waiting thread's stack. */
    public ByteBuffer get() {
        return switch (outcome) {
            case ByteBuffer reply -> reply;
            case RuntimeException failure -> throw (RuntimeException) failure.fillInStackTrace();
            case null, default -> throw new IllegalStateException("the call has not ended");
        };
    }

    private void uncount() {
        if (counted == 1 && COUNTED.compareAndSet(this, 1, 0) && sleepers != null) {
            sleepers.decrementAndGet();
        }
    }

    private void finish(Object result) {
        // Before the outcome, after which this may be reset and have another sleeper.
        uncount();
        outcome = result;
        LockSupport.unpark(sleeper);
    }
}
