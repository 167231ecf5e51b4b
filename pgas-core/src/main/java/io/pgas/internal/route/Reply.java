package io.pgas.internal.route;

import io.pgas.RankUnavailableException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Keeps the outcome of a call for the one thread that waits for it. */
public final class Reply implements Completion {
    private volatile @Nullable Object outcome;
    private volatile @Nullable Thread sleeper;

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
