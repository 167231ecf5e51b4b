package io.pgas.replication.internal.protocol;

import io.pgas.internal.ordered.ShardMessages;
import io.pgas.internal.ordered.ShardMessages.Lead;
import io.pgas.internal.route.Responder;
import io.pgas.internal.wire.MessageBuilder;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** A rank's part in all the replicated shards of its service. One thread at a time may use it, and nothing here waits. */
public final class Holder {
    private final int rank;
    private final Environment environment;
    private final List<Replica> replicas;
    private final List<Peer> peers = new ArrayList<>();
    private long lastTick;
    private long nextHeartbeat;
    private boolean leaving;

    public Holder(int rank, int shards, Environment environment) {
        this.rank = rank;
        this.environment = environment;
        this.lastTick = environment.now();
        this.nextHeartbeat = lastTick;
        this.replicas = IntStream.range(0, shards)
                .mapToObj(shard -> new Replica(shard, rank, environment, this::peer))
                .toList();
    }

    /** Takes one of the {@link ShardMessages}, which is valid only during this call. If this throws, it does not respond. */
    public void serve(ByteBuffer request, Responder responder) {
        int kind = Wire.getByte(request);
        long now = environment.now();
        switch (kind) {
            case ShardMessages.CALL, ShardMessages.OPEN, ShardMessages.WATCH ->
                replica(request).serve(kind, request, responder, now);
            case ShardMessages.LOOKUP -> responder.respond(leads());
            case ShardMessages.APPEND -> responder.respond(onAppends(request, now));
            default -> Wire.require(false, "the kind of request");
        }
    }

    /** Sends the entries that the requests so far have made, and tells whether there were any. Call it after each batch of those. */
    public boolean flush() {
        boolean sent = false;
        for (Peer peer : peers) {
            sent |= peer.flush();
        }
        return sent;
    }

    /** Tells the backups what has committed since the last entry. Call it when calls have paused for a moment. */
    public void announceCommits() {
        peers.forEach(Peer::announceCommits);
    }

    /** Call this every {@link Timing#TICK}, and when a configuration has changed. */
    public void onTimer() {
        long now = environment.now();
        if (now - lastTick > Timing.SILENCE / 2) {
            replicas.forEach(replica -> replica.onResumed(now));
        }
        lastTick = now;
        for (Replica replica : replicas) {
            replica.review(now, leaving);
        }
        if (now - nextHeartbeat >= 0) {
            nextHeartbeat = now + Timing.HEARTBEAT;
            peers.forEach(Peer::beat);
        }
    }

    /** Stops leading a shard in this epoch, which answers the calls that wait there. */
    public void resign(int shard) {
        replicas.get(shard).stepDown();
    }

    /** Starts to hand over every shard that this leads, and takes no new ones. */
    public void leave() {
        leaving = true;
    }

    /** Tells whether this still leads a shard that another holder could take. */
    public boolean canHandOver() {
        long now = environment.now();
        return replicas.stream().anyMatch(replica -> replica.canHandOver(now));
    }

    private ByteBuffer onAppends(ByteBuffer request, long now) {
        ByteBuffer appends = request.hasArray()
                ? request
                : Wire.allocate(request.remaining()).put(request).flip();
        int sender = Wire.getInt(appends);
        MessageBuilder reply = new MessageBuilder().putLong(now).putLong(0).putByte(leaving ? 1 : 0);
        while (appends.hasRemaining()) {
            replica(appends)
                    .onAppend(sender, Append.read(appends), Backup.Parts.read(appends), now)
                    .write(reply);
        }
        reply.putLongAt(Long.BYTES, environment.room());
        return reply.build();
    }

    private ByteBuffer leads() {
        ByteBuffer reply = Wire.allocate(1 + replicas.size() * Lead.BYTES).put(ShardMessages.RESULT);
        replicas.forEach(replica -> replica.lead().put(reply));
        return reply.flip();
    }

    private Replica replica(ByteBuffer request) {
        int shard = Wire.getByte(request);
        Wire.require(shard < replicas.size(), "the shard");
        return replicas.get(shard);
    }

    private Peer peer(int other) {
        for (Peer peer : peers) {
            if (peer.rank == other) {
                return peer;
            }
        }
        peers.add(new Peer(other, rank, environment));
        return peers.getLast();
    }
}
