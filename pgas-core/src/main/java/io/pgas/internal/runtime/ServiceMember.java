package io.pgas.internal.runtime;

import io.pgas.PgasException;
import io.pgas.RankUnavailableException;
import io.pgas.RankUnavailableException.Outcome;
import io.pgas.internal.cluster.Copies;
import io.pgas.internal.cluster.HeapPins;
import io.pgas.internal.cluster.Neighbours;
import io.pgas.internal.cluster.Neighbours.Neighbour;
import io.pgas.internal.cluster.OwnHeap;
import io.pgas.internal.cluster.Phase;
import io.pgas.internal.cluster.RankRecord;
import io.pgas.internal.cluster.ServiceMembership;
import io.pgas.internal.collective.Collectives;
import io.pgas.internal.config.Settings;
import io.pgas.internal.heap.HeapFile;
import io.pgas.internal.heap.HeapHeader;
import io.pgas.internal.heap.HeapId;
import io.pgas.internal.host.ClusterDirectory;
import io.pgas.internal.host.HolderContact;
import io.pgas.internal.host.HolderFiles;
import io.pgas.internal.host.Poller;
import io.pgas.internal.host.ServiceDirectory;
import io.pgas.internal.network.Progress;
import io.pgas.internal.ordered.Replication;
import io.pgas.internal.ordered.ShardServer;
import io.pgas.internal.protocol.Endpoint;
import io.pgas.internal.reclaim.RemoteHolder;
import io.pgas.internal.route.Route;
import io.pgas.internal.transport.TransportProvider;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A rank or a client of a service. A pinned heap on this host is mapped whether or not its owner runs. */
final class ServiceMember extends Member {
    /** How long a closing rank stays for its callers to collect their last replies. */
    private static final Duration FAREWELL = Duration.ofSeconds(1);

    private final RoutedMemory memory;
    private final ServiceDirectory directory;
    private final HeapPins pins;
    private final ServiceMembership peers;
    private final PeerHeaps peerHeaps;
    private final @Nullable OwnHeap ownHeap;

    /** This rank's copies, if the service has any. */
    private volatile @Nullable Replication replication;

    /** Made when a replicated structure is first opened. */
    private volatile @Nullable LocalCopies localCopies;

    /** Whether a rank's files say how many copies there are. Guarded by {@link #watch}. */
    private boolean copiesStored;

    /** Where a client keeps the transport's files. */
    private final @Nullable ClusterDirectory scratch;

    ServiceMember(
            Settings settings,
            ServiceDirectory directory,
            @Nullable RankResources resources,
            @Nullable ClusterDirectory scratch,
            RankRecord identity,
            TransportProvider.@Nullable Settings transport) {
        Neighbours neighbours = directory.neighbours();
        Duration timeout = settings.networked() ? settings.timeout() : Duration.ZERO;
        OwnHeap ownHeap = resources == null
                ? null
                : new OwnHeap(
                        identity, resources.file().heap(), resources.copied(), neighbours, timeout, System::nanoTime);
        ServiceMembership peers =
                new ServiceMembership(identity, neighbours, ownHeap, settings::maps, listenerThread());
        super(settings, resources, identity, peers, transport);
        this.directory = directory;
        this.pins = neighbours.pins();
        this.peers = peers;
        this.ownHeap = ownHeap;
        this.scratch = scratch;
        this.memory = new RoutedMemory(routes, view);
        this.peerHeaps = new PeerHeaps(directory, routes);
    }

    @Override
    void start() {
        if (ownHeap != null) {
            routes.advanceEpoch(self.rank(), self.epoch());
            ownHeap.review();
        }
        if (self.replicated()) {
            replication = openReplication();
        }
        copiesStored = !self.copies().isOpen();
        super.start();
        Optional.ofNullable(replication).ifPresent(Replication::start);
        view.learnSize(learnSize());
        watch.runNow();
        watch.start();
    }

    @Override
    void poll() {
        directory.refresh();
        reviewCopies();
        peers.poll(this::post);
        routes.withdrawIf(peerHeaps::isOutdated);
        Optional.ofNullable(localCopies).ifPresent(LocalCopies::refresh);
        if (resources != null) {
            resources.segments().releaseOrphans();
        }
        collectAndRepair();
    }

    @Override
    void reviewRoute(int rank) {
        RankRecord heard = view.record(rank);
        if (heard != null) {
            routes.advanceEpoch(rank, heard.epoch());
        }
        Route route = routes.existing(rank);
        boolean barred = route instanceof MappedRoute mapped
                ? !HeapId.names(pins.heap(rank), mapped.heap().uuid()) || (rank == self.rank() && !peers.isServing())
                : route != null && view.outage(rank) != null;
        if (barred) {
            routes.withdraw(rank);
        }
    }

    @Override
    Route contact(int rank) {
        Poller poller = new Poller(settings.timeout());
        do {
            routes.checkOpen();
            Route route = rank == settings.rank() ? tryOwn() : tryPeer(rank);
            if (route != null) {
                return route;
            }
        } while (poller.pause());
        String delay = peerHeaps.delay(rank);
        if (delay != null) {
            throw unavailable(rank, delay);
        }
        String absence = describeAbsence();
        peers.onAbsent(rank, absence);
        throw unavailable(rank, absence);
    }

    @Override
    boolean hasDied(long holder) {
        int rank = RemoteHolder.rank(holder);
        RankRecord latest = rank < 0 || rank >= settings.size() ? null : view.record(rank);
        return latest != null && RemoteHolder.isSucceededBy(holder, latest);
    }

    @Override
    public @Nullable ShardServer shards() {
        return replication;
    }

    @Override
    boolean isReplicated() {
        Poller poller = new Poller(settings.timeout());
        while (peers.copies().isOpen()) {
            routes.checkOpen();
            watch.runNow();
            boolean isHopeless = progress != null && !progress.ask(endpoint -> endpoint.lookUp(0));
            if (peers.copies().isOpen() && (isHopeless || !poller.pause())) {
                throw describeOpenCopies();
            }
        }
        return peers.copies().isReplicated();
    }

    /** As {@link RunningRank#settingsForHolders}. A rank has left its contact by the time that it has a heap. */
    @Nullable
    Settings settingsForHolders() {
        Neighbours neighbours = directory.neighbours();
        Poller.awaitWhile(
                () -> IntStream.range(0, neighbours.limit())
                        .anyMatch(rank -> !Files.exists(directory.heapFile(rank))
                                && new Neighbour(Phase.STARTING, null).equals(neighbours.find(rank))),
                settings.timeout());
        return HolderContact.complete(directory.path(), settings);
    }

    /** A client may outlive its service, and must not read the copies of the one that is founded in its place. */
    private boolean hasOwnServicesCopies(int rank) {
        try {
            Copies stored = Copies.three(new HolderFiles(directory.path(), rank).service());
            peers.onCopies(stored);
            return stored.id() != 0 && stored.equals(peers.copies());
        } catch (IOException unreadable) {
            return false;
        }
    }

    private RankUnavailableException describeOpenCopies() {
        String refusal = peers.refusal();
        if (refusal != null) {
            return unavailable(self.rank(), refusal);
        }
        List<Integer> absent = IntStream.range(0, view.size())
                .filter(rank -> view.record(rank) == null && peers.neighbour(rank) == null)
                .boxed()
                .toList();
        String advice = absent.size() == view.size()
                ? ""
                : "; a new service that may span three hosts needs all its ranks at"
                        + " its first start, unless they have PGAS_COPIES=1";
        return unavailable(absent.isEmpty() ? 0 : absent.getFirst(), describeAbsence() + advice);
    }

    /** Starts to map the copies on this host. */
    LocalCopies localCopies() {
        LocalCopies copies = new LocalCopies(
                directory.path(),
                directory.neighbours()::limit,
                rank -> settings.maps(rank) && peers.neighbour(rank) != null,
                this::hasOwnServicesCopies);
        localCopies = copies;
        copies.refresh();
        return copies;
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
        return directory.path();
    }

    @Override
    void depart(BooleanSupplier halted) {
        watch.stop();
        Optional.ofNullable(replication).ifPresent(Replication::leave);
        Progress network = progress;
        if (network != null) {
            Poller.awaitWhile(() -> network.ask(Endpoint::hasCalls), settings.timeout());
            network.post(endpoint -> {
                endpoint.connectedRanks().forEach(endpoint::disconnect);
                endpoint.announce(Phase.FINISHED);
            });
            Poller.awaitWhile(() -> network.ask(endpoint -> endpoint.owesAnyOf(_ -> true)), FAREWELL);
        }
        if (resources != null) {
            resources.directory().roster().setPhase(settings.rank(), Phase.FINISHED);
        }
    }

    @Override
    void release() {
        watch.stop();
        if (ownHeap != null) {
            ownHeap.advanceAge();
        }
        stopNetwork();
        Optional.ofNullable(replication).ifPresent(Replication::close);
        Optional.ofNullable(localCopies).ifPresent(LocalCopies::close);
        super.release();
        directory.close();
        if (scratch != null) {
            scratch.close();
        }
        ExitHook.remove(this);
    }

    private Replication openReplication() {
        Progress network = Objects.requireNonNull(progress);
        return ServiceLoader.load(Replication.Provider.class, ServiceMember.class.getClassLoader())
                .findFirst()
                .orElseThrow(
                        () -> new PgasException(
                                "a rank of a service with three copies needs io.pgas:pgas-replication;"
                                        + " add that to the class path, run the ranks with 'pgas serve', or found the service with PGAS_COPIES=1"))
                .open(new Replication.Context(
                        directory.path(),
                        self.rank(),
                        self.size(),
                        settings.heapLimit(),
                        settings.timeout(),
                        network.endpoint().messenger(),
                        task -> network.post(_ -> task.run()),
                        Handlers::new,
                        settings.abandonedService(),
                        service -> {
                            peers.onAdmitted(service);
                            network.endpoint().onCopiesLearned();
                        }));
    }

    /** Finds out how many copies the service keeps. A rank that has come empty then stores that, and becomes a holder if need be. */
    private void reviewCopies() {
        for (int rank = 0;
                peers.copies().isOpen() && rank < directory.neighbours().limit();
                rank++) {
            Optional.ofNullable(new HolderFiles(directory.path(), rank).settled())
                    .ifPresent(peers::onCopies);
        }
        peers.reviewCopies(this::post);
        Copies copies = peers.copies();
        if (resources == null || copiesStored || copies.isOpen()) {
            return;
        }
        post(Endpoint::onCopiesLearned);
        try {
            new HolderFiles(directory.path(), self.rank()).store(copies);
            if (!copies.isReplicated()) {
                HolderContact.remove(directory.path());
            }
        } catch (IOException failure) {
            throw new PgasException("cannot write in " + directory.path() + ": " + failure.getMessage(), failure);
        }
        if (copies.isReplicated()) {
            Replication opened = openReplication();
            replication = opened;
            opened.start();
        }
        copiesStored = true;
    }

    private int learnSize() {
        Poller poller = new Poller(settings.timeout());
        do {
            directory.refresh();
            int size = directory.learnSize(view.size());
            if (size != 0) {
                return size;
            }
            // A seed that has lost its heap does not speak for itself, but tells of another rank.
        } while ((progress == null || progress.ask(endpoint -> endpoint.lookUp(0) && endpoint.lookUp(1)))
                && poller.pause());
        throw new PgasException("the service '" + self.cluster() + "' " + describeAbsence());
    }

    private @Nullable Route tryOwn() {
        OwnHeap heap = Objects.requireNonNull(ownHeap);
        heap.review();
        String refusal = heap.refusal();
        if (refusal != null) {
            throw unavailable(settings.rank(), refusal);
        }
        return heap.isUsable() ? routes.install(settings.rank(), this::served) : null;
    }

    /** Returns null if the rank is worth waiting for. */
    private @Nullable Route tryPeer(int rank) {
        directory.refresh();
        // The network is asked first: a neighbour has its heap before it can be heard of, so it is never missed.
        RankRecord heard = view.record(rank);
        String outage = view.outage(rank);
        UUID stored = storedHeap(rank);
        long pin = pins.heap(rank);
        routes.advanceEpoch(rank, HeapId.epoch(pin));
        RankRecord running = peers.neighbour(rank);
        if (stored != null && settings.maps(rank) && HeapId.names(pin, stored)) {
            return peerHeaps.tryToMap(rank, stored);
        }
        boolean mustBeMapped = heard != null && heard.uuid().equals(stored) && settings.maps(rank);
        if (heard != null && outage == null && !mustBeMapped && HeapId.admits(pin, heard.heapId())) {
            return routes.install(rank, () -> routes.connect(rank, progress));
        }
        if (running != null && (settings.maps(rank) || !running.isSameStart(heard))) {
            if (stored == null && settings.maps(rank)) {
                throw unavailable(rank, "runs, but its heap " + directory.heapFile(rank) + " has been removed");
            }
            post(endpoint -> endpoint.connect(rank));
            return null;
        }
        Neighbour neighbour = peers.findNeighbour(rank);
        if (pin != 0 && neighbour != null && neighbour.phase() != Phase.STARTING) {
            if (stored == null) {
                throw unavailable(rank, "is down, and its heap " + directory.heapFile(rank) + " has been removed");
            }
            if (!HeapId.names(pin, stored)) {
                throw unavailable(rank, HeapId.describeLoss(rank, pin, stored));
            }
        }
        if (progress != null && outage != null) {
            throw unavailable(
                    rank, progress.ask(endpoint -> Objects.requireNonNullElse(endpoint.conflict(rank), outage)));
        }
        if (outage != null && neighbour == null) {
            throw unavailable(rank, outage);
        }
        return null;
    }

    private @Nullable UUID storedHeap(int rank) {
        try {
            HeapHeader header = HeapFile.peek(directory.heapFile(rank));
            return header == null || !header.service() ? null : header.uuid();
        } catch (IOException failure) {
            throw new PgasException("cannot read the heap of rank " + rank + ": " + failure.getMessage(), failure);
        }
    }

    private static RankUnavailableException unavailable(int rank, String reason) {
        return new RankUnavailableException(rank, Outcome.NOT_APPLIED, reason);
    }
}
