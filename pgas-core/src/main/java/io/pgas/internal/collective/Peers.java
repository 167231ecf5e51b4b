package io.pgas.internal.collective;

import io.pgas.internal.route.Absence;
import io.pgas.internal.route.Absences;
import io.pgas.internal.route.Route;
import org.jspecify.annotations.Nullable;

/** What collectives need to know of the other ranks. */
public interface Peers extends Absences {
    /** Returns the route to a rank, waiting for first contact. */
    Route route(int rank);

    /** Returns the route to a rank if that needs no waiting and does not fail. */
    @Nullable
    Route routeIfPresent(int rank);

    /** Looks for a rank that keeps the collective of that number from completing, and starts watching the awaited one. */
    @Nullable
    Absence findAbsence(int awaited, long sequence);

    /** Records that this rank has delivered all its messages of a collective. */
    void onCompleted(long sequence);

    /** Records for whose sake this rank has given up, so that neighbours blame that rank and not this one. */
    void onGivenUp(Absence absence);
}
