package io.pgas.internal.runtime;

import io.pgas.GlobalMemory;
import io.pgas.GlobalPtr;
import io.pgas.MembershipEvent;
import io.pgas.Pgas;
import io.pgas.PgasException;
import io.pgas.PgasMetrics;
import io.pgas.PointerGuard;
import io.pgas.RankUnavailableException;
import io.pgas.RouteKind;
import io.pgas.Segment;
import io.pgas.internal.cluster.RankRecord;
import io.pgas.internal.collective.Collectives;
import io.pgas.internal.config.Settings;
import io.pgas.internal.heap.WordAccess;
import io.pgas.internal.host.Poller;
import io.pgas.internal.network.Progress;
import io.pgas.internal.ordered.Replication;
import io.pgas.internal.ordered.Survey;
import io.pgas.internal.protocol.Endpoint;
import io.pgas.internal.reclaim.Collector;
import io.pgas.internal.reclaim.Reclamation;
import io.pgas.internal.reclaim.RemoteHolder;
import io.pgas.internal.route.Attachments;
import io.pgas.internal.route.Cluster;
import io.pgas.internal.route.Route;
import io.pgas.internal.window.WindowHost;
import io.pgas.internal.window.Windows;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A rank or a client that has joined: the public calls, over whichever {@link Member} its settings ask for. */
public final class RunningRank extends CollectiveCalls implements Pgas, Cluster, WindowHost, Attachments.Owner {
    private final Member member;
    private final Settings settings;
    private final @Nullable Progress progress;
    private final Routes routes;
    private final int rank;
    private final @Nullable WordAccess[] mapped;
    private final @Nullable Collector collector;
    private final RoutedMemory memory;
    private final Windows windows;
    private final Reclamation reclamation;
    private final @Nullable JmxEntry jmx;
    private final Attachments attachments = new Attachments();
    private final ReentrantLock closing = new ReentrantLock();
    private volatile boolean halted;
    private final CompletableFuture<Boolean> left = new CompletableFuture<>();
    private boolean closed;

    /** Guarded by this object's monitor. */
    private @Nullable Cluster shards;

    RunningRank(Member member) {
        this.member = member;
        this.settings = member.settings;
        this.progress = member.progress;
        this.routes = member.routes;
        this.rank = settings.rank();
        this.mapped = routes.mappedAccess();
        this.collector = member.collector;
        this.memory = member.memory();
        this.windows = new Windows(this, memory::flushAround);
        this.reclamation =
                new Reclamation(memory, memory::routeTo, RemoteHolder.of(member.self), member.self.address());
        this.jmx = settings.jmx() ? new JmxEntry(member.self, new LiveMetrics(member)) : null;
        if (progress != null) {
            progress.whenFailed(failure -> {
                member.routes.fail(() -> new PgasException(String.valueOf(failure.getMessage()), failure.getCause()));
                member.view.onNetworkFailed(String.valueOf(failure.getMessage()));
                System.getLogger("io.pgas").log(Level.ERROR, "the network has failed", failure.getCause());
            });
        }
    }

    @Override
    public int rank() {
        return rank;
    }

    @Override
    public int size() {
        return routes.size();
    }

    @Override
    public GlobalMemory memory() {
        return memory;
    }

    @Override
    public Segment attach(long bytes) {
        Collector own = collector;
        if (own == null) {
            routes.checkOpen();
            throw new UnsupportedOperationException("a client has no heap to attach a segment in; keep the data in a"
                    + " named map or queue, or give this process a PGAS_RANK");
        }
        if (mapped[rank] == null) {
            routes.checkOpen();
            // A heap that stands in for a lost one hands out no pointers.
            routes.to(rank);
        }
        return own.attach(bytes);
    }

    @Override
    public PointerGuard guard() {
        routes.checkOpen();
        return reclamation.guard();
    }

    @Override
    public void retire(GlobalPtr segment) {
        reclamation.retire(segment);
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
    public Cluster structures() {
        if (!member.isReplicated()) {
            return this;
        }
        if (progress == null) {
            throw new PgasException(
                    "this service keeps three copies, so even a caller on a holder's host needs the network;"
                            + " leave PGAS_TRANSPORT unset, and set PGAS_SEEDS or join once a holder has started here");
        }
        synchronized (this) {
            if (shards == null) {
                shards = new ReplicatedShards(this, routes, progress, ((ServiceMember) member).localCopies());
            }
            return shards;
        }
    }

    @Override
    public @Nullable Route existingRoute(int rank) {
        return routes.existing(rank);
    }

    @Override
    public int epoch(int rank) {
        return routes.epoch(rank);
    }

    @Override
    public boolean isService() {
        return member instanceof ServiceMember;
    }

    @Override
    public Duration timeout() {
        return settings.timeout();
    }

    @Override
    public Executor callbacks() {
        return routes.callbacks();
    }

    @Override
    public Attachments attachments() {
        return attachments;
    }

    @Override
    public int clusterRank(int other) {
        routes.checkRank(other);
        return other;
    }

    @Override
    Collectives collectives() {
        return member.collectives();
    }

    @Override
    RoutedMemory routedMemory() {
        return memory;
    }

    @Override
    Windows windows() {
        return windows;
    }

    @Override
    public PgasMetrics metrics() {
        return new LiveMetrics(member);
    }

    @Override
    public void addMembershipListener(Consumer<? super MembershipEvent> listener) {
        member.view.addListener(listener);
    }

    @Override
    public void removeMembershipListener(Consumer<? super MembershipEvent> listener) {
        member.view.removeListener(listener);
    }

    /** Runs work that other ranks depend on. Its calls do not wait for a window's close, and are admitted until the rank has left. */
    public static void runWhileClosing(Runnable task) {
        CallAdmission.runInternal(task);
    }

    /** Drives the network, if there is one, for a short while or until a peer's write has made a condition true; and tells which. */
    public boolean driveNetworkUntil(BooleanSupplier condition) {
        return progress != null && progress.spinUntil(condition);
    }

    /** Returns the address at which a rank was last heard to listen; empty if none. */
    public String addressOf(int rank) {
        RankRecord record = member.view.record(rank);
        record = record == null ? member.membership.neighbour(rank) : record;
        return record == null ? "" : record.address();
    }

    /** Returns the latest news of a rank, for which it waits up to the timeout if there is none yet. No listener can delay it. */
    public @Nullable MembershipEvent awaitNewsOf(int rank, Duration timeout) {
        Poller poller = new Poller(timeout);
        do {
            for (MembershipEvent state : member.view.states()) {
                if (state.rank() == rank) {
                    return state;
                }
            }
        } while (poller.pause());
        return null;
    }

    /** Tells whether this is of a replicated service. It is false too if, within the timeout, no rank has appeared that could say. */
    public boolean keepsCopies() {
        try {
            return member.isReplicated();
        } catch (RankUnavailableException unknown) {
            return false;
        }
    }

    /** Returns the way to ask the holders of a replicated service about themselves. */
    public Survey.Asker holders() {
        var _ = structures();
        Progress network = Objects.requireNonNull(progress);
        return Survey.through(network.endpoint().messenger(), task -> network.post(_ -> task.run()));
    }

    /** Returns the settings with which this client, which has no network, reaches the holders beside it; null if there are none. */
    @Nullable
    Settings settingsForHolders() {
        return ((ServiceMember) member).settingsForHolders();
    }

    /** Returns the ranks to which this one has opened a connection. */
    public List<Integer> connectedRanks() {
        return progress == null ? List.of() : progress.ask(Endpoint::connectedRanks);
    }

    public boolean hasNetworkFailed() {
        return progress != null && progress.hasFailed();
    }

    /** Waits until the network has failed, which is never if there is none, and returns the cause. */
    public Throwable awaitNetworkFailure() throws InterruptedException {
        while (progress == null) {
            Thread.sleep(Long.MAX_VALUE);
        }
        return progress.awaitFailure();
    }

    /** Returns how many frames and datagrams were dropped as garbage, forged or replayed. */
    public long refusedFrames() {
        return progress == null ? 0 : progress.ask(endpoint -> endpoint.refusedFrames() + endpoint.malformedFrames());
    }

    @Override
    public void closeWindow(Collectives group, Runnable collective) {
        ((JobMember) member).windowCloser.close(group, collective);
    }

    /**
     * Waits only briefly for a job's other ranks, since an exception may be passing through, which they would never see. The
     * rank then leaves in the background.
     */
    @Override
    public void close() {
        if (!(member instanceof JobMember job) || size() == 1) {
            closeAndWait();
            return;
        }
        closing.lock();
        try {
            if (startClosing()) {
                // No daemon, so that the JVM stays for the other ranks when main returns.
                Thread.ofPlatform().name("pgas-close-" + rank).daemon(false).start(this::leave);
                if (!Closing.awaitBriefly(left)) {
                    ExitWatch.start(left, job.failure::report);
                }
            }
        } finally {
            closing.unlock();
        }
        finish();
    }

    /** Closes, and returns only when this rank has left. */
    public void closeAndWait() {
        closing.lock();
        try {
            if (startClosing()) {
                leave();
            }
        } finally {
            closing.unlock();
        }
        left.join();
        finish();
    }

    /** Goes at once, without waiting for anybody. To its peers this rank is then lost, as if it had been killed. */
    public void halt() {
        halted = true;
        routes.stop();
        member.stopNetwork();
        closeAndWait();
    }

    /** Halts, after handing over any shards that this leads, so that their callers need not wait for its silence to be noticed. */
    void handOverAndHalt() {
        if (!isHalted() && member.shards() instanceof Replication holder) {
            holder.leave();
        }
        halt();
    }

    @Override
    public String toString() {
        return "Pgas[" + (settings.isClient() ? "client" : "rank " + rank()) + " of " + size() + " in "
                + member.directory() + "]";
    }

    /** Refuses new calls and completes those in flight. Returns false if that had been done. */
    private boolean startClosing() {
        if (closed) {
            return false;
        }
        routes.close();
        unlessHalted(() -> {
            runWhileClosing(attachments::onClosing);
            reclamation.leave();
            routes.drain();
        });
        closed = true;
        return true;
    }

    private void leave() {
        try {
            unlessHalted(() -> member.depart(this::isHalted));
        } finally {
            try {
                routes.stop();
                if (jmx != null) {
                    jmx.close();
                }
                member.release();
            } finally {
                left.complete(true);
            }
        }
    }

    /** A rank whose network has failed can serve nobody, so it goes at once too. */
    private boolean isHalted() {
        return halted || hasNetworkFailed();
    }

    private void unlessHalted(Runnable step) {
        try {
            if (!isHalted()) {
                step.run();
            }
        } catch (PgasException | IllegalStateException cutShort) {
            System.getLogger("io.pgas").log(Level.DEBUG, "leaving without waiting for the other ranks", cutShort);
        }
    }

    /** Throws the failures that no call has. */
    private void finish() {
        memory.finish(!halted);
        if (!halted && member instanceof JobMember job) {
            job.windowCloser.throwFailure();
        }
    }
}
