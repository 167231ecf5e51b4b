package io.pgas.internal.runtime;

import io.pgas.internal.network.NetworkRoute;
import io.pgas.internal.network.Progress;
import io.pgas.internal.ordered.Replication;
import io.pgas.internal.protocol.ShardRouter;
import io.pgas.internal.route.Cluster;
import io.pgas.internal.route.Route;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A replicated service as its structures see it: a cluster whose ranks are the shards, none of which is ever lost or mapped. So no
 * structure has code of its own for replication.
 */
final class ReplicatedShards implements Cluster {
    private final Cluster ranks;
    private final Routes routes;
    private final List<NetworkRoute> shards;

    ReplicatedShards(Cluster ranks, Routes routes, Progress progress, LocalCopies copies) {
        this.ranks = ranks;
        this.routes = routes;
        this.shards = IntStream.range(0, Replication.SHARDS)
                .mapToObj(shard -> new NetworkRoute(ShardRouter.rankOf(shard), progress, () -> copies.of(shard)))
                .toList();
        routes.addShards(shards);
    }

    @Override
    public int rank() {
        return -1;
    }

    @Override
    public int size() {
        return shards.size();
    }

    @Override
    public Cluster ranks() {
        return ranks;
    }

    @Override
    public Route route(int shard) {
        routes.checkOpen();
        return shards.get(shard);
    }

    @Override
    public @Nullable Route existingRoute(int shard) {
        return routes.isRefusing() ? null : shards.get(shard);
    }

    @Override
    public boolean isService() {
        return true;
    }

    @Override
    public Duration timeout() {
        return ranks.timeout();
    }

    @Override
    public Executor callbacks() {
        return ranks.callbacks();
    }
}
