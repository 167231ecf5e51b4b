package io.pgas.internal.runtime;

import io.pgas.GlobalMemory;
import io.pgas.GlobalPtr;
import io.pgas.Pgas;
import io.pgas.PgasException;
import io.pgas.RouteKind;
import io.pgas.Segment;
import io.pgas.internal.collective.Collectives;
import io.pgas.internal.collective.Dissemination;
import io.pgas.internal.config.HostAndPort;
import io.pgas.internal.config.Settings;
import io.pgas.internal.heap.HeapFile;
import io.pgas.internal.heap.SegmentAllocator;
import io.pgas.internal.host.ClusterDirectory;
import io.pgas.internal.network.NetworkRoute;
import io.pgas.internal.network.NetworkStart;
import io.pgas.internal.network.Progress;
import io.pgas.internal.protocol.Endpoint;
import io.pgas.internal.protocol.Host;
import io.pgas.internal.protocol.Phase;
import io.pgas.internal.protocol.RankRecord;
import io.pgas.internal.route.Cluster;
import io.pgas.internal.route.Route;
import io.pgas.internal.secure.SecureTransport;
import io.pgas.internal.transport.Transport;
import io.pgas.internal.transport.TransportProvider;
import java.lang.System.Logger.Level;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Puts the parts of a rank together, and takes them apart again. */
public final class RunningRank implements Pgas, Cluster {
    private final Settings settings;
    private final ClusterDirectory directory;
    private final HeapFile heap;
    private final ExecutorService watcherThreads;
    private final MappedRoute own;
    private final SegmentAllocator segments;
    private final Membership membership;
    private final @Nullable Progress progress;
    private final Routes routes;
    private final RoutedMemory memory;
    private final Collectives collectives;
    private final DeathWatch deathWatch;
    private final ReentrantLock closing = new ReentrantLock();
    private volatile boolean halted;
    private boolean released;

    private RunningRank(Settings settings, ClusterDirectory directory, HeapFile heap, CompletableFuture<?> ready) {
        this.settings = settings;
        this.directory = directory;
        this.heap = heap;
        this.watcherThreads = Executors.newCachedThreadPool(Thread.ofPlatform()
                .name("pgas-bell-" + settings.rank())
                .daemon()
                .factory());
        this.own = new MappedRoute(RouteKind.OWN, heap.heap(), watcherThreads);
        this.segments = new SegmentAllocator(heap.heap());
        this.membership = new Membership(directory.roster(), settings.size());
        this.progress = settings.networked() ? startNetwork(settings, directory, heap, new NetworkHost(), ready) : null;
        this.routes = new Routes(settings, directory, membership, own, progress, watcherThreads);
        CollectivePeers peers = new CollectivePeers(settings, directory.roster(), membership, routes, progress);
        this.memory = new RoutedMemory(routes, peers, callbacks());
        this.collectives = new Collectives(new Dissemination(heap.heap(), segments, memory, peers));
        this.deathWatch = new DeathWatch(directory.roster(), settings.rank(), settings.size(), this::onDeath);
    }

    static RunningRank start(Settings settings, ClusterDirectory directory, HeapFile heap) {
        CompletableFuture<Boolean> ready = new CompletableFuture<>();
        RunningRank rank = new RunningRank(settings, directory, heap, ready);
        Progress progress = rank.progress;
        RankRecord listening = progress == null ? null : progress.endpoint().find(settings.rank());
        directory.roster().publish(listening == null ? record(settings, heap, "") : listening);
        ready.complete(true);
        rank.deathWatch.start();
        return rank;
    }

    @Override
    public int rank() {
        return settings.rank();
    }

    @Override
    public int size() {
        return settings.size();
    }

    @Override
    public GlobalMemory memory() {
        return memory;
    }

    @Override
    public Segment attach(long bytes) {
        routes.checkOpen();
        return segments.attach(bytes);
    }

    @Override
    public RouteKind routeKind(int rank) {
        return routes.to(rank).kind();
    }

    @Override
    public Route route(int rank) {
        return routes.to(rank);
    }

    @Override
    public Executor callbacks() {
        return Thread::startVirtualThread;
    }

    @Override
    public void barrier() {
        memory.flushAround(collectives::barrier);
    }

    @Override
    public GlobalPtr broadcast(int root, GlobalPtr pointer) {
        return collectives.broadcast(root, pointer);
    }

    @Override
    public List<GlobalPtr> allGather(GlobalPtr pointer) {
        return collectives.allGather(pointer);
    }

    /** Returns the ranks to which this one has opened a connection. */
    public List<Integer> connectedRanks() {
        return progress == null ? List.of() : progress.ask(Endpoint::connectedRanks);
    }

    /** Returns how many frames and datagrams were dropped as garbage, forged or replayed. */
    public long refusedFrames() {
        return progress == null ? 0 : progress.ask(endpoint -> endpoint.refusedFrames() + endpoint.malformedFrames());
    }

    @Override
    public void close() {
        closing.lock();
        try {
            if (!released) {
                routes.close();
                depart();
            }
        } finally {
            release();
            closing.unlock();
        }
        memory.finish(!halted);
    }

    /** Goes at once, without waiting for anybody. To its peers this rank is then lost, as if it had been killed. */
    public void halt() {
        halted = true;
        routes.close();
        if (progress != null) {
            progress.stop();
        }
        close();
    }

    @Override
    public String toString() {
        return "Pgas[rank " + rank() + " of " + size() + " in " + directory.path() + "]";
    }

    private void depart() {
        try {
            if (!halted) {
                routes.drain();
                new Departure(settings, directory.roster(), membership, progress, () -> halted).run();
            }
        } catch (PgasException | IllegalStateException cutShort) {
            System.getLogger("io.pgas").log(Level.DEBUG, "leaving without waiting for the other ranks", cutShort);
        }
    }

    private void release() {
        if (released) {
            return;
        }
        released = true;
        deathWatch.stop();
        if (progress != null) {
            progress.stop();
        }
        segments.close();
        routes.unmapPeers();
        heap.close();
        watcherThreads.shutdown();
        directory.close();
    }

    private void onDeath(int rank) {
        routes.withdraw(rank);
        if (progress != null) {
            progress.post(endpoint -> endpoint.abandon(rank, Membership.DIED));
        }
    }

    private static Progress startNetwork(
            Settings settings, ClusterDirectory directory, HeapFile heap, Host host, CompletableFuture<?> ready) {
        TransportProvider.Settings transportSettings = new TransportProvider.Settings(
                settings.bind().host(),
                settings.bind().port(),
                directory.transportDirectory(settings.rank(), heap.heap().incarnation()),
                settings.mtu(),
                settings.size());
        return NetworkStart.start(
                "pgas-progress-" + settings.rank(),
                transportSettings,
                SecureTransport.protection(settings),
                (Transport transport) -> new Endpoint(
                        record(
                                settings,
                                heap,
                                settings.advertised(transport.port()).toString()),
                        settings.seeds().stream().map(HostAndPort::toString).toList(),
                        settings.timeout(),
                        transport,
                        host,
                        new SplittableRandom(heap.heap().header().uuid().getLeastSignificantBits() ^ System.nanoTime()),
                        System.nanoTime()),
                ready);
    }

    private static RankRecord record(Settings settings, HeapFile heap, String address) {
        return new RankRecord(
                address,
                settings.cluster() == null ? "" : settings.cluster(),
                settings.rank(),
                settings.size(),
                heap.heap().incarnation(),
                heap.heap().header().uuid(),
                false);
    }

    /** What the protocol needs of this rank. It is first called after construction has ended. */
    private final class NetworkHost implements Host {
        @Override
        public ByteBuffer serve(int service, ByteBuffer request) {
            return own.serve(service, request);
        }

        @Override
        @SuppressWarnings("FutureReturnValueIgnored") // Posting does not throw.
        public void whenRung(int bell, int ticket, Runnable notice) {
            own.watcher().watch(bell, ticket).thenRun(() -> post(_ -> notice.run()));
        }

        @Override
        public @Nullable RankRecord neighbour(int rank) {
            return directory.roster().record(rank);
        }

        @Override
        public void onRung(int rank, int bell) {
            if (routes.existing(rank) instanceof NetworkRoute route) {
                route.onRung(bell);
            }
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
                routes.withdraw(rank);
                post(endpoint -> endpoint.abandon(rank, reason));
            }
        }

        private void post(Consumer<Endpoint> task) {
            if (progress != null) {
                progress.post(task);
            }
        }
    }
}
