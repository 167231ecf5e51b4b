package io.pgas.internal.runtime;

import io.pgas.PgasException;
import io.pgas.RankUnavailableException;
import io.pgas.RankUnavailableException.Outcome;
import io.pgas.RouteKind;
import io.pgas.internal.config.Settings;
import io.pgas.internal.heap.HeapFile;
import io.pgas.internal.heap.PointerLayout;
import io.pgas.internal.heap.SegmentAccess;
import io.pgas.internal.host.ClusterDirectory;
import io.pgas.internal.host.Patience;
import io.pgas.internal.network.NetworkRoute;
import io.pgas.internal.network.Progress;
import io.pgas.internal.protocol.Endpoint;
import io.pgas.internal.protocol.RankRecord;
import io.pgas.internal.route.Route;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/** Chooses the route to each peer, once, at first contact, and withdraws it when the peer is lost. */
final class Routes {
    private final Settings settings;
    private final ClusterDirectory directory;
    private final Membership membership;
    private final @Nullable Progress progress;
    private final Executor watcherThreads;
    private final AtomicReferenceArray<@Nullable Route> byRank;

    /** The shortcut that word operations take. It has an element for every rank that a pointer can name. */
    private final @Nullable SegmentAccess[] mappedAccess = new SegmentAccess[PointerLayout.MAX_RANKS];

    private final List<HeapFile> mappings = new ArrayList<>();
    private final List<NetworkRoute> networkRoutes = new CopyOnWriteArrayList<>();
    private volatile boolean closed;

    Routes(
            Settings settings,
            ClusterDirectory directory,
            Membership membership,
            MappedRoute own,
            @Nullable Progress progress,
            Executor watcherThreads) {
        this.settings = settings;
        this.directory = directory;
        this.membership = membership;
        this.progress = progress;
        this.watcherThreads = watcherThreads;
        this.byRank = new AtomicReferenceArray<>(settings.size());
        byRank.set(settings.rank(), own);
        mappedAccess[settings.rank()] = own.heap().access();
    }

    int size() {
        return settings.size();
    }

    @Nullable
    SegmentAccess[] mappedAccess() {
        return mappedAccess;
    }

    void checkRank(int rank) {
        if (rank < 0 || rank >= byRank.length()) {
            throw new IllegalArgumentException("there is no rank " + rank + "; the ranks are 0 to " + (size() - 1));
        }
    }

    Route to(int rank) {
        checkRank(rank);
        Route route = byRank.get(rank);
        return route != null ? route : contact(rank);
    }

    /** Returns the route to a rank if there is one already. */
    @Nullable
    Route existing(int rank) {
        return byRank.get(rank);
    }

    void checkOpen() {
        if (closed) {
            throw new IllegalStateException("rank " + settings.rank() + " has closed; join again to go on");
        }
    }

    /** Waits for everything in flight. */
    void drain() {
        for (NetworkRoute route : networkRoutes) {
            route.drain();
        }
    }

    /** Stops using a lost rank. Its heap stays mapped, since threads may be in the middle of an access. */
    synchronized void withdraw(int rank) {
        byRank.set(rank, null);
        mappedAccess[rank] = null;
    }

    /** Refuses new operations. */
    synchronized void close() {
        closed = true;
        Arrays.fill(mappedAccess, null);
        for (int rank = 0; rank < size(); rank++) {
            byRank.set(rank, null);
        }
    }

    synchronized void unmapPeers() {
        mappings.forEach(HeapFile::close);
    }

    private Route contact(int rank) {
        Patience patience = new Patience(settings.timeout());
        do {
            checkUsable(rank);
            // The network is asked first: a neighbour enters the roster before it can be heard of, so it is never
            // missed.
            boolean heardOf = progress != null && progress.endpoint().find(rank) != null;
            RankRecord neighbour = directory.roster().record(rank);
            if (neighbour != null || (heardOf && !membership.isNeighbour(rank))) {
                return install(rank, neighbour);
            }
        } while ((progress == null || progress.ask(endpoint -> endpoint.lookUp(rank))) && patience.pause());
        String reason = describeAbsence();
        membership.onSilent(rank, reason);
        throw new RankUnavailableException(rank, Outcome.NOT_APPLIED, reason);
    }

    private void checkUsable(int rank) {
        checkOpen();
        directory.roster().checkForDeath(rank);
        String loss = membership.loss(rank);
        if (loss != null) {
            throw new RankUnavailableException(rank, Outcome.NOT_APPLIED, loss);
        }
    }

    private synchronized Route install(int rank, @Nullable RankRecord neighbour) {
        checkUsable(rank);
        Route route = byRank.get(rank);
        if (route == null) {
            route = neighbour != null && settings.maps(rank) ? map(neighbour) : connect(rank);
            byRank.set(rank, route);
        }
        return route;
    }

    private Route map(RankRecord peer) {
        HeapFile file;
        try {
            file = HeapFile.open(directory.heapFile(peer.rank()));
        } catch (IOException failure) {
            throw new PgasException(
                    "cannot map the heap of rank " + peer.rank() + ": " + failure.getMessage(), failure);
        }
        if (!file.heap().header().uuid().equals(peer.uuid())) {
            file.close();
            throw new PgasException(directory.heapFile(peer.rank()) + " is not the heap that rank " + peer.rank()
                    + " uses; something has replaced the file");
        }
        mappings.add(file);
        mappedAccess[peer.rank()] = file.heap().access();
        return new MappedRoute(RouteKind.MAPPED, file.heap(), watcherThreads);
    }

    private Route connect(int rank) {
        if (progress == null) {
            throw new IllegalStateException("settings that do not map a neighbour start the network");
        }
        NetworkRoute route = new NetworkRoute(rank, progress);
        networkRoutes.add(route);
        return route;
    }

    private String describeAbsence() {
        String absence = "has not appeared in " + directory.path() + " (PGAS_TIMEOUT is "
                + settings.timeout().toMillis() + " ms)";
        if (progress == null) {
            return absence
                    + "; start it with the same PGAS_CLUSTER and PGAS_DIR, or set PGAS_SEEDS to reach other hosts";
        }
        return absence + " or on the network: " + progress.ask(Endpoint::describeSeeds);
    }
}
