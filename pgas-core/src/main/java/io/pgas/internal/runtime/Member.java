package io.pgas.internal.runtime;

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
import io.pgas.internal.protocol.RankRecord;
import io.pgas.internal.reclaim.Collector;
import io.pgas.internal.route.Cluster;
import io.pgas.internal.route.Route;
import io.pgas.internal.route.Subscriber;
import io.pgas.internal.secure.SecureTransport;
import io.pgas.internal.transport.Transport;
import io.pgas.internal.transport.TransportProvider;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A process's part in its cluster: how it finds the ranks, what it makes of their absence, and how it leaves. That is all that
 * differs between a job and a service. The network calls it only after {@link #start}.
 */
abstract sealed class Member implements Host permits JobMember, ServiceMember {
    final Settings settings;
    final Routes routes;
    final Liveness liveness = new Liveness();
    final @Nullable Holding holding;
    final @Nullable Collector collector;
    final @Nullable MappedRoute own;
    final @Nullable Progress progress;

    /** This process's record, with its address. */
    final RankRecord self;

    private final CompletableFuture<Boolean> started = new CompletableFuture<>();

    private volatile @Nullable Cluster cluster;

    /** Belongs to the thread that steps the endpoint, which copies each reply before it serves again. */
    private @Nullable ByteBuffer replyRoom;

    /** Starts listening, unless {@code transport} is null. */
    Member(
            Settings settings,
            @Nullable Holding holding,
            RankRecord identity,
            TransportProvider.@Nullable Settings transport) {
        this.settings = settings;
        this.holding = holding;
        this.collector =
                holding == null ? null : new Collector(holding.file().heap(), holding.segments(), this::hasDied);
        this.routes = new Routes(settings, this::contact);
        this.own = holding == null ? null : routes.own(holding.file().heap());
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

    /** Makes this process reachable. */
    void start() {
        if (holding != null) {
            holding.directory().roster().publish(self);
        }
        started.complete(true);
    }

    /** Installs the route to a rank that has none, waiting for that rank if it may yet appear. */
    abstract Route contact(int rank);

    /** Tells whether the death of a {@link io.pgas.internal.reclaim.RemoteHolder} has been proved. */
    abstract boolean hasDied(long holder);

    /** Gives the view through which repairs reach other ranks. Call it before {@link #start}. */
    final void setCluster(Cluster view) {
        cluster = view;
    }

    /** Detaches the retired segments that no attach has come to detach, and starts the repairs that deaths call for. */
    final void tidy() {
        if (collector != null) {
            collector.collectThoroughly();
        }
        Cluster view = cluster;
        if (view == null) {
            return;
        }
        // Only ranks map a job's heaps, so there is nothing to look for until one is lost.
        if (own != null && isServing() && (settings.service() || liveness.isAnyDown())) {
            RecoveryScheduler.poll(view, own.heap());
        }
        for (int rank = 0; settings.service() && rank < routes.size(); rank++) {
            if (rank != settings.rank() && routes.existing(rank) instanceof MappedRoute peer && !liveness.isUp(rank)) {
                RecoveryScheduler.poll(view, peer.heap());
            }
        }
    }

    @Override
    public void onCallerSilent() {
        if (own != null && settings.service()) {
            new Deaths(own.heap()).suspect();
        }
    }

    abstract RoutedMemory memory();

    abstract Collectives collectives();

    /** Returns the cluster's directory on this host. */
    abstract Path directory();

    /** Does what comes between refusing new calls and letting go of the heap. */
    abstract void depart(BooleanSupplier halted);

    /** Lets go of every thread, socket and mapping. */
    void release() {
        if (progress != null) {
            progress.stop();
        }
        routes.release();
        if (holding != null) {
            holding.close();
        }
    }

    @Override
    public ByteBuffer serve(int service, ByteBuffer request) {
        if (replyRoom == null) {
            replyRoom = Wire.allocate(MemoryService.PIECE_BYTES);
        }
        return served().services().serve(service, request, replyRoom.clear());
    }

    @Override
    public void foresee(int service, int count, Supplier<ByteBuffer> requests) {
        served().services().foresee(service, count, requests);
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // Posting does not throw.
    public void whenRung(int bell, int ticket, Runnable notice) {
        served().watcher().watch(bell, ticket).thenRun(() -> betweenSteps(notice));
    }

    @Override
    public void subscribe(int service, ByteBuffer request, @Nullable Subscriber subscriber) {
        served().services().subscribe(service, request, subscriber);
    }

    @Override
    public void betweenSteps(Runnable task) {
        post(_ -> task.run());
    }

    @Override
    public void onRung(int rank, int bell) {
        if (routes.existing(rank) instanceof NetworkRoute route) {
            route.onRung(bell);
        }
    }

    final void post(Consumer<Endpoint> task) {
        if (progress != null) {
            progress.post(task);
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
                        new SplittableRandom(identity.uuid().getLeastSignificantBits() ^ System.nanoTime()),
                        System.nanoTime(),
                        Runtime.getRuntime().maxMemory()),
                settings.dedicatedThread(),
                started);
    }
}
