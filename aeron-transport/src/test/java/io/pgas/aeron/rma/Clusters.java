package io.pgas.aeron.rma;

import io.pgas.GlobalPtr;
import io.pgas.LocalCluster;
import io.pgas.RouteKind;
import java.util.List;

/** Four ranks in this JVM that reach rank 0 by the three routes: itself, rank 1 mapped, and ranks 2 and 3 over Aeron. */
final class Clusters {
    private static final List<RouteKind> ROUTES = List.of(RouteKind.OWN, RouteKind.MAPPED, RouteKind.AERON);

    private Clusters() {}

    static LocalCluster mixed() {
        return LocalCluster.start(4, config -> config.hosts(2));
    }

    /** Returns the rank that reaches rank 0 by {@code route}. */
    static int rankUsing(RouteKind route) {
        return ROUTES.indexOf(route);
    }

    static GlobalPtr stale(LocalCluster cluster) {
        try (var segment = cluster.rank(0).attach(64)) {
            return segment.pointer();
        }
    }
}
