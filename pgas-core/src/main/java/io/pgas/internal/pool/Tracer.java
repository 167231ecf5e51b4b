package io.pgas.internal.pool;

import java.util.function.LongConsumer;

/**
 * What a {@link Sweep} needs to know of the structure in one pool. An instance serves one sweep, which calls it with the pool
 * pinned while others work. A sweep frees no block of a pool that has no tracer.
 *
 * <p>A structure can have one only if each of its blocks is allocated and then linked or freed under one guard, is unlinked
 * and then retired under one guard, and is never linked again.
 */
@FunctionalInterface
public interface Tracer {
    /**
     * Names every block that is linked from the start of the call to its end, whether or not it counts as removed. It may
     * name other addresses too, repeat itself, and unlink and retire blocks as any operation does.
     */
    void trace(Guard guard, LongConsumer reached);

    /** Runs before the last {@link #trace}, which begins only once every operation that is under way now has ended. */
    default void prepare(Guard guard) {}

    /** Repairs the structure's own words. Every operation that was under way during the last {@link #trace} has ended. */
    default void mend(Guard guard, Tally tally) {}
}
