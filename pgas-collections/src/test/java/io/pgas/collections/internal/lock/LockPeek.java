package io.pgas.collections.internal.lock;

import io.pgas.Pgas;
import io.pgas.collections.internal.names.Placement;
import io.pgas.collections.internal.names.Structure;
import io.pgas.internal.pool.Guard;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.pool.Pools;
import io.pgas.internal.route.Attachments;
import io.pgas.internal.route.Cluster;
import java.util.List;

/** Shows tests what the API does not. */
public final class LockPeek {
    private LockPeek() {}

    /** Opens a member's lock on rank 0, so that its calls go through a stand-in for the member. */
    public static ProcessLock open(Pgas member, Cluster standIn, String name) {
        Structure lock = Structure.open(standIn, name, LockKind.INSTANCE, List.of(), Placement.on(0), 0);
        return OpenLocks.of((Attachments.Owner) member).lockOf(standIn, lock);
    }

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
