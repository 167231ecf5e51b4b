package io.pgas.collections.internal.shard;

import io.pgas.internal.pool.Pool;
import java.util.function.LongSupplier;

/**
 * A {@link Condition} in a mapped heap.
 *
 * @param waiting the word in the pool's root that whoever makes the condition true signals
 * @param nanosUntilTrue 0 if the condition holds; or else how long it stays false without a signal
 * @param isBroadcast whether a change concerns all who wait on that word, each with a condition of its own
 */
public record Watch(Pool pool, WaitingProcesses waiting, LongSupplier nanosUntilTrue, boolean isBroadcast) {
    /** Makes a watch for something that one waiter will take. */
    public Watch(Pool pool, WaitingProcesses waiting, LongSupplier nanosUntilTrue) {
        this(pool, waiting, nanosUntilTrue, false);
    }
}
