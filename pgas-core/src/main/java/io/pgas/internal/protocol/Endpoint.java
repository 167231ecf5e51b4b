package io.pgas.internal.protocol;

import io.pgas.internal.cluster.Connections;
import io.pgas.internal.cluster.Membership;
import io.pgas.internal.cluster.Phase;
import io.pgas.internal.cluster.RankRecord;
import io.pgas.internal.ordered.Messenger;
import io.pgas.internal.transport.Transport;
import io.pgas.internal.wire.Wire;
import java.lang.System.Logger.Level;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * A rank's side of the protocol between hosts, whose promise is that a call is applied once if it completes normally, and at most
 * once otherwise.
 *
 * <p>It has no thread, clock or socket of its own: each {@link #step} does a bounded amount of work with what it is handed, so a
 * simulator can drive it. One thread at a time may use it.
 */
public final class Endpoint implements Connections {
    private final Transport transport;
    private final Transport.Receiver receiver = new Arrivals();
    private final Timer timer;
    private final Budget budget;
    private final LinkCache links;
    private final Directory directory;
    private final Server server;
    private final Caller caller;

    /** Only a service has one. */
    private final @Nullable ShardRouter shards;

    private final Queue<Connection> needingAttention = new ArrayDeque<>();

    private long requestsServed;
    private long payloadFrames;
    private long malformedFrames;

    /** Starts at {@code nowNanos}; the ids of connections come from {@code random}, and their buffers take a part of the Java heap. */
    public Endpoint(
            RankRecord self,
            List<String> seeds,
            Duration timeout,
            Transport transport,
            Host host,
            Membership membership,
            RandomGenerator random,
            long nowNanos,
            long javaHeapBytes) {
        this.transport = transport;
        this.timer = new Timer(nowNanos, timeout.toNanos());
        this.budget = new Budget(javaHeapBytes, timer, this::attendTo, this::evict);
        this.links = new LinkCache(transport, timer);
        this.directory = new Directory(self, seeds, membership, links, timer, random);
        // Callers give up first, so a server never forgets one that is merely cut off and still trying.
        this.server = new Server(
                self, host, membership, directory, links, timer, budget, this::attendTo, 2 * timeout.toNanos());
        this.caller = new Caller(
                self, host, membership, directory, links, timer, budget, this::attendTo, random, timeout.toNanos());
        this.shards = self.service()
                ? new ShardRouter(self.rank(), membership.view()::size, host, caller, timer, timeout.toNanos())
                : null;
    }

    /** Moves the clock on and runs the timers that are due. Call it before anything else that is done at a new time. */
    public void advance(long nowNanos) {
        if (timer.advance(nowNanos)) {
            caller.onTimer();
            server.onTimer();
            directory.onTimer();
            links.onTimer();
            budget.onTimer();
            if (shards != null) {
                shards.onTimer();
            }
        }
    }

    /** Sends what is queued, then receives and answers. Returns zero only if there was nothing to do. */
    public int step() {
        int work = send() + transport.receive(receiver) + attend();
        if (shards != null) {
            // Serving may have made entries to send, and their acknowledgements replies.
            work += shards.flush() + (needingAttention.isEmpty() ? 0 : attend());
        }
        return work + transport.transmit();
    }

    /** Does the first half of a step: it sends what is queued, and receives nothing. */
    public int send() {
        int work = needingAttention.isEmpty() ? 0 : attend();
        if (work > 0) {
            transport.transmit();
        }
        return work;
    }

    public long nanosUntilDue() {
        return timer.nanosUntilDue();
    }

    public void submit(Call call) {
        if (shards != null && ShardRouter.isShard(call.rank)) {
            shards.submit(call);
        } else {
            caller.submit(call);
        }
    }

    /** Returns the way from this rank's replicated shards to the other holders. Any thread may call this. */
    public Messenger messenger() {
        return Objects.requireNonNull(shards, "only a service has shards");
    }

    @Override
    public void connect(int rank) {
        caller.connect(rank);
    }

    @Override
    public void disconnect(int rank) {
        caller.disconnect(rank, "was disconnected during the call");
    }

    /** Returns for about how long calls to a rank have waited with no byte getting through. Any thread may call this. */
    public long silenceNanos(int rank) {
        return shards != null && ShardRouter.isShard(rank) ? shards.silenceNanos(rank) : caller.silenceNanos(rank);
    }

    /** Says that a rank of a service has come with another heap than the pinned one, or returns null. */
    public @Nullable String conflict(int rank) {
        return directory.conflict(rank);
    }

    /** Returns this process's own record. Any thread may call this. */
    public RankRecord self() {
        return directory.self();
    }

    /** Acts at once on what the membership has learned of the service's copies. */
    public void onCopiesLearned() {
        directory.refreshSelf();
        server.closeStrangers();
    }

    /** Tells whether any call is still to be answered. */
    public boolean hasCalls() {
        return (shards != null && shards.hasCalls())
                || caller.connections().stream().anyMatch(Outbound::hasOrderedCalls);
    }

    /** Returns how many ranks and clients have a connection to this one. */
    public int callers() {
        return server.callers();
    }

    @Override
    public void abandon(int rank, String reason) {
        caller.abandon(rank, reason);
    }

    @Override
    public boolean lookUp(int rank) {
        directory.want(rank);
        return !directory.isRefusedByAll();
    }

    /** See {@link Transport#mismatch}. Any thread may call this. */
    public String mismatch() {
        return transport.mismatch();
    }

    public String describeSeeds() {
        return directory.describeSeeds();
    }

    /** Tells every caller of this rank's new phase. */
    public void announce(Phase phase) {
        server.announce(phase);
    }

    /** Tells whether one of these callers has yet to acknowledge a reply or a notice. */
    public boolean owesAnyOf(IntPredicate ranks) {
        return server.owesAnyOf(ranks);
    }

    /** Returns the rank that a call's failure should name: its own, or a replicated shard's primary. Any thread may call this. */
    public int servingRank(int rank) {
        return shards != null && ShardRouter.isShard(rank) ? shards.primaryOf(rank) : rank;
    }

    /** Returns the ranks to which this one has opened a connection. */
    public List<Integer> connectedRanks() {
        return caller.connections().stream().map(outbound -> outbound.rank).toList();
    }

    /** Returns how much of the Java heap the connections' buffers take, apart from a few KiB each. */
    public long bufferedBytes() {
        return budget.usedBytes();
    }

    public int linkCount() {
        return links.count();
    }

    public long connectionsEstablished() {
        return caller.connectionsEstablished;
    }

    public long failedCalls() {
        return caller.failedCalls;
    }

    /** Returns how often a peer was probed because a call was waiting for it. */
    public long retries() {
        return caller.retries;
    }

    public long requestsServed() {
        return requestsServed;
    }

    /** Returns how many frames have brought more than an acknowledgement or a probe. */
    public long payloadFrames() {
        return payloadFrames;
    }

    public long malformedFrames() {
        return malformedFrames;
    }

    /** Returns how much was dropped before it got here: garbage, and with a secret whatever is forged or replayed. */
    public long refusedFrames() {
        return transport.refusedFrames();
    }

    /** Makes the next step acknowledge everything that has arrived, so that peers need not wait for a rank that is gone. */
    public void acknowledgeAll() {
        for (Outbound outbound : caller.connections()) {
            outbound.stream.acknowledge();
            attendTo(outbound);
        }
    }

    /** Fails every call in flight, because the endpoint will not be stepped again. */
    public void failCalls(Supplier<RuntimeException> failure) {
        if (shards != null) {
            shards.failCalls(failure);
        }
        caller.connections().forEach(outbound -> outbound.failCalls(_ -> failure.get()));
    }

    private void attendTo(Connection connection) {
        if (!connection.listed) {
            connection.listed = true;
            needingAttention.add(connection);
        }
    }

    private void evict(Connection connection) {
        switch (connection) {
            case Inbound inbound -> server.close(inbound);
            case Outbound outbound ->
                caller.disconnect(
                        outbound.rank, "fell silent in the middle of a long reply, whose memory others needed");
        }
    }

    private int attend() {
        long servedBefore = requestsServed;
        int work = 0;
        for (int left = needingAttention.size(); left > 0; left--) {
            Connection connection = needingAttention.remove();
            connection.listed = false;
            if (!connection.closed
                    && !connection.dormant
                    && exchangeMessages(connection)
                    && connection.isEstablished()) {
                work += transmit(connection);
                if (connection.stream.wantsToTransmit()) {
                    // The link is full or still connecting.
                    attendTo(connection);
                    timer.wakeIn(Timer.SOON_NANOS);
                }
            }
        }
        return work + (int) (requestsServed - servedBefore);
    }

    private int transmit(Connection connection) {
        int frames = 0;
        while (connection.stream.wantsToTransmit()) {
            frames += connection.stream.transmit(links.to(connection.address));
            if (!(connection instanceof Outbound outbound && outbound.mayWritePiece())) {
                break;
            }
            // The last piece leaves while it is still in the cache, and the peer starts on it.
            transport.transmit();
            if (!exchangeMessages(outbound)) {
                break;
            }
        }
        return frames;
    }

    private boolean exchangeMessages(Connection connection) {
        try {
            connection.exchangeMessages();
            requestsServed += connection instanceof Inbound inbound ? inbound.countServed() : 0;
            return true;
        } catch (RuntimeException broken) {
            onMalformed(broken);
            switch (connection) {
                case Inbound inbound -> server.close(inbound);
                case Outbound outbound -> caller.giveUp(outbound, "broke the protocol: " + broken);
            }
            return false;
        }
    }

    private void dispatch(ByteBuffer frame) {
        if (frame.remaining() > Stream.FRAME_HEADER_BYTES) {
            payloadFrames++;
        }
        try {
            byte type = frame.get();
            long id = frame.getLong();
            switch (type) {
                case Frames.REQUESTS -> server.onRequests(id, frame);
                case Frames.REPLIES -> caller.onReplies(id, frame);
                case Frames.HELLO -> server.onHello(id, frame);
                case Frames.WELCOME -> caller.onWelcome(id, RankRecord.decode(frame));
                case Frames.FORGOTTEN -> caller.onForgotten(id);
                case Frames.GOODBYE -> server.onGoodbye(id);
                case Frames.DISOWNED -> server.onDisowned(frame);
                case Frames.LOOKUP -> server.onLookup(id, frame);
                case Frames.FOUND -> directory.onFound(id, RankRecord.decode(frame));
                case Frames.REFUSE -> {
                    String reason = Wire.getText(frame);
                    caller.onRefused(id, reason);
                    directory.onRefused(id, reason);
                }
                default -> throw new IllegalArgumentException("unknown type of frame " + type);
            }
        } catch (IllegalArgumentException | BufferUnderflowException malformed) {
            onMalformed(malformed);
        }
    }

    private void onMalformed(RuntimeException cause) {
        malformedFrames++;
        System.getLogger("io.pgas").log(Level.DEBUG, "ignoring a malformed frame", cause);
    }

    private final class Arrivals implements Transport.Receiver {
        /** A view of the array in which the last frame came, which is usually the same every time. */
        private ByteBuffer view = Wire.allocate(0);

        @Override
        @SuppressWarnings("ReferenceEquality") // The same array, not equal bytes.
        public void onFrame(byte[] bytes, int offset, int length) {
            if (view.array() != bytes) {
                view = Wire.wrap(bytes, 0, bytes.length);
            }
            dispatch(view.limit(offset + length).position(offset));
        }

        @Override
        public boolean takeInPlace(ByteBuffer frame) {
            dispatch(frame);
            return true;
        }
    }
}
