package io.pgas.internal.cluster;

import java.util.BitSet;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A job's policy. A rank is watched from first contact on, and one that has died or fallen silent is lost for good. */
public final class JobMembership extends Membership {
    /**
     * Each rank tests the locks of only this many living neighbours after it, and marks deaths in the roster for the rest. So the
     * cost for each rank stays level as a host fills up.
     */
    private static final int WATCHED = 8;

    private final AtomicReferenceArray<@Nullable Phase> announced;
    private final BitSet reportedDead = new BitSet();

    public JobMembership(RankRecord self, Neighbours neighbours, Executor notifier) {
        super(self, neighbours, notifier);
        assert !self.service();
        this.announced = new AtomicReferenceArray<>(self.size());
        view.setUp(self.rank(), self.incarnation());
    }

    public boolean isNeighbour(int rank) {
        return neighbours.phase(rank) != Phase.ABSENT;
    }

    public Phase phase(int rank) {
        Phase phase = neighbours.phase(rank);
        if (phase != Phase.ABSENT) {
            return phase;
        }
        Phase heard = announced.get(rank);
        if (heard != Phase.FINISHED && view.outage(rank) != null) {
            return Phase.LOST;
        }
        return heard == null ? Phase.ABSENT : heard;
    }

    /** Says, after "rank N", why a rank is lost; null if it is not. A neighbour's death shows here before the next poll. */
    public @Nullable String loss(int rank) {
        Phase phase = neighbours.phase(rank);
        return phase == Phase.LOST ? DIED : phase == Phase.ABSENT ? view.outage(rank) : null;
    }

    /** Reports a rank as up at first contact, unless it has been lost meanwhile. */
    public void onContact(int rank) {
        synchronized (view) {
            if (loss(rank) == null) {
                if (isNeighbour(rank)) {
                    // It may have been given up before it had entered the roster.
                    view.endOutage(rank);
                }
                view.setUp(rank, 1);
            }
        }
    }

    @Override
    public void poll(Consumer<Consumer<Connections>> network) {
        int watched = 0;
        for (int distance = 1; distance < self.size(); distance++) {
            int peer = (self.rank() + distance) % self.size();
            if (watched < WATCHED) {
                neighbours.checkForDeath(peer);
            }
            Phase phase = neighbours.phase(peer);
            if (phase == Phase.LOST && !reportedDead.get(peer)) {
                view.reviewRoute(peer);
                view.setDown(peer, DIED);
                network.accept(connections -> connections.abandon(peer, DIED));
                reportedDead.set(peer);
            } else if (phase != Phase.ABSENT && !phase.hasReached(Phase.FINISHED)) {
                watched++;
            }
        }
    }

    @Override
    public @Nullable RankRecord neighbour(int rank) {
        return neighbours.phase(rank) == Phase.LOST ? null : neighbours.record(rank);
    }

    @Override
    public void onUnreachable(int rank, String reason) {
        // A neighbour that lives may only be stopped, so later calls try it again.
        if (!isNeighbour(rank)) {
            view.beginOutage(rank, reason);
            view.setDown(rank, reason);
        }
    }

    @Override
    public void onPhase(int rank, Phase phase) {
        announced.set(rank, phase);
    }
}
