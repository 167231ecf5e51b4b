package io.pgas.internal.route;

import io.pgas.RankUnavailableException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Keeps the outcome of a call for the one thread that waits for it. */
public final class Reply implements Completion {
    private final boolean publishes;
    private volatile @Nullable Object outcome;
    private volatile @Nullable Thread sleeper;

    public Reply() {
        this(false);
    }

    private Reply(boolean publishes) {
        this.publishes = publishes;
    }

    /** Returns one for a thread that waits for users' futures, and so may complete others that end meanwhile. */
    public static Reply ofFuture() {
        return new Reply(true);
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
        finish(ByteBuffer.allocate(length).order(ByteOrder.LITTLE_ENDIAN).put(0, reply, reply.position(), length));
    }

    @Override
    public void failed(RuntimeException failure) {
        finish(failure);
    }

    public boolean isDone() {
        return outcome != null;
    }

    /** Tells whether the call has failed because its rank was unavailable, and certainly had no effect. */
    public boolean wasNotApplied() {
        return outcome instanceof RankUnavailableException lost
                && lost.outcome() == RankUnavailableException.Outcome.NOT_APPLIED;
    }

    /** Parks until the call has ended, keeping the thread's interrupt flag. */
    public void sleepUntilDone() {
        sleeper = Thread.currentThread();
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

    private void finish(Object result) {
        outcome = result;
        LockSupport.unpark(sleeper);
    }
}
