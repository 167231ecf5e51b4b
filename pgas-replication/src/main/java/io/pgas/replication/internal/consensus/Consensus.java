package io.pgas.replication.internal.consensus;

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
        /** Tells whether any copy has ever belonged to a service. */
        boolean hasData();

        /** Makes the empty copies that a first agreement names, unless they have been used since. */
        void found(Agreement first, long identity);

        /** Takes a later agreement than the last. */
        void onAgreed(Agreement agreement);
    }

    private static final Kind[] KINDS = Kind.values();
    private static final long PAUSE_MILLIS = 250;
    private static final long FOUNDING_PAUSE_MILLIS = 50;
    private static final long QUIET_NANOS = TimeUnit.SECONDS.toNanos(10);

    private final Replication.Context context;
    private final Listener listener;
    private final VoterFiles files;
    private final VoterLink link;
    private final Thread thread;
    private final ExecutorService workers;
    private final Map<Integer, ShardConfig> proposals = new ConcurrentHashMap<>();
    private final Semaphore wakeUps = new Semaphore(0);
    private volatile @Nullable Agreement founding;
    private volatile @Nullable Agreement latest;
    private volatile @Nullable Ratis ratis;
    private volatile boolean closed;
    private int nextToAsk;

    public Consensus(Replication.Context context, Listener listener) throws IOException {
        this.context = context;
        this.listener = listener;
        this.files = new VoterFiles(context.directory(), context.rank());
        this.link = new VoterLink(context);
        this.founding = files.founding();
        Thread.Builder threads =
                Thread.ofPlatform().name("pgas-voter-" + context.rank()).daemon();
        this.thread = threads.unstarted(this::run);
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
        ByteBuffer body = Wire.allocate(request.remaining()).put(request).flip();
        workers.execute(() -> {
            ByteBuffer reply = answer(kind, body);
            context.network().execute(() -> responder.respond(reply));
        });
    }

    /** As {@link io.pgas.replication.internal.protocol.ConfigStore#propose}. Those of several shards share an entry. */
    public void propose(int shard, ShardConfig next) {
        proposals.put(shard, next);
        wakeUps.release();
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
        return new Report(files.voter, listener.hasData(), founding);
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
        Founding search = new Founding(context.founders(), link);
        long quietUntil = System.nanoTime() + QUIET_NANOS;
        while (!closed) {
            try {
                Agreement first = founding;
                if (first != null) {
                    vote(first);
                } else if (!join(search) && System.nanoTime() - quietUntil > 0) {
                    quietUntil = System.nanoTime() + 6 * QUIET_NANOS;
                    log(Level.WARNING, "rank " + context.rank() + " cannot serve yet: " + search.obstacle(), null);
                }
                var _ = wakeUps.tryAcquire(ratis == null ? FOUNDING_PAUSE_MILLIS : PAUSE_MILLIS, TimeUnit.MILLISECONDS);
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
    private boolean join(Founding search) throws IOException {
        Agreement first = search.attempt(onNetwork(this::report));
        if (first != null) {
            if (first.holders().contains(files.voter)) {
                var _ = onNetwork(() -> {
                    listener.found(first, files.voter.identity());
                    return true;
                });
            }
            files.storeFounding(first);
            founding = first;
        }
        return first != null;
    }

    private void vote(Agreement first) throws IOException {
        Ratis running = ratis;
        if (running == null || !running.isRunning()) {
            stopRatis();
            learn(first);
            running = new Ratis(files, first, link, this::learn);
            ratis = running;
        }
        Agreement known = Objects.requireNonNull(latest);
        running.alignVoters(known);
        MessageBuilder commands = new MessageBuilder();
        if (!known.holders().contains(files.voter)) {
            Commands.writeHolder(commands, files.voter);
        }
        for (int shard : List.copyOf(proposals.keySet())) {
            Commands.writeConfig(commands, shard, Objects.requireNonNull(proposals.remove(shard)));
        }
        if (commands.length() > 0) {
            // One that is no voter yet knows no leader, and tries the founders in turn.
            int leader = running.leader() >= 0 ? running.leader() : Math.floorMod(nextToAsk++, context.founders());
            var _ = link.start(leader, Kind.PROPOSE, commands.build())
                    .thenAccept(reply -> learn(Agreement.read(reply)));
        }
    }

    /** Any thread may call this. */
    private synchronized void learn(Agreement agreement) {
        Agreement known = latest;
        if (known == null
                || (agreement.version() > known.version() && agreement.service().equals(known.service()))) {
            latest = agreement;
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
