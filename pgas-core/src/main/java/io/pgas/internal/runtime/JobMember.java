package io.pgas.internal.runtime;

import io.pgas.RankUnavailableException;
import io.pgas.RankUnavailableException.Outcome;
import io.pgas.internal.collective.Collectives;
import io.pgas.internal.collective.Dissemination;
import io.pgas.internal.collective.Inboxes;
import io.pgas.internal.config.Settings;
import io.pgas.internal.host.ClusterDirectory;
import io.pgas.internal.host.Patience;
import io.pgas.internal.host.Roster;
import io.pgas.internal.protocol.Phase;
import io.pgas.internal.protocol.RankRecord;
import io.pgas.internal.reclaim.RemoteHolder;
import io.pgas.internal.route.Route;
import java.nio.file.Path;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A rank of a job. It chooses the route to each peer once, at first contact, and a peer that is lost stays lost. */
final class JobMember extends Member {
    private final ClusterDirectory directory;
    private final Roster roster;
    private final Membership membership;
    private final RoutedMemory memory;
    private final Collectives collectives;
    private final DeathWatch deathWatch;
    final JobFailure failure;
    final WindowCloser windowCloser;

    JobMember(Settings settings, Holding holding) {
        super(
                settings,
                holding,
                holding.record(settings, 0),
                transport(settings, settings.bind(), holding.transportDirectory(), settings.size()));
        this.directory = holding.directory();
        this.roster = directory.roster();
        this.membership = new Membership(roster, settings.size());
        CollectivePeers peers = new CollectivePeers(settings, roster, membership, routes, progress);
        this.memory = new RoutedMemory(routes, peers);
        this.collectives = new Collectives(new Dissemination(holding.file().heap(), holding.segments(), memory, peers));
        this.failure = new JobFailure(routes, new Inboxes(holding.file().heap()), settings.rank(), settings.size());
        this.windowCloser = new WindowCloser(routes, settings, holding.segments());
        this.deathWatch = new DeathWatch(roster, settings.rank(), settings.size(), this::onDeath, this::doChores);
    }

    @Override
    void start() {
        routes.install(settings.rank(), this::served);
        liveness.onUp(settings.rank(), self.incarnation());
        super.start();
        deathWatch.start();
    }

    @Override
    Route contact(int rank) {
        Patience patience = new Patience(settings.timeout());
        do {
            checkUsable(rank);
            // The network is asked first: a neighbour enters the roster before it can be heard of, so it is never
            // missed.
            boolean heardOf = progress != null && progress.endpoint().find(rank) != null;
            RankRecord neighbour = roster.record(rank);
            if (neighbour != null || (heardOf && !membership.isNeighbour(rank))) {
                return routes.install(rank, () -> choose(rank, neighbour));
            }
        } while ((progress == null || progress.ask(endpoint -> endpoint.lookUp(rank))) && patience.pause());
        String reason = describeAbsence();
        membership.onSilent(rank, reason);
        liveness.onDown(rank, reason);
        throw new RankUnavailableException(rank, Outcome.NOT_APPLIED, reason);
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
            new Departure(settings, roster, membership, progress, () -> halted.getAsBoolean() || failure.isKnown())
                    .run(windowCloser.idle());
        } finally {
            Patience pace = new Patience(settings.timeout());
            while (failure.isSpreading() && !halted.getAsBoolean()) {
                pace.pause();
            }
        }
    }

    @Override
    void release() {
        deathWatch.stop();
        super.release();
    }

    @Override
    public @Nullable RankRecord neighbour(int rank) {
        return roster.record(rank);
    }

    @Override
    public void onPhase(int rank, Phase phase) {
        membership.onPhase(rank, phase);
    }

    @Override
    public void onUnreachable(int rank, String reason) {
        // A neighbour that lives may only be stopped, so later calls try it again.
        if (!membership.isNeighbour(rank)) {
            membership.onSilent(rank, reason);
            onLost(rank, reason);
        }
    }

    private void doChores() {
        failure.poll();
        tidy();
    }

    private void onDeath(int rank) {
        onLost(rank, Membership.DIED);
    }

    private void onLost(int rank, String reason) {
        routes.withdraw(rank);
        liveness.onDown(rank, reason);
        post(endpoint -> endpoint.abandon(rank, reason));
    }

    private void checkUsable(int rank) {
        routes.checkOpen();
        roster.checkForDeath(rank);
        String loss = membership.loss(rank);
        if (loss != null) {
            throw new RankUnavailableException(rank, Outcome.NOT_APPLIED, loss);
        }
    }

    private Route choose(int rank, @Nullable RankRecord neighbour) {
        checkUsable(rank);
        Route route = neighbour != null && settings.maps(rank)
                ? routes.map(directory.heapFile(rank), rank, neighbour.uuid())
                : routes.connect(rank, progress);
        liveness.onUp(rank, 1);
        return route;
    }
}
