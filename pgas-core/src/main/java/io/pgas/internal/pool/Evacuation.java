package io.pgas.internal.pool;

import java.util.function.LongConsumer;

/** The slabs of one pool that are being emptied, and what a {@link Relocator} may ask for meanwhile. One thread uses it. */
public interface Evacuation {
    /** The hazard that {@link #forEachBlock} uses. */
    int SLAB_HAZARD = Guard.HAZARDS - 1;

    /** Tells whether a block that the caller has protected should move. */
    boolean contains(long block);

    /**
     * Counts a visit to a block, and tells whether the caller may go on. If not, it notes its place in a {@link #bookmark} and
     * returns, and is called again in a later step.
     */
    default boolean mayContinue() {
        return true;
    }

    /** Returns where the walk of the part with that address stopped in the last step. */
    default Bookmark bookmark(long part) {
        return new Bookmark();
    }

    /** Tells whether steps must be short, as on a replicated shard, so that long work which cannot be divided is left undone. */
    default boolean isPaced() {
        return false;
    }

    /**
     * Names each block that is in use in those slabs, until the step ends. It stays readable during the call, through {@link #SLAB_HAZARD}, but it
     * may be retired, leaked, half written or by now free. So its contents are only a hint at where the structure links it.
     */
    void forEachBlock(LongConsumer action);

    /**
     * Returns a block for a copy, outside those slabs, or 0 if there is no room. It may take the heap a little beyond its
     * limit, so the caller must be about to retire more than it takes. Hazards stand.
     */
    long allocate(int bytes);

    /** Does the same within the heap's limit, for a caller that is about to retire too little to give a page back. */
    default long allocateWithinLimit(int bytes) {
        return allocate(bytes);
    }

    /**
     * Waits a few milliseconds at most until every other operation that is in this pool now has ended or died, and tells
     * whether they have. Reads without a guard are not waited for.
     */
    boolean awaitOperations();
}
