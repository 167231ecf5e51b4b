package io.pgas.collections.internal.map;

import io.pgas.collections.internal.events.Batch;
import io.pgas.collections.internal.events.Position;
import io.pgas.collections.internal.names.Structure;

/** Lets the tests of other packages read the changes that a map retains, which no new subscriber is given. */
public final class Feeds {
    private Feeds() {}

    public static Batch read(Structure map, int rank, Position from) {
        return map.shard(MapOperations.TABLE, rank).get(MapOperations.CHANGES.read(), from);
    }
}
