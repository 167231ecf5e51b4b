package io.pgas.collections.sequences;

import io.pgas.LocalCluster;
import io.pgas.Pgas;
import io.pgas.PgasConfig.Transport;
import io.pgas.RouteKind;
import io.pgas.internal.pool.Pools;
import io.pgas.internal.route.Cluster;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;

/** Tests in which one rank uses a structure whose home is the other, by a route that the subclass picks. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class TwoRanks {
    static final long HEAP_LIMIT = 96 << 20;

    final RouteKind route;
    Pgas home;
    Pgas caller;
    private LocalCluster cluster;

    TwoRanks(RouteKind route) {
        this.route = route;
    }

    @BeforeAll
    void start() {
        var transport = route == RouteKind.AERON ? Transport.AERON : Transport.SHM;
        cluster = LocalCluster.start(2, config -> config.transport(transport).heapLimit(HEAP_LIMIT));
        home = cluster.rank(0);
        caller = cluster.rank(1);
    }

    @AfterAll
    void stop() {
        cluster.close();
    }

    static String freshName() {
        return Names.homedOn(0, 2);
    }

    /** Returns how many requests the caller sends during {@code action}. */
    long requestsDuring(Runnable action) {
        long before = ((Cluster) caller).route(0).requestsSent();
        action.run();
        return ((Cluster) caller).route(0).requestsSent() - before;
    }

    /** Returns {@code count} over Aeron and 0 on the mapped route. */
    long trips(long count) {
        return route == RouteKind.AERON ? count : 0;
    }

    static long reservedBytes(Pgas rank) {
        var heap = ((Cluster) rank).route(rank.rank()).heap();
        Pools.of(heap).tidy();
        return heap.reservedBytes();
    }
}
