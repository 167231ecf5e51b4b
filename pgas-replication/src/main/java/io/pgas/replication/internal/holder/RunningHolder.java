package io.pgas.replication.internal.holder;

import io.pgas.internal.linux.BootClock;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.memory.Zone;
import io.pgas.internal.ordered.Replication;
import io.pgas.internal.ordered.ShardMessages;
import io.pgas.internal.route.Completion;
import io.pgas.internal.route.Responder;
import io.pgas.replication.internal.consensus.Agreement;
import io.pgas.replication.internal.consensus.Consensus;
import io.pgas.replication.internal.copy.Copy;
import io.pgas.replication.internal.copy.Overlay;
import io.pgas.replication.internal.copy.Storage;
import io.pgas.replication.internal.protocol.Environment;
import io.pgas.replication.internal.protocol.Holder;
import io.pgas.replication.internal.protocol.ShardConfig;
import io.pgas.replication.internal.protocol.ShardMachine;
import io.pgas.replication.internal.protocol.Timing;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A {@link Holder} on a real file, clock and network. Only the thread that drives the network touches its copies. */
final class RunningHolder implements Replication, Environment, Consensus.Listener {
    private static final Duration LONGEST_HANDOVER = Duration.ofSeconds(10);

    /** Backups are told of commits when no entry has followed for this long. */
    private static final long ANNOUNCE_NANOS = 2_000_000;

    private final Context context;
    private final BootClock clock = new BootClock();
    private final CopiesFile file;
    private final Consensus consensus;
    private final Holder holder;
    private final @Nullable Copy[] copies = new Copy[SHARDS];
    private final CompletableFuture<Boolean> handedOver = new CompletableFuture<>();
    private @Nullable Agreement agreement;
    private long nextTick;
    private long announceAt = Long.MAX_VALUE;
    private long room;
    private boolean leaving;

    RunningHolder(Context context) throws IOException {
        this.context = context;
        this.file = new CopiesFile(context);
        try {
            for (int shard = 0; shard < SHARDS; shard++) {
                Storage storage = file.storageOf(shard);
                copies[shard] = storage.nextReserved(0) == null ? null : new Copy(storage, CopiesFile.LAYOUT);
            }
            this.room = file.room();
            this.holder = new Holder(context.rank(), SHARDS, this);
            this.consensus = new Consensus(context, this);
        } catch (IOException | RuntimeException failure) {
            file.close();
            throw failure;
        }
    }

    @Override
    public void start() {
        consensus.start();
    }

    @Override
    public void serve(ByteBuffer request, Responder responder) {
        if (request.hasRemaining() && request.get(request.position()) == ShardMessages.CONSENSUS) {
            consensus.serve(request.position(request.position() + 1), responder);
        } else {
            holder.serve(request, responder);
        }
    }

    @Override
    public long flush() {
        if (!holder.flush()) {
            return Timing.TICK;
        }
        announceAt = now() + ANNOUNCE_NANOS;
        return ANNOUNCE_NANOS;
    }

    @Override
    public long onTimer() {
        long now = now();
        if (now >= nextTick) {
            nextTick = now + Timing.TICK;
            room = file.room();
            tick();
        }
        if (now >= announceAt) {
            announceAt = Long.MAX_VALUE;
            holder.announceCommits();
        }
        return Math.min(nextTick, announceAt) - now;
    }

    @Override
    public void leave() {
        context.network().execute(() -> {
            leaving = true;
            holder.leave();
            tick();
        });
        handedOver
                .completeOnTimeout(false, LONGEST_HANDOVER.toNanos(), TimeUnit.NANOSECONDS)
                .join();
        consensus.leave();
    }

    @Override
    public void close() {
        consensus.close();
        for (Copy copy : copies) {
            if (copy != null) {
                copy.setLease(Long.MIN_VALUE);
            }
        }
        file.close();
    }

    @Override
    public boolean hasData() {
        return IntStream.range(0, SHARDS).mapToObj(this::findCopy).anyMatch(copy -> copy != null && copy.epoch() > 0);
    }

    @Override
    public void found(Agreement first, long identity) {
        Zone page = ShardHeap.firstPoolPage();
        for (int shard = 0; shard < SHARDS; shard++) {
            if (first.config(shard).hasRank(context.rank()) && !hasData()) {
                createCopy(shard).found(identity, page);
            }
        }
    }

    @Override
    public void onAgreed(Agreement next) {
        agreement = next;
        tick();
    }

    @Override
    public long now() {
        return clock.nanos();
    }

    @Override
    public long newIdentity() {
        return ThreadLocalRandom.current().nextLong() | 1;
    }

    @Override
    public @Nullable Copy findCopy(int shard) {
        return copies[shard];
    }

    @Override
    public Copy createCopy(int shard) {
        Copy copy = new Copy(file.storageOf(shard), CopiesFile.LAYOUT);
        copies[shard] = copy;
        return copy;
    }

    @Override
    public void removeCopy(int shard) {
        // It keeps its first page, which readers may be looking at, and which knows the latest epoch.
        Objects.requireNonNull(copies[shard]).startRefill(0, 0);
        copies[shard] = null;
        file.storageOf(shard).release(Memory.PAGE_BYTES, CopiesFile.LAYOUT.bytes() - Memory.PAGE_BYTES);
    }

    @Override
    public long room() {
        return room;
    }

    @Override
    public ShardMachine newMachine(int shard, Overlay overlay) {
        return new ShardHeap(shard, Objects.requireNonNull(agreement).service(), overlay, context.handlers());
    }

    @Override
    public void warn(String message, Throwable cause) {
        System.getLogger("io.pgas").log(Level.WARNING, message, cause);
    }

    @Override
    public void send(int rank, ByteBuffer request, Completion completion) {
        context.messenger().send(rank, request, completion);
    }

    @Override
    public @Nullable ShardConfig config(int shard) {
        return agreement == null ? null : agreement.config(shard);
    }

    @Override
    public List<Integer> candidates(int shard) {
        return agreement == null ? List.of() : agreement.candidates(shard);
    }

    @Override
    public void propose(int shard, ShardConfig next) {
        consensus.propose(shard, next);
    }

    private void tick() {
        holder.onTimer();
        if (leaving && !holder.canHandOver()) {
            handedOver.complete(true);
        }
    }
}
