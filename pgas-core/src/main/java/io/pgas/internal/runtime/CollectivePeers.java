package io.pgas.internal.runtime;

import io.pgas.PgasException;
import io.pgas.internal.cluster.JobMembership;
import io.pgas.internal.cluster.Phase;
import io.pgas.internal.cluster.Roster;
import io.pgas.internal.collective.Peers;
import io.pgas.internal.config.Settings;
import io.pgas.internal.network.Progress;
import io.pgas.internal.route.Absence;
import io.pgas.internal.route.Route;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Tells collectives whom it is no use waiting for. */
record CollectivePeers(
        Settings settings,
        Roster roster,
        JobMembership membership,
        Routes routes,
        @Nullable Progress progress) implements Peers {
    @Override
    public Route route(int rank) {
        return routes.to(rank);
    }

    @Override
    public @Nullable Route routeIfPresent(int rank) {
        try {
            return roster.record(rank) != null || membership.view().record(rank) != null ? routes.to(rank) : null;
        } catch (PgasException | IllegalStateException unusable) {
            return null;
        }
    }

    @Override
    public @Nullable Absence findAbsence(int awaited, long sequence) {
        routes.checkOpen();
        // Neighbours show how far they got, so one that is missing is noticed even while the awaited rank is busy.
        for (int rank = 0; rank < settings.size(); rank++) {
            boolean out = roster.phase(rank).hasReached(Phase.DEPARTED) || roster.hasGivenUp(rank);
            if (out && roster.collectivesCompleted(rank) < sequence) {
                int blamed = roster.blamedRank(rank);
                return new Absence(blamed, blamed == settings.rank() || membership.phase(blamed) == Phase.LOST);
            }
        }
        return membership.isNeighbour(awaited) ? null : absenceOf(awaited, Phase.DEPARTED);
    }

    @Override
    public boolean driveNetworkUntil(BooleanSupplier condition) {
        return progress != null && progress.spinUntil(condition);
    }

    @Override
    public @Nullable Absence departureOf(int rank) {
        routes.checkOpen();
        return absenceOf(rank, Phase.DEPARTED);
    }

    @Override
    public @Nullable Absence absenceOf(int rank) {
        return absenceOf(rank, Phase.CLOSING);
    }

    private @Nullable Absence absenceOf(int rank, Phase gone) {
        Phase phase = membership.phase(rank);
        if (phase.hasReached(gone)) {
            return new Absence(rank, phase == Phase.LOST);
        }
        if (membership.isNeighbour(rank)) {
            return null;
        }
        if (progress != null) {
            progress.post(endpoint -> endpoint.connect(rank));
        } else {
            // Waits for it to appear, and throws at the deadline.
            routes.to(rank);
        }
        return null;
    }

    /** A neighbour that could not connect gives up, and the roster tells only that it has. */
    @Override
    public String describe(Absence absence) {
        String fate = Peers.super.describe(absence);
        String mismatch = progress == null ? "" : progress.endpoint().mismatch();
        return mismatch.isEmpty() || loss(absence.rank()) != null ? fate : fate + " (" + mismatch + ")";
    }

    @Override
    public @Nullable String loss(int rank) {
        return membership.loss(rank);
    }

    @Override
    public void onGivenUp(Absence absence) {
        roster.blame(settings.rank(), absence.rank());
    }

    @Override
    public void onCompleted(long sequence) {
        roster.setCollectivesCompleted(settings.rank(), sequence);
    }
}
