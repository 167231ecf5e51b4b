package io.pgas.internal.function;

import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The ranks whose outboxes have something to write or to confirm, and where the {@link Flusher} sleeps while there are none. The sleeper
 * announces itself and then looks at the set, and an outbox does the reverse, so one of them sees the other.
 */
final class Unflushed {
    private final AtomicLongArray bits;
    private volatile @Nullable Thread sleeper;

    Unflushed(int ranks) {
        this.bits = new AtomicLongArray(Math.ceilDiv(ranks, Long.SIZE));
    }

    void add(int rank) {
        bits.getAndUpdate(rank / Long.SIZE, word -> word | 1L << rank);
        LockSupport.unpark(sleeper);
    }

    void remove(int rank) {
        bits.getAndUpdate(rank / Long.SIZE, word -> word & ~(1L << rank));
    }

    /** Applies {@code action} to each rank, and returns the sum of the results. */
    long sum(IntToLongFunction action) {
        long sum = 0;
        for (int index = 0; index < bits.length(); index++) {
            for (long word = bits.get(index); word != 0; word &= word - 1) {
                sum += action.applyAsLong(index * Long.SIZE + Long.numberOfTrailingZeros(word));
            }
        }
        return sum;
    }

    /** Sleeps while the set is empty, for at most {@code nanos}. */
    void awaitAny(long nanos) {
        sleeper = Thread.currentThread();
        if (sum(_ -> 1) == 0) {
            LockSupport.parkNanos(nanos);
        }
        sleeper = null;
    }
}
