package io.pgas.internal.ordered;

import io.pgas.internal.ordered.ShardMessages.Lead;
import io.pgas.internal.route.Completion;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntSupplier;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * A process's calls to the replicated shards of its service: a {@link Session} with each, and the search for their primaries. It
 * has no thread, clock or socket of its own. One thread at a time may use it.
 */
public final class ShardCaller {
    /** How often {@link #onTimer} is due while a call is open. */
    public static final long TICK_NANOS = 10_000_000;

    /** A primary that has been silent for this long may have been replaced, so the holders are asked, this often. */
    private static final long DOUBT_NANOS = 100_000_000;

    private static final long WATCH_NANOS = 400_000_000;

    private final Messenger messenger;
    private final IntSupplier ranks;
    private final LongSupplier clock;
    private final List<Session> sessions;
    private final BitSet beingAsked = new BitSet();
    private int lastAsked;
    private long lastLookup;

    /** Takes the number of shards, and a clock that stands still while this process is stopped. */
    public ShardCaller(int shards, IntSupplier ranks, Messenger messenger, LongSupplier clock, long timeoutNanos) {
        this.messenger = messenger;
        this.ranks = ranks;
        this.clock = clock;
        this.sessions = IntStream.range(0, shards)
                .mapToObj(shard -> new Session(shard, ranks, messenger, clock, timeoutNanos))
                .toList();
    }

    /** Starts a call, whose request must not change until it has ended. The calls to one shard are applied in order. */
    public void submit(int shard, int handler, ByteBuffer request, Completion completion) {
        sessions.get(shard).submit(handler, request, completion);
    }

    /** Tells a completion when the calls so far to a shard have ended. */
    public void mark(int shard, Completion completion) {
        sessions.get(shard).mark(completion);
    }

    /** Does what {@link io.pgas.internal.route.Route#subscribe} does, with a handler's id and its request. */
    public void watch(int shard, ByteBuffer condition, boolean subscribes, Completion completion) {
        sessions.get(shard).watch(condition, subscribes, completion);
    }

    public boolean hasCalls() {
        return sessions.stream().anyMatch(Session::hasCalls);
    }

    /** Returns for about how long the calls to a shard have got nowhere. Any thread may call this. */
    public long silenceNanos(int shard) {
        return sessions.get(shard).silenceNanos();
    }

    /** Returns the last known primary of a shard. Any thread may call this. */
    public int primaryOf(int shard) {
        return sessions.get(shard).primary();
    }

    /** Tells whether {@link #onTimer} is due every tick. Otherwise twice a second will do. */
    public boolean isBusy() {
        return sessions.stream().anyMatch(Session::isBusy);
    }

    public void onTimer() {
        long period = Long.MAX_VALUE;
        for (Session session : sessions) {
            session.onTimer();
            if (session.silenceNanos() >= DOUBT_NANOS) {
                period = DOUBT_NANOS / 2;
            } else if (session.hasWatches()) {
                // A primary that has stopped says nothing to those who wait there.
                period = Math.min(period, WATCH_NANOS);
            }
        }
        if (clock.getAsLong() - lastLookup >= period) {
            lastLookup = clock.getAsLong();
            lookUp();
        }
    }

    /** Fails every call, because the network has stopped. */
    public void failCalls(Supplier<RuntimeException> failure) {
        sessions.forEach(session -> session.close(failure.get()));
    }

    /** Asks the next rank that is not still sitting on an earlier question. */
    private void lookUp() {
        int rank = beingAsked.nextClearBit(lastAsked + 1);
        int asked = rank < ranks.getAsInt() ? rank : beingAsked.nextClearBit(0);
        if (asked >= ranks.getAsInt()) {
            return;
        }
        lastAsked = asked;
        beingAsked.set(asked);
        messenger.send(asked, ShardMessages.answer(ShardMessages.LOOKUP), new Completion() {
            @Override
            public void succeeded(ByteBuffer reply) {
                beingAsked.clear(asked);
                if (Wire.getByte(reply) == ShardMessages.RESULT) {
                    sessions.forEach(session -> session.learn(Lead.read(reply)));
                }
            }

            @Override
            public void failed(RuntimeException failure) {
                beingAsked.clear(asked);
            }
        });
    }
}
