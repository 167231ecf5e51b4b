package io.pgas.collections.internal.map;

import io.pgas.collections.internal.events.Batch;
import io.pgas.collections.internal.events.Position;

/** Reads a map's change feed without a subscriber's thread. */
public final class FeedPeek {
    private FeedPeek() {}

    public static Batch read(ByteMap map, int rank, Position from) {
        return map.shard(rank).get(MapOperations.CHANGES.read(), from);
    }
}
