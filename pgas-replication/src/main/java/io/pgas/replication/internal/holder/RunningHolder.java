package io.pgas.replication.internal.holder;

import io.pgas.PgasException;
import io.pgas.internal.host.HolderFiles;
import io.pgas.internal.linux.BootClock;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.ordered.Replication;
import io.pgas.internal.ordered.ShardMessages;
import io.pgas.internal.route.Completion;
import io.pgas.internal.route.Failures;
import io.pgas.internal.route.Responder;
import io.pgas.internal.wire.Wire;
import io.pgas.replication.internal.consensus.Agreement;
import io.pgas.replication.internal.consensus.Consensus;
import io.pgas.replication.internal.consensus.CopyState;
import io.pgas.replication.internal.copy.Copy;
import io.pgas.replication.internal.copy.Overlay;
import io.pgas.replication.internal.copy.Storage;
import io.pgas.replication.internal.protocol.Environment;
import io.pgas.replication.internal.protocol.Holder;
import io.pgas.replication.internal.protocol.Member;
import io.pgas.replication.internal.protocol.ShardConfig;
import io.pgas.replication.internal.protocol.ShardMachine;
import io.pgas.replication.internal.protocol.Timing;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A {@link Holder} on a real file, clock and network. Only the thread that drives the network touches its copies. */
final class RunningHolder implements Replication, Environment, Consensus.Listener {
    private static final Duration LONGEST_HANDOVER = Duration.ofSeconds(10);

    /** No shard changes hands without a majority of the voters, and an election takes less than this. */
    private static final long LEADERLESS_NANOS = 2_000_000_000;

    /** Backups are told of commits when no entry has followed for this long. */
    private static final long ANNOUNCE_NANOS = 2_000_000;

    private final Context context;
    private final BootClock clock = new BootClock();
    private final CopiesFile file;
    private final Consensus consensus;
    private final Holder holder;
    private final LossWatch losses;
    private final @Nullable Copy[] copies = new Copy[SHARDS];
    private final CompletableFuture<Boolean> handedOver = new CompletableFuture<>();
    private @Nullable Agreement agreement;
    private long nextTick;
    private long announceAt = Long.MAX_VALUE;
    private long leaderLastKnown;
    private boolean takesEntries;
    private boolean leaving;

    RunningHolder(Context context) throws IOException {
        this.context = context;
        this.file = new CopiesFile(context);
        try {
            for (int shard = 0; shard < SHARDS; shard++) {
                Storage storage = file.storageOf(shard);
                copies[shard] = storage.nextReserved(0, Memory.PAGE_BYTES) == null
                        ? null
                        : new Copy(storage, CopiesFile.LAYOUT);
            }
            this.holder = new Holder(context.rank(), SHARDS, this);
            this.losses = new LossWatch(context);
            this.consensus = new Consensus(context, this);
            HolderFiles files = new HolderFiles(context.directory(), context.rank());
            if (files.isOutdated()) {
                Arrays.stream(copies).filter(Objects::nonNull).forEach(copy -> copy.renewIdentity(newIdentity()));
                files.setOutdated(false);
            }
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
        int start = request.position();
        int kind = Wire.getByte(request);
        ByteBuffer answer = null;
        switch (kind) {
            case ShardMessages.CONSENSUS -> {
                consensus.serve(request, responder);
                return;
            }
            case ShardMessages.STATUS -> answer = report();
            case ShardMessages.DRAIN -> {
                consensus.drain(Wire.getInt(request));
                answer = report();
            }
            case ShardMessages.CALL, ShardMessages.OPEN ->
                answer = refusal(kind, Objects.checkIndex(Wire.getByte(request), SHARDS));
            case ShardMessages.APPEND -> {
                if (!takesEntries) {
                    throw new IllegalStateException("rank " + context.rank() + " " + consensus.obstacle());
                }
            }
            default -> {}
        }
        if (answer == null) {
            holder.serve(request.position(start), responder);
        } else {
            responder.respond(answer);
        }
    }

    @Override
    public long reservedBytes() {
        return file.reservedBytes();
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
            file.measureRoom();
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
    public List<CopyState> copies() {
        return Arrays.stream(copies)
                .map(copy -> copy == null
                        ? CopyState.NONE
                        : new CopyState(
                                copy.identity(),
                                copy.epoch(),
                                copy.log().epochAt(copy.log().last()),
                                copy.log().last()))
                .toList();
    }

    @Override
    public void found(Agreement first) {
        for (int shard = 0; shard < SHARDS; shard++) {
            List<Member> members = first.config(shard).members();
            if (members.contains(new Member(context.rank(), identityOf(shard)))) {
                continue;
            }
            if (copies[shard] != null) {
                removeCopy(shard);
            }
            // A set of one names a copy that had data.
            if (members.size() > 1 && first.config(shard).hasRank(context.rank())) {
                createCopy(shard).found(consensus.voter().identity(), ShardHeap.firstPoolPage());
            }
        }
    }

    @Override
    public void onAgreed(Agreement next) {
        agreement = next;
        takesEntries = consensus.obstacle().isEmpty();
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
        return file.room();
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

    /** Returns the answer to a request for a session or a call, if the shard must not run it. */
    private @Nullable ByteBuffer refusal(int kind, int shard) {
        String loss = consensus.isLost() ? "rank " + context.rank() + " " + consensus.obstacle() : losses.loss(shard);
        if (loss != null) {
            // The caller then asks for another session, which is how it can be told.
            return kind == ShardMessages.CALL
                    ? ShardMessages.answer(ShardMessages.NO_SESSION)
                    : ShardMessages.answer(
                            ShardMessages.FAILURE, Failures.encode(new PgasException(loss), context.rank()));
        }
        // A shard that has been rebuilt from one copy acknowledges nothing until it has another.
        return agreement != null && agreement.config(shard).members().size() == 1
                ? ShardMessages.answer(ShardMessages.BUSY)
                : null;
    }

    private boolean lacksNamedCopy() {
        for (int shard = 0; agreement != null && shard < SHARDS; shard++) {
            Member first = agreement.config(shard).members().getFirst();
            if (first.rank() == context.rank() && first.identity() != identityOf(shard)) {
                return true;
            }
        }
        return false;
    }

    private long identityOf(int shard) {
        Copy copy = copies[shard];
        return copy == null ? 0 : copy.identity();
    }

    private ByteBuffer report() {
        return Reports.of(agreement, consensus, leaving ? "is stopping" : consensus.obstacle(), file, this::findCopy)
                .encode();
    }

    private void tick() {
        holder.onTimer();
        if (consensus.canPropose()) {
            leaderLastKnown = now();
        }
        losses.review(!consensus.canPropose() || lacksNamedCopy(), now());
        losses.lostShards().forEach(holder::resign);
        if (leaving && (!holder.canHandOver() || now() - leaderLastKnown > LEADERLESS_NANOS)) {
            handedOver.complete(true);
        }
    }
}
