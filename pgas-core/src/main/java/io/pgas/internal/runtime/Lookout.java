package io.pgas.internal.runtime;

import io.pgas.internal.config.Settings;
import io.pgas.internal.heap.HeapId;
import io.pgas.internal.host.Neighbourhood;
import io.pgas.internal.host.Neighbourhood.Neighbour;
import io.pgas.internal.network.NetworkRoute;
import io.pgas.internal.network.Progress;
import io.pgas.internal.protocol.Endpoint;
import io.pgas.internal.protocol.Phase;
import io.pgas.internal.protocol.RankRecord;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Looks at every rank of a service five times a second. It reports the neighbours' starts and deaths, withdraws routes to heaps
 * that are no longer the pinned ones, and keeps or tries a connection to each rank that is not mapped.
 */
final class Lookout {
    private static final long LOOK_AROUND_NANOS = 200_000_000;
    private static final String BACK_LATER = "; calls over Aeron work again when it has restarted";

    private final Member member;
    private final Settings settings;
    private final Routes routes;
    private final Liveness liveness;
    private final @Nullable Progress progress;
    private final Neighbourhood neighbourhood;
    private final @Nullable Standing standing;
    private final Thread thread;
    private volatile boolean stopped;

    Lookout(Member member, Neighbourhood neighbourhood, @Nullable Standing standing) {
        this.member = member;
        this.settings = member.settings;
        this.routes = member.routes;
        this.liveness = member.liveness;
        this.progress = member.progress;
        this.neighbourhood = neighbourhood;
        this.standing = standing;
        this.thread = Thread.ofPlatform()
                .name("pgas-watch-" + settings.rank())
                .daemon()
                .unstarted(this::run);
    }

    /** Takes the first look on the calling thread. */
    void start() {
        lookAround();
        thread.start();
    }

    private void run() {
        Runnable looking = new Chore(this::lookAround);
        while (!stopped) {
            LockSupport.parkNanos(LOOK_AROUND_NANOS);
            looking.run();
        }
    }

    /** Once this returns, nothing is touched again. */
    synchronized void stop() {
        stopped = true;
        LockSupport.unpark(thread);
    }

    private synchronized void lookAround() {
        if (stopped) {
            return;
        }
        neighbourhood.refresh();
        if (standing != null && member.holding != null) {
            standing.advanceAge();
            standing.review();
            member.holding.segments().releaseInherited();
        }
        routes.withdrawIf(file -> PeerHeaps.isOutdated(file, neighbourhood));
        for (int rank = 0; rank < routes.size(); rank++) {
            withdrawIfUnpinned(rank);
            lookAt(rank);
        }
        member.tidy();
    }

    private void lookAt(int rank) {
        // Before the record, which a later start would make look like an older copy's.
        long start = neighbourhood.startPin(rank);
        Neighbour neighbour = findNeighbour(rank);
        RankRecord record = neighbour == null ? null : neighbour.record();
        if (neighbour != null) {
            report(rank, neighbour, start);
        }
        if (rank == settings.rank() || progress == null) {
            return;
        }
        if (neighbour == null || !HeapId.admits(neighbourhood.pin(rank), record == null ? 0 : record.heapId())) {
            member.post(endpoint -> endpoint.connect(rank));
        } else if (settings.maps(rank)) {
            member.post(endpoint -> endpoint.disconnect(rank));
        } else if (neighbour.phase() == Phase.RUNNING) {
            member.post(endpoint -> endpoint.connect(rank));
        } else if (record != null) {
            member.post(endpoint -> abandon(endpoint, record, describeDeparture(neighbour) + BACK_LATER));
        }
    }

    /** The news of a neighbour's death may be overtaken by its next start. */
    private void abandon(Endpoint endpoint, RankRecord dead, String reason) {
        RankRecord heard = endpoint.find(dead.rank());
        if ((heard == null || heard.incarnation() <= dead.incarnation()) && endpoint.outage(dead.rank()) == null) {
            endpoint.abandon(dead.rank(), reason);
            withdrawNetworkRoute(dead.rank());
        }
        // It may come back on another host.
        endpoint.lookUp(dead.rank());
    }

    private void report(int rank, Neighbour neighbour, long start) {
        RankRecord record = neighbour.record();
        long pin = neighbourhood.pin(rank);
        if (neighbour.phase().hasReached(Phase.FINISHED)) {
            liveness.onDown(rank, describeDeparture(neighbour));
        } else if (record != null
                && (!HeapId.admits(pin, record.heapId()) || record.lineage().lacks(start))) {
            liveness.onDown(rank, HeapId.describeLoss(rank, pin, record.uuid()));
        } else if (record != null && HeapId.names(pin, record.uuid())) {
            liveness.onUp(rank, record.incarnation());
        }
    }

    void withdrawIfUnpinned(int rank) {
        boolean disowned = rank == settings.rank() && standing != null && !standing.isGood();
        if (routes.existing(rank) instanceof MappedRoute mapped
                && (disowned
                        || !HeapId.names(
                                neighbourhood.pin(rank), mapped.heap().header().uuid()))) {
            routes.withdraw(rank);
        }
    }

    void withdrawNetworkRoute(int rank) {
        if (routes.existing(rank) instanceof NetworkRoute) {
            routes.withdraw(rank);
        }
    }

    /** Returns a rank's entry in this directory, unless its pinned heap is known to be on another host. */
    @Nullable
    Neighbour findNeighbour(int rank) {
        Neighbour neighbour = neighbourhood.find(rank);
        RankRecord heard = progress == null ? null : progress.endpoint().find(rank);
        boolean moved = neighbour != null
                && heard != null
                && !isSameHeap(neighbour, heard)
                && HeapId.names(neighbourhood.pin(rank), heard.uuid())
                && progress != null
                && progress.endpoint().outage(rank) == null;
        return moved ? null : neighbour;
    }

    static boolean isSameHeap(Neighbour neighbour, RankRecord heard) {
        RankRecord record = neighbour.record();
        return record == null || record.uuid().equals(heard.uuid());
    }

    private static String describeDeparture(Neighbour neighbour) {
        return neighbour.phase() == Phase.FINISHED ? "has closed" : Membership.DIED;
    }
}
