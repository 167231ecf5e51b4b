package io.pgas.internal.runtime;

import io.pgas.RankUnavailableException;
import io.pgas.RankUnavailableException.Outcome;
import io.pgas.internal.cluster.JobMembership;
import io.pgas.internal.cluster.Neighbours;
import io.pgas.internal.cluster.Phase;
import io.pgas.internal.cluster.RankRecord;
import io.pgas.internal.cluster.Roster;
import io.pgas.internal.collective.Collectives;
import io.pgas.internal.collective.Inboxes;
import io.pgas.internal.config.Settings;
import io.pgas.internal.host.ClusterDirectory;
import io.pgas.internal.host.Poller;
import io.pgas.internal.reclaim.RemoteHolder;
import io.pgas.internal.route.Route;
import java.nio.file.Path;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A rank of a job. It chooses the route to each peer once, at first contact, and a peer that is lost stays lost. */
final class JobMember extends Member {
    private final ClusterDirectory directory;
    private final Roster roster;
    private final JobMembership peers;
    private final RoutedMemory memory;
    private final Collectives collectives;
    final JobFailure failure;
    final WindowCloser windowCloser;

    JobMember(Settings settings, RankResources resources) {
        RankRecord identity = resources.record(settings, 0);
        Neighbours neighbours = new Neighbours();
        neighbours.use(resources.directory().roster());
        JobMembership membership = new JobMembership(identity, neighbours, listenerThread());
        super(
                settings,
                resources,
                identity,
                membership,
                transport(settings, settings.bind(), resources.transportDirectory(), settings.size()));
        this.directory = resources.directory();
        this.roster = directory.roster();
        this.peers = membership;
        CollectivePeers collectivePeers = new CollectivePeers(settings, roster, membership, routes, progress);
        this.memory = new RoutedMemory(routes, collectivePeers);
        this.collectives = new Collectives(resources.file().heap(), resources.segments(), collectivePeers);
        this.failure = new JobFailure(routes, new Inboxes(resources.file().heap()), settings.rank(), settings.size());
        this.windowCloser = new WindowCloser(routes, settings, resources.segments());
    }

    @Override
    void start() {
        routes.install(settings.rank(), this::served);
        super.start();
        watch.start();
    }

    @Override
    Route contact(int rank) {
        Poller poller = new Poller(settings.timeout());
        do {
            checkUsable(rank);
            // The network is asked first: a neighbour enters the roster before it can be heard of, so it is never
            // missed.
            boolean heardOf = view.record(rank) != null;
            RankRecord neighbour = roster.record(rank);
            if (neighbour != null || (heardOf && !peers.isNeighbour(rank))) {
                return routes.install(rank, () -> choose(rank, neighbour));
            }
        } while ((progress == null || progress.ask(endpoint -> endpoint.lookUp(rank))) && poller.pause());
        String reason = describeAbsence();
        peers.onAbsent(rank, reason);
        throw new RankUnavailableException(rank, Outcome.NOT_APPLIED, reason);
    }

    @Override
    void reviewRoute(int rank) {
        if (peers.loss(rank) != null) {
            routes.withdraw(rank);
        }
    }

    @Override
    void poll() {
        peers.poll(this::post);
        failure.poll();
        collectAndRepair();
    }

    @Override
    boolean hasDied(long holder) {
        int rank = RemoteHolder.rank(holder);
        return rank >= 0 && rank < settings.size() && roster.phase(rank) == Phase.LOST;
    }

    @Override
    RoutedMemory memory() {
        return memory;
    }

    @Override
    Collectives collectives() {
        return collectives;
    }

    @Override
    Path directory() {
        return directory.path();
    }

    @Override
    void depart(BooleanSupplier halted) {
        try {
            new Departure(settings, roster, peers, progress, () -> halted.getAsBoolean() || failure.isKnown())
                    .run(windowCloser.idle());
        } finally {
            Poller pace = new Poller(settings.timeout());
            while (failure.isSpreading() && !halted.getAsBoolean()) {
                pace.pause();
            }
        }
    }

    private void checkUsable(int rank) {
        routes.checkOpen();
        roster.checkForDeath(rank);
        String loss = peers.loss(rank);
        if (loss != null) {
            throw new RankUnavailableException(rank, Outcome.NOT_APPLIED, loss);
        }
    }

    private Route choose(int rank, @Nullable RankRecord neighbour) {
        checkUsable(rank);
        Route route = neighbour != null && settings.maps(rank)
                ? routes.map(directory.heapFile(rank), rank, neighbour.uuid())
                : routes.connect(rank, progress);
        peers.onContact(rank);
        return route;
    }
}
