package io.pgas.internal.runtime;

import io.pgas.PgasException;
import io.pgas.RankUnavailableException;
import io.pgas.RankUnavailableException.Outcome;
import io.pgas.internal.collective.Collectives;
import io.pgas.internal.config.Settings;
import io.pgas.internal.heap.HeapFile;
import io.pgas.internal.heap.HeapHeader;
import io.pgas.internal.heap.HeapId;
import io.pgas.internal.host.ClusterDirectory;
import io.pgas.internal.host.Neighbourhood;
import io.pgas.internal.host.Neighbourhood.Neighbour;
import io.pgas.internal.host.Patience;
import io.pgas.internal.network.NetworkRoute;
import io.pgas.internal.protocol.Endpoint;
import io.pgas.internal.protocol.Phase;
import io.pgas.internal.protocol.RankRecord;
import io.pgas.internal.route.Route;
import io.pgas.internal.transport.TransportProvider;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A rank or a client of a service. No absence is final here. A pinned heap on this host is mapped whether or not its owner runs;
 * to every other rank a connection is kept, or tried again and again, which is how restarts, moves and lost heaps come to light.
 */
final class ServiceMember extends Member {
    private static final long LOOK_AROUND_NANOS = 200_000_000;

    /** How long a closing rank stays for its callers to collect their last replies. */
    private static final Duration FAREWELL = Duration.ofSeconds(1);

    private static final String BACK_LATER = "; calls over Aeron work again when it has restarted";

    private final RoutedMemory memory;
    private final Neighbourhood neighbourhood;
    private final @Nullable Standing standing;

    /** Where a client keeps the transport's files. */
    private final @Nullable ClusterDirectory scratch;

    /** The ranks that have not appeared within a whole timeout, and are no longer waited for. */
    private final Map<Integer, String> absences = new ConcurrentHashMap<>();

    private final Thread lookout;
    private volatile boolean leaving;

    ServiceMember(
            Settings settings,
            Neighbourhood neighbourhood,
            @Nullable Holding holding,
            @Nullable ClusterDirectory scratch,
            RankRecord identity,
            TransportProvider.@Nullable Settings transport) {
        super(settings, holding, identity, transport);
        this.neighbourhood = neighbourhood;
        this.scratch = scratch;
        this.memory = new RoutedMemory(routes, liveness, CALLBACKS);
        this.standing = holding == null ? null : new Standing(settings, identity, neighbourhood);
        this.lookout = Thread.ofPlatform().name("pgas-watch-" + settings.rank()).daemon().unstarted(this::keepLookout);
    }

    @Override
    void start() {
        if (standing != null) {
            routes.advanceEpoch(self.rank(), self.epoch());
            standing.review();
        }
        super.start();
        routes.setSize(learnSize());
        lookAround();
        lookout.start();
    }

    @Override
    Route contact(int rank) {
        Patience patience = new Patience(settings.timeout());
        do {
            routes.checkOpen();
            Route route = rank == settings.rank() ? tryOwn() : tryPeer(rank);
            if (route != null) {
                absences.remove(rank);
                return route;
            }
            String absence = absences.get(rank);
            if (absence != null && neighbourhood.find(rank) == null) {
                throw unavailable(rank, absence);
            }
        } while (patience.pause());
        String absence = describeAbsence();
        absences.put(rank, absence);
        liveness.onDown(rank, absence);
        throw unavailable(rank, absence);
    }

    @Override
    RoutedMemory memory() {
        return memory;
    }

    @Override
    Collectives collectives() {
        throw new UnsupportedOperationException((settings.isClient()
                        ? "a client takes no part in collectives"
                        : "a service has no collectives, because its ranks come and go")
                + "; share values through a named map or queue, or run a job");
    }

    @Override
    Path directory() {
        return neighbourhood.path();
    }

    @Override
    void depart(BooleanSupplier halted) {
        stopLookout();
        if (progress != null) {
            Patience calls = new Patience(settings.timeout());
            boolean inTime = true;
            while (inTime && progress.ask(Endpoint::hasCalls)) {
                inTime = calls.pause();
            }
            progress.post(endpoint -> {
                endpoint.connectedRanks().forEach(endpoint::disconnect);
                endpoint.announce(Phase.FINISHED);
            });
            Patience farewell = new Patience(FAREWELL);
            inTime = true;
            while (inTime && progress.ask(endpoint -> endpoint.owesAnyOf(_ -> true))) {
                inTime = farewell.pause();
            }
        }
        if (holding != null) {
            holding.directory().roster().setPhase(settings.rank(), Phase.FINISHED);
        }
    }

    @Override
    void release() {
        stopLookout();
        super.release();
        neighbourhood.close();
        if (scratch != null) {
            scratch.close();
        }
    }

    @Override
    public @Nullable RankRecord neighbour(int rank) {
        Neighbour neighbour = neighbourhood.find(rank);
        RankRecord record = neighbour == null || neighbour.phase() != Phase.RUNNING ? null : neighbour.record();
        return record != null && HeapId.admits(neighbourhood.pin(rank), record.heapId()) ? record : null;
    }

    @Override
    public long pin(RankRecord peer) {
        // A neighbour pins its heap itself, when its probation is over.
        Neighbour neighbour = neighbourhood.find(peer.rank());
        routes.advanceEpoch(peer.rank(), peer.epoch());
        return neighbour != null && isSameHeap(neighbour, peer)
                ? neighbourhood.pin(peer.rank())
                : neighbourhood.offerPin(peer.rank(), peer.heapId());
    }

    @Override
    public void onPhase(int rank, Phase phase) {
        // The only change in a service is a rank's closing, which also makes it unreachable.
    }

    @Override
    public void onReachable(RankRecord peer) {
        if (findNeighbour(peer.rank()) == null) {
            liveness.onUp(peer.rank(), peer.incarnation());
        }
        if (standing != null) {
            standing.onAcceptedBy(peer.rank());
        }
    }

    @Override
    public void onUnreachable(int rank, String reason) {
        if (findNeighbour(rank) == null) {
            liveness.onDown(rank, reason);
        }
        withdrawNetworkRoute(rank);
    }

    @Override
    public void onDisowned(long pin) {
        if (standing != null) {
            standing.onDisowned(pin);
            withdrawIfUnpinned(settings.rank());
        }
    }

    @Override
    public boolean isServing() {
        return standing != null && standing.isGood();
    }

    @Override
    public @Nullable String refusal() {
        String loss = standing == null ? null : standing.loss();
        return loss == null ? null : "rank " + settings.rank() + " " + loss;
    }

    private int learnSize() {
        Patience patience = new Patience(settings.timeout());
        do {
            neighbourhood.refresh();
            int size = neighbourhood.learnSize(progress == null ? 0 : progress.endpoint().size());
            if (size != 0) {
                return size;
            }
            // A seed that has lost its heap does not speak for itself, but tells of another rank.
        } while ((progress == null || progress.ask(endpoint -> endpoint.lookUp(0) && endpoint.lookUp(1))) && patience.pause());
        throw new PgasException("the service '" + self.cluster() + "' " + describeAbsence());
    }

    private @Nullable Route tryOwn() {
        Standing own = Objects.requireNonNull(standing);
        own.review();
        String loss = own.loss();
        if (loss != null) {
            throw unavailable(settings.rank(), loss);
        }
        return own.isGood() ? routes.install(settings.rank(), this::served) : null;
    }

    /** Returns null if the rank is worth waiting for. */
    private @Nullable Route tryPeer(int rank) {
        neighbourhood.refresh();
        // The network is asked first: a neighbour has its heap before it can be heard of, so it is never missed.
        RankRecord heard = progress == null ? null : progress.endpoint().find(rank);
        String outage = progress == null ? null : progress.endpoint().outage(rank);
        UUID stored = storedHeap(rank);
        long pin = neighbourhood.pin(rank);
        routes.advanceEpoch(rank, HeapId.epoch(pin));
        RankRecord running = neighbour(rank);
        if (stored != null && settings.maps(rank) && HeapId.names(pin, stored)) {
            return routes.install(rank, () -> routes.map(neighbourhood.heapFile(rank), rank, stored));
        }
        boolean mustBeMapped = heard != null && heard.uuid().equals(stored) && settings.maps(rank);
        if (heard != null && outage == null && !mustBeMapped && HeapId.admits(pin, heard.heapId())) {
            return routes.install(rank, () -> routes.connect(rank, progress));
        }
        if (running != null && (settings.maps(rank) || !running.equals(heard))) {
            if (stored == null && settings.maps(rank)) {
                throw unavailable(rank, "runs, but its heap " + neighbourhood.heapFile(rank) + " has been removed");
            }
            post(endpoint -> endpoint.connect(rank));
            return null;
        }
        Neighbour neighbour = findNeighbour(rank);
        if (pin != 0 && neighbour != null && neighbour.phase() != Phase.STARTING) {
            if (stored == null) {
                throw unavailable(rank, "is down, and its heap " + neighbourhood.heapFile(rank) + " has been removed");
            }
            if (!HeapId.names(pin, stored)) {
                throw unavailable(rank, HeapId.describeLoss(rank, pin));
            }
        }
        if (progress != null && outage != null) {
            throw unavailable(rank, Objects.requireNonNullElse(progress.ask(endpoint -> endpoint.conflict(rank)), outage));
        }
        return null;
    }

    private @Nullable UUID storedHeap(int rank) {
        try {
            HeapHeader header = HeapFile.peek(neighbourhood.heapFile(rank));
            return header == null || !header.service() ? null : header.uuid();
        } catch (IOException failure) {
            throw new PgasException("cannot read the heap of rank " + rank + ": " + failure.getMessage(), failure);
        }
    }

    private void keepLookout() {
        boolean troubled = false;
        while (!leaving) {
            LockSupport.parkNanos(LOOK_AROUND_NANOS);
            try {
                lookAround();
                troubled = false;
            } catch (PgasException failure) {
                System.getLogger("io.pgas").log(troubled ? Level.DEBUG : Level.WARNING, failure.getMessage(), failure);
                troubled = true;
            }
        }
    }

    /** Once this returns, the lookout touches nothing again. */
    private synchronized void stopLookout() {
        leaving = true;
        LockSupport.unpark(lookout);
    }

    private synchronized void lookAround() {
        if (leaving) {
            return;
        }
        neighbourhood.refresh();
        if (standing != null && holding != null) {
            standing.review();
            holding.segments().releaseInherited();
        }
        routes.withdrawRemoved();
        for (int rank = 0; rank < routes.size(); rank++) {
            withdrawIfUnpinned(rank);
            lookAt(rank);
        }
    }

    private void lookAt(int rank) {
        Neighbour neighbour = findNeighbour(rank);
        RankRecord record = neighbour == null ? null : neighbour.record();
        if (neighbour != null) {
            report(rank, neighbour);
        }
        if (rank == settings.rank() || progress == null) {
            return;
        }
        if (neighbour == null || !HeapId.admits(neighbourhood.pin(rank), record == null ? 0 : record.heapId())) {
            post(endpoint -> endpoint.connect(rank));
        } else if (settings.maps(rank)) {
            post(endpoint -> endpoint.disconnect(rank));
        } else if (neighbour.phase() == Phase.RUNNING) {
            post(endpoint -> endpoint.connect(rank));
        } else if (record != null) {
            post(endpoint -> abandon(endpoint, record, describeDeparture(neighbour) + BACK_LATER));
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

    private void report(int rank, Neighbour neighbour) {
        RankRecord record = neighbour.record();
        long pin = neighbourhood.pin(rank);
        if (neighbour.phase().hasReached(Phase.FINISHED)) {
            liveness.onDown(rank, describeDeparture(neighbour));
        } else if (record != null && HeapId.names(pin, record.uuid())) {
            liveness.onUp(rank, record.incarnation());
        } else if (record != null && !HeapId.admits(pin, record.heapId())) {
            liveness.onDown(rank, HeapId.describeLoss(rank, pin));
        }
    }

    private void withdrawIfUnpinned(int rank) {
        if (routes.existing(rank) instanceof MappedRoute mapped
                && !HeapId.names(neighbourhood.pin(rank), mapped.heap().header().uuid())) {
            routes.withdraw(rank);
        }
    }

    private void withdrawNetworkRoute(int rank) {
        if (routes.existing(rank) instanceof NetworkRoute) {
            routes.withdraw(rank);
        }
    }

    /** Returns a rank's entry in this directory, unless its pinned heap is known to be on another host. */
    private @Nullable Neighbour findNeighbour(int rank) {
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

    private static boolean isSameHeap(Neighbour neighbour, RankRecord heard) {
        RankRecord record = neighbour.record();
        return record == null || record.uuid().equals(heard.uuid());
    }

    private static String describeDeparture(Neighbour neighbour) {
        return neighbour.phase() == Phase.FINISHED ? "has closed" : Membership.DIED;
    }

    private static RankUnavailableException unavailable(int rank, String reason) {
        return new RankUnavailableException(rank, Outcome.NOT_APPLIED, reason);
    }
}
