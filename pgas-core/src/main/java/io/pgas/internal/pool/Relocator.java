package io.pgas.internal.pool;

/**
 * What compaction needs of the structure in one pool: that it moves its own blocks. It runs as one more operation, with the
 * pool pinned, beside other operations and other relocators, and may be stopped or killed at any step.
 *
 * <p>A block is moved by linking a copy in its place and retiring it, under one guard, as {@link Tracer} requires. A block
 * that cannot be moved now is left where it is, which costs memory and nothing else.
 */
@FunctionalInterface
public interface Relocator {
    /** Moves the blocks that the evacuation {@linkplain Evacuation#contains contains}. */
    void relocate(Guard guard, Evacuation evacuation);

    /**
     * Gives up what the structure holds and no longer needs, such as the unused part of a table. This runs before slabs are
     * chosen, and often, so it takes a few reads if there is nothing to do.
     */
    default void shrink(Guard guard, Evacuation evacuation) {}

    /**
     * Tells whether {@link #relocate} walks the whole structure, and so is worth calling only for a gain in proportion. One
     * that finds its blocks with {@link Evacuation#forEachBlock} does not.
     */
    default boolean walks() {
        return true;
    }
}
