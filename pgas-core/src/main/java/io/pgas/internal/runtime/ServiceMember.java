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
import io.pgas.internal.protocol.Endpoint;
import io.pgas.internal.protocol.Phase;
import io.pgas.internal.protocol.RankRecord;
import io.pgas.internal.reclaim.RemoteHolder;
import io.pgas.internal.route.Route;
import io.pgas.internal.transport.TransportProvider;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A rank or a client of a service. No absence is final here. A pinned heap on this host is mapped whether or not its owner runs;
 * to every other rank a connection is kept, or tried again and again, which is how restarts, moves and lost heaps come to light.
 */
final class ServiceMember extends Member {
    /** How long a closing rank stays for its callers to collect their last replies. */
    private static final Duration FAREWELL = Duration.ofSeconds(1);

    private final RoutedMemory memory;
    private final Neighbourhood neighbourhood;
    private final @Nullable Standing standing;

    /** Where a client keeps the transport's files. */
    private final @Nullable ClusterDirectory scratch;

    /** The ranks that have not appeared within a whole timeout, and are no longer waited for. */
    private final Map<Integer, String> absences = new ConcurrentHashMap<>();

    private final PeerHeaps peerHeaps;
    private final Lookout lookout;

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
        this.memory = new RoutedMemory(routes, liveness);
        this.standing = holding == null ? null : new Standing(settings, identity, holding, neighbourhood);
        this.peerHeaps = new PeerHeaps(neighbourhood, routes);
        this.lookout = new Lookout(this, neighbourhood, standing);
    }

    @Override
    void start() {
        if (standing != null) {
            routes.advanceEpoch(self.rank(), self.epoch());
            standing.review();
        }
        super.start();
        routes.setSize(learnSize());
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
        if (peerHeaps.isBusy(rank)) {
            throw unavailable(rank, HeapAdmission.describeBusy(neighbourhood.heapFile(rank)));
        }
        String absence = describeAbsence();
        absences.put(rank, absence);
        liveness.onDown(rank, absence);
        throw unavailable(rank, absence);
    }

    @Override
    boolean hasDied(long holder) {
        int rank = RemoteHolder.rank(holder);
        RankRecord latest = progress == null || rank < 0 || rank >= settings.size()
                ? null
                : progress.endpoint().find(rank);
        return latest != null && RemoteHolder.isSucceededBy(holder, latest);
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
        lookout.stop();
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
        lookout.stop();
        if (standing != null) {
            standing.advanceAge();
        }
        super.release();
        neighbourhood.close();
        if (scratch != null) {
            scratch.close();
        }
        ExitHook.remove(this);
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
        return neighbour != null && Lookout.isSameHeap(neighbour, peer)
                ? neighbourhood.pin(peer.rank())
                : neighbourhood.offerPin(peer.rank(), peer.heapId());
    }

    @Override
    public long pinStart(RankRecord peer) {
        return neighbourhood.offerStart(peer.rank(), peer.lineage());
    }

    @Override
    public void onPhase(int rank, Phase phase) {
        // The only change in a service is a rank's closing, which also makes it unreachable.
    }

    @Override
    public void onReachable(RankRecord peer) {
        if (lookout.findNeighbour(peer.rank()) == null) {
            liveness.onUp(peer.rank(), peer.incarnation());
        }
        if (standing != null) {
            standing.onAcceptedBy(peer.rank());
        }
    }

    @Override
    public void onUnreachable(int rank, String reason) {
        if (lookout.findNeighbour(rank) == null) {
            liveness.onDown(rank, reason);
        }
        lookout.withdrawNetworkRoute(rank);
    }

    @Override
    public void onDisowned(long pin, long start) {
        if (standing != null) {
            standing.onDisowned(pin, start);
            lookout.withdrawIfUnpinned(settings.rank());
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
            int size = neighbourhood.learnSize(
                    progress == null ? 0 : progress.endpoint().size());
            if (size != 0) {
                return size;
            }
            // A seed that has lost its heap does not speak for itself, but tells of another rank.
        } while ((progress == null || progress.ask(endpoint -> endpoint.lookUp(0) && endpoint.lookUp(1)))
                && patience.pause());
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
            return peerHeaps.tryToMap(rank, stored);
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
        Neighbour neighbour = lookout.findNeighbour(rank);
        if (pin != 0 && neighbour != null && neighbour.phase() != Phase.STARTING) {
            if (stored == null) {
                throw unavailable(rank, "is down, and its heap " + neighbourhood.heapFile(rank) + " has been removed");
            }
            if (!HeapId.names(pin, stored)) {
                throw unavailable(rank, HeapId.describeLoss(rank, pin, stored));
            }
        }
        if (progress != null && outage != null) {
            throw unavailable(
                    rank, progress.ask(endpoint -> Objects.requireNonNullElse(endpoint.conflict(rank), outage)));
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

    private static RankUnavailableException unavailable(int rank, String reason) {
        return new RankUnavailableException(rank, Outcome.NOT_APPLIED, reason);
    }
}
