package io.pgas.benchmarks.workers;

import io.pgas.Pgas;
import io.pgas.RouteKind;
import java.util.Objects;

/** Joins the cluster that the environment names. */
final class Ranks {
    private Ranks() {}

    /** Fails unless the route to the last rank is the one that the row is about. */
    static Pgas join() {
        Pgas pgas = Pgas.join();
        int last = pgas.size() - 1;
        if (pgas.rank() != last) {
            RouteKind wanted =
                    Objects.equals(System.getenv("PGAS_TRANSPORT"), "aeron") ? RouteKind.AERON : RouteKind.MAPPED;
            Worker.check(pgas.routeKind(last) == wanted, "the route is not " + wanted);
        }
        return pgas;
    }
}
