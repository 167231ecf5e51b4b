package io.pgas.replication.internal.protocol;

import io.pgas.internal.route.Handler;

/** The structures of one shard, as its primary runs them. */
public interface ShardMachine {
    /** Returns the handler with that id, or throws. */
    Handler handler(int id);

    /** Does a step of housekeeping, such as compaction, which is an operation like any other. Tells whether there is more to do. */
    default boolean maintain() {
        return false;
    }

    /** Tells, cheaply and without writing, whether the passing of time calls for {@link #upkeep}. */
    default boolean needsUpkeep() {
        return false;
    }

    /** Does a step of that work, such as freeing expired entries. It too is an operation like any other. */
    default void upkeep() {}

    /** Returns the stripes of the keys that were changed since the last call, beyond those that the requests named. */
    default long takeChangedStripes() {
        return 0;
    }
}
