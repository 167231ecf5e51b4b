package io.pgas.replication.internal.consensus;

import io.pgas.internal.host.HolderFiles;
import io.pgas.internal.ordered.HolderReport.Identity;
import io.pgas.internal.ordered.Replication;
import io.pgas.internal.route.Responder;
import io.pgas.internal.wire.MessageBuilder;
import io.pgas.internal.wire.Wire;
import io.pgas.replication.internal.consensus.Founding.Report;
import io.pgas.replication.internal.consensus.VoterLink.Kind;
import io.pgas.replication.internal.protocol.ShardConfig;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A holder's voter. Its own thread finds or founds the service, keeps Ratis running, and takes proposals to the leader. Neither it nor
 * Ratis ever holds up the network's thread.
 */
public final class Consensus implements AutoCloseable {
    /** The holder. The network's thread calls it. */
    public interface Listener {
        /** Tells how far its copy of each shard has got. */
        List<CopyState> copies();

        /** Keeps or makes the copies that a first agreement names, and empties all others. It may be asked again after a kill. */
        void found(Agreement first);

        /** Takes a later agreement than the last. */
        void onAgreed(Agreement agreement);
    }

    private static final Kind[] KINDS = Kind.values();
    private static final long PAUSE_MILLIS = 250;
    private static final long SHORT_PAUSE_MILLIS = 50;
    private static final long LONGEST_ANSWER_SECONDS = 5;
    private static final long QUIET_NANOS = TimeUnit.SECONDS.toNanos(10);

    private final Replication.Context context;
    private final Listener listener;
    private final HolderFiles holder;
    private final VoterFiles files;
    private final Founding search;
    private final VoterLink link;
    private final Thread thread;
    private final ExecutorService workers;
    private final Map<Integer, ShardConfig> proposals = new ConcurrentHashMap<>();
    private final Set<Integer> drains = ConcurrentHashMap.newKeySet();
    private final Semaphore wakeUps = new Semaphore(0);
    private volatile @Nullable Agreement founding;
    private volatile @Nullable Agreement latest;
    private volatile @Nullable Ratis ratis;
    private volatile boolean closed;
    private volatile long service;

    /** The last agreement that changed the holders. */
    private volatile @Nullable Agreement roll;

    /** The leader that another holder has named, for one that has no vote. */
    private volatile int reportedLeader = -1;

    private int nextToAsk;

    public Consensus(Replication.Context context, Listener listener) throws IOException {
        this.context = context;
        this.listener = listener;
        this.holder = new HolderFiles(context.directory(), context.rank());
        this.files = new VoterFiles(holder);
        this.link = new VoterLink(context);
        this.search = new Founding(context, link);
        this.service = holder.service();
        this.roll = files.holders();
        Agreement stored = files.founding();
        this.founding = stored == null || stored.id() == context.abandonedService() ? null : stored;
        Thread.Builder threads =
                Thread.ofPlatform().name("pgas-voter-" + context.rank()).daemon();
        this.thread = threads.unstarted(this::run);
        // Ratis finds classes through its threads' loader.
        thread.setContextClassLoader(Consensus.class.getClassLoader());
        this.workers = Executors.newCachedThreadPool(threads.factory());
    }

    public void start() {
        thread.start();
    }

    /** Takes another voter's request, on the network's thread. */
    public void serve(ByteBuffer request, Responder responder) {
        Kind kind = Wire.getConstant(request, KINDS);
        if (kind == Kind.REPORT) {
            responder.respond(VoterLink.answer(report().encode()));
            return;
        }
        if (kind == Kind.LATEST) {
            Agreement known = latest;
            MessageBuilder reply = new MessageBuilder().putInt(leader());
            if (known != null && known.version() > Wire.getLong(request)) {
                known.write(reply);
            }
            responder.respond(VoterLink.answer(reply.build()));
            return;
        }
        ByteBuffer body = Wire.allocate(request.remaining()).put(request).flip();
        // A caller sends nothing more while several of its requests are unanswered, so each must end.
        var _ = CompletableFuture.supplyAsync(() -> answer(kind, body), workers)
                .orTimeout(LONGEST_ANSWER_SECONDS, TimeUnit.SECONDS)
                .exceptionally(VoterLink::refusal)
                .thenAccept(reply -> context.network().execute(() -> responder.respond(reply)));
    }

    /** As {@link io.pgas.replication.internal.protocol.ConfigStore#propose}. Those of several shards share an entry. */
    public void propose(int shard, ShardConfig next) {
        proposals.put(shard, next);
        wakeUps.release();
    }

    /** Proposes, once, to empty and remove a holder. */
    public void drain(int rank) {
        drains.add(rank);
        wakeUps.release();
    }

    public Voter voter() {
        return files.voter;
    }

    /** Tells whether this holder votes, and knows a leader. */
    public boolean hasLeader() {
        return leader() >= 0;
    }

    /** Tells whether this holder, or one that it has asked, knows a leader. */
    public boolean canPropose() {
        return hasLeader() || reportedLeader >= 0;
    }

    /** Returns the voters of the log's latest configuration, or none if this holder has no log. */
    public List<Identity> voters() {
        Ratis running = ratis;
        return running == null ? List.of() : running.voters();
    }

    /** Says, after "rank N", why this holder may take no entries; empty if it may. */
    public String obstacle() {
        Agreement first = founding;
        Agreement known = latest;
        if (first == null || known == null) {
            return search.obstacle();
        }
        if (known.holders().contains(files.voter)) {
            return "";
        }
        if (known.retired().contains(files.voter)) {
            return "has been drained; stop it, and remove its files with 'pgas clean' if it is to join again";
        }
        // The sets that name this rank count on its being on another host.
        return known.holders().stream()
                .filter(other -> other.host() == files.voter.host() && !hadOneHost(first, other.rank(), context.rank()))
                .map(other -> "has come to the directory of rank " + other.rank()
                        + ", or to a copy of it; give it an empty" + " PGAS_DIR on another host")
                .findFirst()
                .orElse("");
    }

    /** Tells whether the service is known to have no voter left. */
    public boolean isLost() {
        return founding == null && search.isLost();
    }

    /** Gives up the lead of the voters. */
    public void leave() {
        Ratis running = ratis;
        try {
            if (running != null) {
                running.resign();
            }
        } catch (IOException failure) {
            log(Level.DEBUG, "the other voters will have to hold an election", failure);
        }
    }

    @Override
    public void close() {
        closed = true;
        wakeUps.release();
        link.close();
        CompletableFuture.runAsync(this::awaitThread, workers).join();
        workers.shutdown();
    }

    private void awaitThread() {
        try {
            thread.join();
        } catch (InterruptedException impossible) {
            Thread.currentThread().interrupt();
        }
    }

    private Report report() {
        boolean isFree = founding == null && (service == 0 || service == context.abandonedService());
        return new Report(files.voter, service, isFree, listener.copies(), roll, founding);
    }

    private int leader() {
        Ratis running = ratis;
        return running == null || !running.isRunning() ? -1 : running.leader();
    }

    private static boolean hadOneHost(Agreement first, int rank, int other) {
        Voter one = first.holder(rank);
        Voter two = first.holder(other);
        return rank == other || (one != null && two != null && one.host() == two.host());
    }

    private ByteBuffer answer(Kind kind, ByteBuffer body) {
        Ratis running = ratis;
        try {
            if (running == null) {
                throw new IOException("rank " + context.rank() + " does not vote yet");
            }
            return VoterLink.answer(
                    kind == Kind.PROPOSE ? running.submit(body).get() : RatisRpc.serve(running.server(), kind, body));
        } catch (IOException | ExecutionException | InterruptedException | RuntimeException failure) {
            return VoterLink.refusal(failure);
        }
    }

    private void run() {
        long quietUntil = System.nanoTime() + QUIET_NANOS;
        while (!closed) {
            try {
                Agreement first = founding;
                if (first != null) {
                    vote(first);
                } else if (join()) {
                    continue;
                }
                if (!obstacle().isEmpty() && System.nanoTime() - quietUntil > 0) {
                    quietUntil = System.nanoTime() + 6 * QUIET_NANOS;
                    log(Level.WARNING, "rank " + context.rank() + " " + obstacle(), null);
                }
                var _ = wakeUps.tryAcquire(
                        founding == null || !proposals.isEmpty() ? SHORT_PAUSE_MILLIS : PAUSE_MILLIS,
                        TimeUnit.MILLISECONDS);
                wakeUps.drainPermits();
            } catch (IOException | InterruptedException | RuntimeException | OutOfMemoryError failure) {
                if (!closed && System.nanoTime() - quietUntil > 0) {
                    quietUntil = System.nanoTime() + 6 * QUIET_NANOS;
                    log(Level.WARNING, "rank " + context.rank() + " cannot vote, and keeps trying", failure);
                }
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(PAUSE_MILLIS));
            }
        }
        stopRatis();
    }

    /** The copies are made before the agreement is stored, so a founder that is killed in between makes them again. */
    private boolean join() throws IOException {
        Agreement first = search.attempt(onNetwork(this::report));
        if (first != null) {
            if (first.holders().contains(files.voter)) {
                var _ = onNetwork(() -> {
                    listener.found(first);
                    return true;
                });
            }
            files.storeFounding(first);
            roll = first;
            founding = first;
        }
        return first != null;
    }

    private void vote(Agreement first) throws IOException {
        if (latest == null) {
            if (service != first.id()) {
                holder.storeService(first.id());
                service = first.id();
            }
            context.network().execute(() -> context.onAdmitted().accept(first.id()));
            learn(first);
        }
        Agreement known = Objects.requireNonNull(latest);
        Agreement stored = roll;
        if (stored == null
                || (known.version() > stored.version() && !known.holders().equals(stored.holders()))) {
            files.storeHolders(known);
            roll = known;
        }
        keepRatisRunning(first, known);
        int leader = leader();
        if (leader < 0) {
            askForLatest(known);
            leader = reportedLeader;
        } else {
            reportedLeader = -1;
        }
        MessageBuilder commands = leader < 0 ? new MessageBuilder() : takeCommands(known, leader == context.rank());
        if (commands.length() > 0) {
            var _ = link.start(leader, Kind.PROPOSE, commands.build())
                    .thenAccept(reply -> learn(Agreement.read(reply)));
        }
    }

    /** Ratis ends by itself in a voter that has been removed. */
    private void keepRatisRunning(Agreement first, Agreement known) throws IOException {
        Ratis running = ratis;
        if (running != null && running.isRunning()) {
            if (known.retired().contains(files.voter)) {
                running.resign();
            }
            running.alignVoters(known);
            return;
        }
        stopRatis();
        // What it knows before it has read its log may be no more than the founding.
        if (known.voters().contains(files.voter)
                || (running == null && files.hasLog(first) && !known.retired().contains(files.voter))) {
            ratis = new Ratis(files, first, link, this::learn);
            wakeUps.release();
        }
    }

    /** One that has no vote, or has been replaced or removed while it was away, is sent no log. It asks the others in turn. */
    private void askForLatest(Agreement known) {
        int other = reportedLeader >= 0
                ? reportedLeader
                : known.holders()
                        .get(Math.floorMod(nextToAsk++, known.holders().size()))
                        .rank();
        var _ = link.start(other, Kind.LATEST, Wire.ofLong(known.version()))
                .orTimeout(PAUSE_MILLIS * 4, TimeUnit.MILLISECONDS)
                .whenComplete((reply, failure) -> {
                    reportedLeader = failure == null ? Wire.getInt(reply) : -1;
                    if (failure == null && reply.hasRemaining()) {
                        learn(Agreement.read(reply));
                    }
                });
    }

    private MessageBuilder takeCommands(Agreement known, boolean isLeader) {
        MessageBuilder commands = new MessageBuilder();
        if (!known.holders().contains(files.voter) && obstacle().isEmpty()) {
            Commands.writeHolder(commands, files.voter);
        }
        for (int shard : List.copyOf(proposals.keySet())) {
            Commands.writeConfig(commands, shard, Objects.requireNonNull(proposals.remove(shard)));
        }
        for (Voter other : known.holders()) {
            if (drains.remove(other.rank()) || (isLeader && known.isEmptied(other))) {
                Commands.writeDrain(commands, other);
            }
        }
        drains.clear();
        return commands;
    }

    /** Any thread may call this. */
    private synchronized void learn(Agreement agreement) {
        Agreement known = latest;
        if (known == null
                || (agreement.version() > known.version() && agreement.service().equals(known.service()))) {
            latest = agreement;
            if (known != null && !known.holders().equals(agreement.holders())) {
                wakeUps.release();
            }
            context.network().execute(() -> listener.onAgreed(agreement));
        }
    }

    private <T> T onNetwork(Supplier<T> task) throws IOException {
        return link.await(CompletableFuture.supplyAsync(task, context.network()));
    }

    private void stopRatis() {
        Ratis running = ratis;
        ratis = null;
        try {
            if (running != null) {
                running.close();
            }
        } catch (IOException failure) {
            log(Level.DEBUG, "Ratis did not close cleanly", failure);
        }
    }

    private static void log(Level level, String message, @Nullable Throwable cause) {
        System.getLogger("io.pgas").log(level, message, cause);
    }
}
