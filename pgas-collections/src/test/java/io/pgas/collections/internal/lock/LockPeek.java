package io.pgas.collections.internal.lock;

import io.pgas.Pgas;
import io.pgas.collections.internal.names.Placement;
import io.pgas.collections.internal.names.Structure;
import io.pgas.internal.pool.Guard;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.pool.Pools;
import io.pgas.internal.route.Cluster;
import java.util.List;

/** Shows tests what the API does not. */
public final class LockPeek {
    private LockPeek() {}

    /** Returns how many places are taken in the line of a lock that exists on that rank. */
    public static int waiters(Pgas home, String name) {
        Cluster cluster = (Cluster) home;
        Structure lock = Structure.open(cluster, name, LockKind.INSTANCE, List.of(), Placement.on(home.rank()), 0);
        Pool pool =
                Pools.of(cluster.route(home.rank()).heap()).open(lock.token(home.rank()), LockKind.INSTANCE.poolKind());
        try (Guard _ = pool.enter()) {
            return Long.bitCount(pool.memory().getLongVolatile(pool.root() + LockRoot.PLACES));
        }
    }
}
