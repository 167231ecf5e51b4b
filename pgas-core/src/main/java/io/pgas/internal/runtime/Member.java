package io.pgas.internal.runtime;

import io.pgas.internal.cluster.ClusterView;
import io.pgas.internal.cluster.Membership;
import io.pgas.internal.cluster.RankRecord;
import io.pgas.internal.collective.Collectives;
import io.pgas.internal.config.HostAndPort;
import io.pgas.internal.config.Settings;
import io.pgas.internal.heap.Deaths;
import io.pgas.internal.host.StoredServices;
import io.pgas.internal.network.NetworkRoute;
import io.pgas.internal.network.NetworkStart;
import io.pgas.internal.network.Progress;
import io.pgas.internal.protocol.Endpoint;
import io.pgas.internal.protocol.Host;
import io.pgas.internal.reclaim.Collector;
import io.pgas.internal.route.Cluster;
import io.pgas.internal.route.Handler;
import io.pgas.internal.route.Route;
import io.pgas.internal.secure.SecureTransport;
import io.pgas.internal.transport.Transport;
import io.pgas.internal.transport.TransportProvider;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * A process's part in its cluster: its heap, its routes, its network and its {@link Membership}, with the threads that drive them.
 * A job's and a service's differ in how they choose a route and how they leave. The network calls it only after {@link #start}.
 */
abstract sealed class Member implements Host permits JobMember, ServiceMember {
    final Settings settings;
    final Routes routes;
    final Membership membership;
    final ClusterView view;
    final PeriodicTask watch;
    final @Nullable RankResources resources;
    final @Nullable Collector collector;
    final @Nullable MappedRoute own;
    final @Nullable Progress progress;

    /** This process's record, with its address. */
    final RankRecord self;

    private final CompletableFuture<Boolean> started = new CompletableFuture<>();

    private volatile @Nullable Cluster cluster;

    /** Starts listening, unless {@code transport} is null. */
    Member(
            Settings settings,
            @Nullable RankResources resources,
            RankRecord identity,
            Membership membership,
            TransportProvider.@Nullable Settings transport) {
        this.settings = settings;
        this.resources = resources;
        this.membership = membership;
        this.view = membership.view();
        this.watch = new PeriodicTask("pgas-watch-" + settings.rank(), Membership.POLL_NANOS, this::poll);
        this.collector =
                resources == null ? null : new Collector(resources.file().heap(), resources.segments(), this::hasDied);
        this.routes = new Routes(settings, view, this::contact);
        this.own = resources == null ? null : routes.own(resources.file().heap());
        this.progress = transport == null ? null : startNetwork(identity, transport);
        this.self = progress == null ? identity : progress.endpoint().self();
    }

    /** Returns what the transport is told, or null if no peer can need one. */
    static TransportProvider.@Nullable Settings transport(
            Settings settings, HostAndPort bind, Path directory, int peers) {
        return settings.networked()
                ? new TransportProvider.Settings(bind.host(), bind.port(), directory, settings.mtu(), peers)
                : null;
    }

    /** Returns what runs the membership listeners: in order, on a thread that exists only while they are being told. */
    static Executor listenerThread() {
        return new ThreadPoolExecutor(
                0,
                1,
                0,
                TimeUnit.NANOSECONDS,
                new LinkedBlockingQueue<>(),
                Thread.ofPlatform().name("pgas-membership").daemon().factory());
    }

    /** Makes this process reachable. */
    void start() {
        view.setObserver(this::reviewRoute);
        if (resources != null) {
            resources.directory().roster().publish(self);
        }
        started.complete(true);
    }

    /** Installs the route to a rank that has none, waiting for that rank if it may yet appear. */
    abstract Route contact(int rank);

    /** Withdraws the route to a rank if the view no longer allows it. */
    abstract void reviewRoute(int rank);

    /** Does the periodic work, of which the {@link Membership}'s comes first. */
    abstract void poll();

    /** Tells whether the death of a {@link io.pgas.internal.reclaim.RemoteHolder} has been proved. */
    abstract boolean hasDied(long holder);

    /** Gives the cluster through which repairs reach other ranks. Call it before {@link #start}. */
    final void setCluster(Cluster running) {
        cluster = running;
    }

    /** Detaches the retired segments that no attach has come to detach, and starts compaction and the repairs that deaths call for. */
    final void collectAndRepair() {
        if (collector != null) {
            collector.collectThoroughly();
        }
        Cluster running = cluster;
        if (running == null) {
            return;
        }
        if (own != null && membership.isServing()) {
            CompactionScheduler.poll(own.heap());
            UpkeepScheduler.poll(own.heap());
        }
        // Only ranks map a job's heaps, so there is nothing to look for until one is lost.
        if (own != null && membership.isServing() && (settings.service() || view.isAnyDown())) {
            RecoveryScheduler.poll(running, own.heap());
        }
        for (int rank = 0; settings.service() && rank < routes.size(); rank++) {
            if (rank != settings.rank() && routes.existing(rank) instanceof MappedRoute peer && !view.isUp(rank)) {
                RecoveryScheduler.poll(running, peer.heap());
            }
        }
    }

    @Override
    public void onCallerSilent() {
        if (own != null && settings.service()) {
            new Deaths(own.heap()).suspect();
        }
    }

    /** Tells whether the structures lie in replicated shards. A client may have to wait for a rank to find out. */
    boolean isReplicated() {
        return false;
    }

    abstract RoutedMemory memory();

    abstract Collectives collectives();

    /** Returns the cluster's directory on this host. */
    abstract Path directory();

    /** Does what comes between refusing new calls and letting go of the heap. */
    abstract void depart(BooleanSupplier halted);

    final void stopNetwork() {
        if (progress != null) {
            // If the start has failed, the progress thread is still waiting for it.
            started.complete(true);
            progress.stop();
        }
    }

    /** Lets go of every thread, socket and mapping. */
    void release() {
        watch.stop();
        stopNetwork();
        routes.release();
        if (resources != null) {
            resources.close();
        }
    }

    @Override
    public IntFunction<Handler> handlers() {
        return own != null ? own.handlers() : id -> served().handlers().apply(id);
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // Posting does not throw.
    public void whenAdvanced(int event, int ticket, Runnable notice) {
        served().watcher().watch(event, ticket).thenRun(() -> betweenSteps(notice));
    }

    @Override
    public void betweenSteps(Runnable task) {
        post(_ -> task.run());
    }

    @Override
    public void onAdvanced(int rank, int event) {
        if (routes.existing(rank) instanceof NetworkRoute route) {
            route.onAdvanced(event);
        }
    }

    final void post(Consumer<? super Endpoint> task) {
        if (progress != null) {
            progress.post(task::accept);
        }
    }

    /** Says, after "rank N", where a rank was looked for in vain. */
    final String describeAbsence() {
        String absence = "has not appeared in " + directory() + " (PGAS_TIMEOUT is "
                + settings.timeout().toMillis() + " ms)";
        if (progress == null) {
            List<Path> others = StoredServices.ofOtherUsers(Startup.base(settings), self.cluster());
            if (!others.isEmpty()) {
                return absence + ", but " + others.getFirst() + " is another user's cluster of that name; run as that"
                        + " user, or reach it through PGAS_SEEDS with a PGAS_SECRET_FILE";
            }
            return absence
                    + "; start it with the same PGAS_CLUSTER and PGAS_DIR, or set PGAS_SEEDS to reach other hosts";
        }
        return absence + " or on the network: " + progress.ask(Endpoint::describeSeeds);
    }

    final MappedRoute served() {
        if (own == null) {
            throw new IllegalStateException("a client has no heap");
        }
        return own;
    }

    private Progress startNetwork(RankRecord identity, TransportProvider.Settings listening) {
        return NetworkStart.start(
                "pgas-progress-" + identity.rank(),
                listening,
                SecureTransport.protection(settings, listening.host()),
                (Transport transport) -> new Endpoint(
                        identity.at(settings.advertised(new HostAndPort(listening.host(), transport.port()))
                                .toString()),
                        settings.seeds().stream().map(HostAndPort::toString).toList(),
                        settings.timeout(),
                        transport,
                        this,
                        membership,
                        new SplittableRandom(identity.uuid().getLeastSignificantBits() ^ System.nanoTime()),
                        System.nanoTime(),
                        Runtime.getRuntime().maxMemory()),
                settings.dedicatedThread(),
                started);
    }
}
