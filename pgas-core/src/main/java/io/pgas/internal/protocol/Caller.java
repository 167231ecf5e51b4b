package io.pgas.internal.protocol;

import io.pgas.RankUnavailableException;
import io.pgas.RankUnavailableException.Outcome;
import io.pgas.internal.cluster.ClusterView;
import io.pgas.internal.cluster.Membership;
import io.pgas.internal.cluster.RankRecord;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * The half of an endpoint that calls: it opens a connection to a rank on first use, keeps it alive, and gives it up.
 *
 * <p>That makes it the heartbeat detector. It reports to the {@link Membership}, and fails calls at once during an outage.
 */
final class Caller {
    /** After this much silence the peer may have restarted or moved, so the greeting and the look-up are repeated. */
    private static final long DOUBT_NANOS = 500_000_000;

    private static final long KEEP_ALIVE_NANOS = 1_000_000_000;

    /** A job's ranks never restart, so one that has answered is left in peace for this long, if the timeout allows. */
    private static final long LONGEST_PEACE_NANOS = 2_500_000_000L;

    /** How often the length of a silence is published. */
    private static final long SILENCE_STEP_NANOS = 50_000_000;

    private final RankRecord self;
    private final Host host;
    private final Membership membership;
    private final ClusterView view;
    private final Directory directory;
    private final LinkCache links;
    private final Timer timer;
    private final Budget budget;
    private final Consumer<Connection> attention;
    private final RandomGenerator random;
    private final long timeoutNanos;
    private final @Nullable Outbound[] byRank;
    private final AtomicLongArray silences;
    private final Map<Long, Outbound> byId = new LinkedHashMap<>();

    /** The connection of the last frame, which saves boxing the id of the next. */
    private @Nullable Outbound latest;

    private long connectionsOpened;
    long connectionsEstablished;
    long failedCalls;
    long retries;

    Caller(
            RankRecord self,
            Host host,
            Membership membership,
            Directory directory,
            LinkCache links,
            Timer timer,
            Budget budget,
            Consumer<Connection> attention,
            RandomGenerator random,
            long timeoutNanos) {
        this.self = self;
        this.host = host;
        this.membership = membership;
        this.view = membership.view();
        this.directory = directory;
        this.links = links;
        this.timer = timer;
        this.budget = budget;
        this.attention = attention;
        this.random = random;
        this.timeoutNanos = timeoutNanos;
        this.byRank = new Outbound[self.mostRanks()];
        this.silences = new AtomicLongArray(self.mostRanks());
    }

    void submit(Call call) {
        String reason = view.outage(call.rank);
        if (reason != null) {
            call.fail(new RankUnavailableException(call.rank, Outcome.NOT_APPLIED, reason));
            failedCalls++;
            connect(call.rank);
            return;
        }
        Outbound outbound = open(call.rank);
        outbound.submit(call);
        attention.accept(outbound);
    }

    void connect(int rank) {
        if (self.service() || view.outage(rank) == null) {
            open(rank);
        }
    }

    /** Closes the connection to a rank, if there is one, and lets that rank forget it. */
    void disconnect(int rank, String reason) {
        Outbound outbound = byRank[rank];
        if (outbound != null) {
            if (outbound.isEstablished()) {
                links.sendControl(outbound.address, Frames.goodbye(outbound.id));
            }
            close(outbound, reason);
        }
    }

    long silenceNanos(int rank) {
        return silences.get(rank);
    }

    /** Fails the calls to a rank that is lost, and later ones: in a job, for good. */
    void abandon(int rank, String reason) {
        view.beginOutage(rank, reason);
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
                outbound.establish(server);
                connectionsEstablished++;
                silences.set(outbound.rank, 0);
                directory.clearConflict(outbound.rank);
                membership.onConnected(server);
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
        Outbound outbound = latest != null && latest.id == id && !latest.closed ? latest : byId.get(id);
        latest = outbound;
        if (outbound != null) {
            outbound.onFrame(frame);
            if (silences.get(outbound.rank) > outbound.nanosWithoutProgress()) {
                silences.set(outbound.rank, 0);
            }
            attention.accept(outbound);
        }
    }

    void onTimer() {
        long keepAliveNanos = Math.min(KEEP_ALIVE_NANOS, timeoutNanos / 8);
        long peaceNanos = self.service() ? 0 : Math.min(LONGEST_PEACE_NANOS, timeoutNanos / 8 - keepAliveNanos);
        for (Outbound outbound : connections()) {
            if (self.service() && endIfGone(outbound)) {
                continue;
            }
            if (self.service() && timer.wasPaused() && outbound.isEstablished() && !outbound.hasCalls()) {
                // The rank may have restarted meanwhile. On a new connection, no call is sent before that is known.
                close(outbound, "is being connected to anew, after a pause of this process");
                open(outbound.rank);
                continue;
            }
            long silence = outbound.nanosWithoutProgress();
            if (silence >= timeoutNanos) {
                giveUp(outbound, describeSilence(outbound));
                continue;
            }
            timer.wakeIn(timeoutNanos - silence);
            silences.set(outbound.rank, outbound.hasCalls() ? silence : 0);
            if (outbound.hasCalls()) {
                timer.wakeIn(SILENCE_STEP_NANOS);
            }
            if (outbound.isProbeDue(keepAliveNanos, peaceNanos)) {
                if (outbound.isEstablished()) {
                    retries += outbound.hasCalls() ? 1 : 0;
                    outbound.stream.probe();
                    attention.accept(outbound);
                }
                long expected = outbound.hasCalls() ? 0 : keepAliveNanos + (outbound.isEstablished() ? peaceNanos : 0);
                boolean inDoubt = silence > Math.min(DOUBT_NANOS, timeoutNanos / 4) + expected;
                if (inDoubt || !outbound.isEstablished()) {
                    greet(outbound, inDoubt);
                }
            }
        }
    }

    void giveUp(Outbound outbound, String reason) {
        membership.onUnreachable(outbound.rank, reason);
        close(outbound, reason);
    }

    /** Ends a connection without waiting for its deadline, if its rank has closed, restarted or died. */
    private boolean endIfGone(Outbound outbound) {
        RankRecord newest = view.record(outbound.rank);
        boolean restarted = outbound.server != null && !outbound.server.isSameStart(newest);
        if (outbound.isDismissed() && !restarted) {
            links.sendControl(outbound.address, Frames.goodbye(outbound.id));
            giveUp(outbound, "has closed; calls to it work again when it has restarted");
        } else if (restarted) {
            close(outbound, "has restarted");
            open(outbound.rank);
        } else if (outbound.nanosWithoutProgress() > DOUBT_NANOS && view.outage(outbound.rank) == null) {
            if (newest == null ? isHopeless(outbound.rank) : isDeserted(outbound, newest)) {
                giveUp(
                        outbound,
                        newest == null ? "was not found: " + directory.describeSeeds() : describeDeath(outbound));
            }
        }
        return outbound.closed;
    }

    private boolean isHopeless(int rank) {
        return directory.isRefusedByAll() || directory.conflict(rank) != null;
    }

    private boolean isDeserted(Outbound outbound, RankRecord newest) {
        return outbound.address.equals(newest.address())
                && links.to(outbound.address).isRefused();
    }

    private static String describeDeath(Outbound outbound) {
        return "is down: nothing listens at " + outbound.address + "; calls to it work again when it has restarted";
    }

    private Outbound open(int rank) {
        Outbound outbound = byRank[rank];
        if (outbound == null) {
            outbound = new Outbound(random.nextLong(), rank, ++connectionsOpened, host, membership, timer, budget);
            byRank[rank] = outbound;
            byId.put(outbound.id, outbound);
            timer.wakeIn(0);
        }
        return outbound;
    }

    private void greet(Outbound outbound, boolean inDoubt) {
        RankRecord neighbour = membership.neighbour(outbound.rank);
        String refusal = neighbour == null ? null : directory.learn(neighbour);
        RankRecord record = view.record(outbound.rank);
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
                    Frames.hello(outbound.id, directory.self(), outbound.number, record, outbound.isEstablished()));
            if (self.service() && (inDoubt || view.outage(outbound.rank) != null)) {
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
            close(
                    outbound,
                    "at " + outbound.address
                            + " has restarted, or has dropped the connection because this process was silent");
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
        return "at " + outbound.address + " did not answer" + deadline + directory.describeTrouble(outbound.address);
    }

    private void close(Outbound outbound, String reason) {
        failedCalls += outbound.requestsWaiting();
        outbound.failCalls(reason);
        forget(outbound);
    }

    private void forget(Outbound outbound) {
        outbound.close();
        byRank[outbound.rank] = null;
        silences.set(outbound.rank, 0);
        byId.remove(outbound.id);
    }
}
