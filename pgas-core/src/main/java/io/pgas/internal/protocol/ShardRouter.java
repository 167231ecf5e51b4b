package io.pgas.internal.protocol;

import io.pgas.internal.heap.PointerLayout;
import io.pgas.internal.ordered.Messenger;
import io.pgas.internal.ordered.Replication;
import io.pgas.internal.ordered.ShardCaller;
import io.pgas.internal.ordered.ShardServer;
import io.pgas.internal.route.Completion;
import io.pgas.internal.route.Failures;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntSupplier;
import java.util.function.Supplier;

/**
 * Joins an endpoint to the replicated shards of its service. A {@link Call} names a shard as if it were a rank beyond all others,
 * and the {@link ShardCaller} turns it into calls on real ranks. Those to this rank itself need no frame.
 */
public final class ShardRouter implements Messenger {
    private static final int FIRST_SHARD = PointerLayout.MAX_RANKS;

    private final int ownRank;
    private final Host host;
    private final Caller caller;
    private final Timer timer;
    private final ShardCaller shards;

    /** Requests to this rank, their replies, and failures that are known at once: what must not happen during a send. */
    private List<Runnable> postponed = new ArrayList<>();

    private boolean sending;
    private long nextTick;

    ShardRouter(int ownRank, IntSupplier ranks, Host host, Caller caller, Timer timer, long timeoutNanos) {
        this.ownRank = ownRank;
        this.host = host;
        this.caller = caller;
        this.timer = timer;
        this.shards = new ShardCaller(Replication.SHARDS, ranks, this, timer::now, timeoutNanos);
    }

    /** Returns the number by which a call names a shard. */
    public static int rankOf(int shard) {
        return FIRST_SHARD + shard;
    }

    static boolean isShard(int rank) {
        return rank >= FIRST_SHARD;
    }

    void submit(Call call) {
        int shard = call.rank - FIRST_SHARD;
        if (call.isMarker()) {
            shards.mark(shard, call.completion);
        } else if (call.handler == Messages.SUBSCRIBE || call.handler == Messages.RELAY) {
            shards.watch(shard, call.request, call.handler == Messages.SUBSCRIBE, call.completion);
        } else {
            shards.submit(shard, call.handler, call.request, call.confined());
        }
        timer.wakeIn(ShardCaller.TICK_NANOS);
    }

    long silenceNanos(int rank) {
        return shards.silenceNanos(rank - FIRST_SHARD);
    }

    int primaryOf(int rank) {
        return shards.primaryOf(rank - FIRST_SHARD);
    }

    boolean hasCalls() {
        return shards.hasCalls();
    }

    @Override
    public void send(int rank, ByteBuffer request, Completion completion) {
        if (rank == ownRank) {
            postponed.add(() -> serveOwn(request, completion));
            return;
        }
        sending = true;
        try {
            caller.submit(new Call(rank, Messages.DEFERRED, request, new Completion() {
                @Override
                public void succeeded(ByteBuffer reply) {
                    completion.succeeded(reply);
                }

                @Override
                public void failed(RuntimeException failure) {
                    if (sending) {
                        postponed.add(() -> completion.failed(failure));
                    } else {
                        completion.failed(failure);
                    }
                }
            }));
        } finally {
            sending = false;
        }
    }

    /** Runs what was postponed, lets this rank's shards send, and returns how much was done. */
    int flush() {
        int work = postponed.size();
        if (work > 0) {
            List<Runnable> due = postponed;
            postponed = new ArrayList<>();
            due.forEach(Runnable::run);
        }
        ShardServer server = host.shards();
        if (server != null) {
            timer.wakeIn(server.flush());
        }
        if (!postponed.isEmpty()) {
            timer.wakeIn(0);
        }
        return work;
    }

    void onTimer() {
        if (timer.now() >= nextTick) {
            nextTick = timer.now() + ShardCaller.TICK_NANOS;
            shards.onTimer();
        }
        timer.wakeIn(shards.isBusy() ? nextTick - timer.now() : Long.MAX_VALUE / 2);
        ShardServer server = host.shards();
        if (server != null) {
            timer.wakeIn(server.onTimer());
        }
    }

    void failCalls(Supplier<RuntimeException> failure) {
        shards.failCalls(failure);
    }

    private void serveOwn(ByteBuffer request, Completion completion) {
        Call call = new Call(ownRank, Messages.DEFERRED, request, completion);
        try {
            host.requireShards()
                    .serve(
                            request.duplicate().order(request.order()),
                            reply -> postponed.add(() -> call.succeed(reply)));
        } catch (RuntimeException failure) {
            call.fail(Failures.decode(Failures.encode(failure, ownRank)));
        }
    }
}
