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
}
