package io.pgas.replication.internal.protocol;

import io.pgas.internal.ordered.ShardMessages;
import io.pgas.internal.route.Completion;
import io.pgas.internal.wire.MessageBuilder;
import io.pgas.internal.wire.Wire;
import io.pgas.replication.internal.protocol.Follower.Sent;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Another holder, to which this one's primaries send. The appends of all shards share requests, and so do their heartbeats. */
final class Peer {
    /** No more is sent while this much is unanswered, where a request counts as at least {@link #LEAST_LOAD}. */
    private static final int MOST_LOAD = 1 << 20;

    private static final int LEAST_LOAD = 16 << 10;

    /** A request takes no further append once it is this long. */
    private static final int FULL_BYTES = 128 << 10;

    final int rank;
    final List<Follower> followers = new ArrayList<>();

    /** When it last answered, or else when this began to listen. */
    long lastHeard;

    /** Its clock's reading in that answer. */
    long clock;

    /** How much its copies could still grow then. */
    long room = Long.MAX_VALUE;

    /** Whether it is about to stop, and should be given nothing new. */
    boolean isLeaving;

    private final int ownRank;
    private final Environment environment;
    private long load;
    private int firstFollower;

    /** One lot of pages is on its way at a time, so that a refill never takes more than its turn from serving. */
    private boolean pagesInFlight;

    /** Whether an answer or a new entry may have given a follower something to send. */
    private boolean mayHaveNews;

    /** Whether a heartbeat has fallen due while the load was full. It goes first, or a busy shard would starve the others. */
    private boolean owesBeat;

    Peer(int rank, int ownRank, Environment environment) {
        this.rank = rank;
        this.ownRank = ownRank;
        this.environment = environment;
        this.lastHeard = environment.now();
    }

    void onNews() {
        mayHaveNews = true;
    }

    /** Sends what is new, and tells whether there was anything. */
    boolean flush() {
        boolean sent = false;
        while (mayHaveNews && load < MOST_LOAD) {
            mayHaveNews = (owesBeat || hasNews()) && send(owesBeat);
            sent |= mayHaveNews;
        }
        return sent;
    }

    /** Sends an append for every shard, which renews promises and leases. */
    void beat() {
        owesBeat = true;
        if (load < MOST_LOAD) {
            send(true);
        }
    }

    /** Tells the copies of commits that no later entry has told them of, which lets their readers go on. */
    void announceCommits() {
        if (load < MOST_LOAD && followers.stream().anyMatch(Follower::lacksCommit)) {
            send(false);
        }
    }

    private boolean hasNews() {
        for (Follower follower : followers) {
            if (follower.hasNews(!pagesInFlight)) {
                return true;
            }
        }
        return false;
    }

    /** Tells whether it has sent a request. One that the Java heap has no room for counts as lost on the way. */
    private boolean send(boolean heartbeat) {
        owesBeat &= !heartbeat;
        long now = environment.now();
        int count = followers.size();
        int start = firstFollower++ & Integer.MAX_VALUE;
        int reached = 0;
        boolean werePagesInFlight = pagesInFlight;
        Request request = null;
        try {
            MessageBuilder out =
                    new MessageBuilder().putByte(ShardMessages.APPEND).putInt(ownRank);
            List<Sent> appends = new ArrayList<>();
            while (reached < count && (heartbeat || out.length() < FULL_BYTES)) {
                Follower follower = followers.get((start % count + reached++) % count);
                if (heartbeat || follower.hasNews(!pagesInFlight) || follower.lacksCommit()) {
                    out.putByte(follower.primary.shard());
                    Sent sent = follower.write(out, follower.primary.termsFor(follower, now), !pagesInFlight, now);
                    pagesInFlight |= sent.hasPages();
                    appends.add(sent);
                }
            }
            request = new Request(appends, Math.max(out.length(), LEAST_LOAD));
            load += request.weight;
            environment.send(rank, out.build(), request);
            return true;
        } catch (OutOfMemoryError noRoom) {
            // Nothing here may allocate.
            if (request != null) {
                load -= request.weight;
                request.weight = 0;
            }
            pagesInFlight = werePagesInFlight;
            for (int step = 0; step < reached; step++) {
                followers.get((start % count + step) % count).onLost();
            }
            return false;
        }
    }

    private final class Request implements Completion {
        private final List<Sent> appends;
        private int weight;

        Request(List<Sent> appends, int weight) {
            this.appends = appends;
            this.weight = weight;
        }

        @Override
        public void succeeded(ByteBuffer reply) {
            end();
            long now = environment.now();
            clock = Wire.getLong(reply);
            room = Wire.getLong(reply);
            isLeaving = Wire.getByte(reply) != 0;
            lastHeard = now;
            for (Sent sent : appends) {
                sent.follower().primary.onAcknowledged(sent, Acknowledgement.read(reply), now);
            }
        }

        @Override
        public void failed(RuntimeException failure) {
            end();
            appends.forEach(sent -> sent.follower().onFailed(sent));
        }

        /** A completion that throws is told a second time. */
        private void end() {
            if (weight > 0) {
                load -= weight;
                weight = 0;
                pagesInFlight &= appends.stream().noneMatch(Sent::hasPages);
                mayHaveNews = true;
            }
        }
    }
}
