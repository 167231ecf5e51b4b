package io.pgas.stress.jcstress;

import static io.pgas.RouteKind.AERON;
import static io.pgas.RouteKind.MAPPED;
import static io.pgas.RouteKind.OWN;

import io.pgas.RouteKind;
import java.util.List;
import java.util.Locale;

/**
 * How the two ranks that act reach the two ranks that are home to the words. The first takes one route to the first home and the
 * other route to the second home; the second does the opposite.
 */
enum Routes {
    ALL_OWN(OWN, OWN, List.of(0, 0, 0, 0)),
    ALL_MAPPED(MAPPED, MAPPED, List.of(0, 1, 2, 3)),
    ALL_AERON(AERON, AERON, List.of(0, 1, 2, 3)),
    OWN_AND_MAPPED(OWN, MAPPED, List.of(0, 1, 0, 1)),
    OWN_AND_AERON(OWN, AERON, List.of(0, 1, 0, 1)),
    MAPPED_AND_AERON(MAPPED, AERON, List.of(0, 2, 1, 3));

    /** The system property that tells a forked JVM which to use. */
    static final String PROPERTY = "pgas.test.routes";

    final RouteKind near;
    final RouteKind far;
    final int firstActor;
    final int secondActor;
    final int firstHome;
    final int secondHome;

    Routes(RouteKind near, RouteKind far, List<Integer> ranks) {
        this.near = near;
        this.far = far;
        this.firstActor = ranks.get(0);
        this.secondActor = ranks.get(1);
        this.firstHome = ranks.get(2);
        this.secondHome = ranks.get(3);
    }

    boolean isMixed() {
        return near != far;
    }

    boolean usesAeron() {
        return far == AERON;
    }

    /** Returns the name on the command line and in the report, such as "own" or "own+aeron". */
    String label() {
        return (isMixed() ? near + "+" + far : near.name()).toLowerCase(Locale.ROOT);
    }
}
