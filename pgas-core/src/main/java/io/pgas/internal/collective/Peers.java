package io.pgas.internal.collective;

import io.pgas.internal.route.Absence;
import io.pgas.internal.route.Absences;
import io.pgas.internal.route.Route;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** What collectives need to know of the other ranks, which it names by their numbers in the cluster. */
public interface Peers extends Absences {
    /** Returns the route to a rank, waiting for first contact. */
    Route route(int rank);

    /** Returns the route to a rank if that needs no waiting and does not fail. */
    @Nullable
    Route routeIfPresent(int rank);

    /** Drives the network for a short while, until a condition holds. Returns false at once if another thread is doing that. */
    boolean driveNetworkUntil(BooleanSupplier condition);

    /** Tells whether a rank is lost, or has closed and will send no more, and starts watching it. */
    @Nullable
    Absence departureOf(int rank);

    /** Looks for a rank that keeps the whole cluster's collective of that number from completing, and watches the awaited one. */
    @Nullable
    Absence findAbsence(int awaited, long sequence);

    /** Records that this rank has delivered all its messages of one of the whole cluster's collectives. */
    void onCompleted(long sequence);

    /** Records for whose sake this rank has given up one of those, so that neighbours blame that rank and not this one. */
    void onGivenUp(Absence absence);
}
