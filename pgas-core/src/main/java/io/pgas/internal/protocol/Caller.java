package io.pgas.internal.protocol;

import io.pgas.RankUnavailableException;
import io.pgas.RankUnavailableException.Outcome;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** The half of an endpoint that calls: it opens a connection to a rank on first use, keeps it alive, and gives it up. */
final class Caller {
    /** After this much silence the peer may have restarted or moved, so the greeting and the look-up are repeated. */
    private static final long DOUBT_NANOS = 500_000_000;

    private static final long KEEP_ALIVE_NANOS = 1_000_000_000;

    private final RankRecord self;
    private final Host host;
    private final Directory directory;
    private final Links links;
    private final Timer timer;
    private final Consumer<Connection> attention;
    private final RandomGenerator random;
    private final long timeoutNanos;
    private final @Nullable Outbound[] byRank;
    private final @Nullable String[] abandoned;
    private final Map<Long, Outbound> byId = new LinkedHashMap<>();
    private long connectionsOpened;

    Caller(
            RankRecord self,
            Host host,
            Directory directory,
            Links links,
            Timer timer,
            Consumer<Connection> attention,
            RandomGenerator random,
            long timeoutNanos) {
        this.self = self;
        this.host = host;
        this.directory = directory;
        this.links = links;
        this.timer = timer;
        this.attention = attention;
        this.random = random;
        this.timeoutNanos = timeoutNanos;
        this.byRank = new Outbound[self.size()];
        this.abandoned = new String[self.size()];
    }

    void submit(Call call) {
        String reason = abandoned[call.rank];
        if (reason != null) {
            call.completion.failed(new RankUnavailableException(call.rank, Outcome.NOT_APPLIED, reason));
            return;
        }
        Outbound outbound = open(call.rank);
        outbound.submit(call);
        attention.accept(outbound);
    }

    void connect(int rank) {
        if (abandoned[rank] == null) {
            open(rank);
        }
    }

    /** Fails the calls to a rank that is lost for good, and all later ones. */
    void abandon(int rank, String reason) {
        abandoned[rank] = reason;
        Outbound outbound = byRank[rank];
        if (outbound != null) {
            close(outbound, reason);
        }
    }

    List<Outbound> connections() {
        return List.copyOf(byId.values());
    }

    void onWelcome(long id, RankRecord server) {
        Outbound outbound = byId.get(id);
        if (outbound != null && !outbound.isEstablished() && server.rank() == outbound.rank) {
            String refusal = directory.learn(server);
            if (refusal != null) {
                giveUp(outbound, "cannot be used: " + refusal);
            } else if (server.incarnation() == outbound.incarnation) {
                outbound.establish();
                attention.accept(outbound);
            } else {
                startOver(outbound);
            }
        }
    }

    void onRefused(long id, String reason) {
        Outbound outbound = byId.get(id);
        if (outbound != null) {
            if (self.service()) {
                // The rank may have moved, and left its address to somebody else.
                directory.want(outbound.rank);
            }
            giveUp(outbound, "at " + outbound.address + " refused the connection: " + reason);
        }
    }

    void onForgotten(long id) {
        Outbound outbound = byId.get(id);
        if (outbound != null) {
            startOver(outbound);
        }
    }

    void onReplies(long id, ByteBuffer frame) {
        Outbound outbound = byId.get(id);
        if (outbound != null) {
            outbound.onFrame(frame);
            attention.accept(outbound);
        }
    }

    void onTimer() {
        long keepAliveNanos = Math.min(KEEP_ALIVE_NANOS, timeoutNanos / 8);
        for (Outbound outbound : connections()) {
            long silence = outbound.nanosWithoutProgress();
            if (silence >= timeoutNanos) {
                giveUp(outbound, describeSilence(outbound));
                continue;
            }
            timer.wakeIn(timeoutNanos - silence);
            if (outbound.isProbeDue(keepAliveNanos)) {
                if (outbound.isEstablished()) {
                    outbound.stream.probe();
                    attention.accept(outbound);
                }
                boolean inDoubt = silence > DOUBT_NANOS + (outbound.hasCalls() ? 0 : keepAliveNanos);
                if (inDoubt || !outbound.isEstablished()) {
                    greet(outbound, inDoubt);
                }
            }
        }
    }

    void giveUp(Outbound outbound, String reason) {
        host.onUnreachable(outbound.rank, reason);
        close(outbound, reason);
    }

    private Outbound open(int rank) {
        Outbound outbound = byRank[rank];
        if (outbound == null) {
            outbound = new Outbound(random.nextLong(), rank, ++connectionsOpened, host, timer);
            byRank[rank] = outbound;
            byId.put(outbound.id, outbound);
            timer.wakeIn(0);
        }
        return outbound;
    }

    private void greet(Outbound outbound, boolean inDoubt) {
        RankRecord neighbour = host.neighbour(outbound.rank);
        String refusal = neighbour == null ? null : directory.learn(neighbour);
        RankRecord record = directory.find(outbound.rank);
        if (refusal != null) {
            giveUp(outbound, "cannot be used: " + refusal);
        } else if (record == null) {
            directory.want(outbound.rank);
        } else if (record.address().isEmpty()) {
            giveUp(outbound, "does not listen for Aeron; give every rank the same PGAS_TRANSPORT and PGAS_HOSTS");
        } else if (outbound.incarnation != 0 && outbound.incarnation != record.incarnation()) {
            startOver(outbound);
        } else {
            outbound.address = record.address();
            outbound.incarnation = record.incarnation();
            links.sendControl(
                    outbound.address,
                    Frames.hello(outbound.id, self, outbound.number, record, outbound.isEstablished()));
            if (inDoubt && self.service()) {
                directory.want(outbound.rank);
            }
        }
    }

    /**
     * Drops a connection that the peer does not have. Its id is never offered to a second incarnation, whose stream the late
     * frames of the first would corrupt. If nothing has been sent yet, the calls move to a new connection.
     */
    private void startOver(Outbound outbound) {
        if (outbound.isEstablished()) {
            close(outbound, "at " + outbound.address + " has restarted, or gave this rank up for dead");
        } else {
            forget(outbound);
            Outbound successor = open(outbound.rank);
            successor.takeOver(outbound);
            attention.accept(successor);
        }
    }

    private String describeSilence(Outbound outbound) {
        String deadline = " within " + timeoutNanos / 1_000_000 + " ms (PGAS_TIMEOUT)";
        if (outbound.address.isEmpty()) {
            return "was not found" + deadline + ": " + directory.describeSeeds();
        }
        return "at " + outbound.address + " did not answer" + deadline + directory.troubleWith(outbound.address)
                + "; check that it runs with the same PGAS_SECRET_FILE, and that UDP passes both ways between there and "
                + self.address();
    }

    private void close(Outbound outbound, String reason) {
        forget(outbound);
        outbound.failCalls(reason);
    }

    private void forget(Outbound outbound) {
        outbound.closed = true;
        byRank[outbound.rank] = null;
        byId.remove(outbound.id);
    }
}
