package io.pgas.internal.pool;

import java.util.List;
import java.util.function.Consumer;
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

    /**
     * Walks the structure in a heap that nobody else uses, adds each of its blocks to {@code reached}, and throws {@link
     * io.pgas.internal.memory.Damage}'s error if its words break an invariant.
     */
    default void check(Guard guard, ReachedBlocks reached) {
        throw new UnsupportedOperationException("this kind of structure cannot be checked");
    }

    /**
     * Returns the steps of a repair that needs no trace. They come first, and each begins only once every operation that
     * was under way during the one before has ended. A sweep may stop after any of them, or die in one.
     */
    default List<Consumer<Guard>> repairs(Tally tally) {
        return List.of();
    }

    /** Runs before the last {@link #trace}, which begins only once every operation that is under way now has ended. */
    default void prepare(Guard guard) {}

    /** Repairs the structure's own words. Every operation that was under way during the last {@link #trace} has ended. */
    default void mend(Guard guard, Tally tally) {}
}
