package io.pgas.collections.internal.shard;

import io.pgas.internal.pool.Pool;
import java.nio.ByteBuffer;
import java.util.function.LongSupplier;

/** Names a condition of a shard that can be waited for, such as its having an element. */
public sealed interface Watch {
    /**
     * A condition in a mapped heap.
     *
     * @param waiting the word in the pool's root that whoever makes the condition true signals
     * @param nanosUntilTrue 0 if the condition holds; or else how long it stays false without a signal
     */
    record Direct(Pool pool, WaitingProcesses waiting, LongSupplier nanosUntilTrue) implements Watch {}

    /** A condition that the owner watches, and the request by which its service knows it. */
    record Shipped(int service, ByteBuffer request) implements Watch {}
}
