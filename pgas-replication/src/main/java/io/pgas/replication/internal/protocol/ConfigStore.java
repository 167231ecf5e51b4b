package io.pgas.replication.internal.protocol;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the holders agree on by consensus, as far as this one has learned it. Nothing here waits. */
public interface ConfigStore {
    /** Returns a configuration that a shard has had, or null if none is known yet. Its epoch never falls. */
    @Nullable
    ShardConfig config(int shard);

    /** Returns the ranks that may hold a shard, the most suitable first. No two share a host. */
    List<Integer> candidates(int shard);

    /** Asks for a shard's next configuration. That happens at any later time or never, and only if no other has come first. */
    void propose(int shard, ShardConfig next);
}
