package io.pgas.internal.protocol;

import io.pgas.internal.cluster.Membership;
import io.pgas.internal.cluster.Objection;
import io.pgas.internal.cluster.Phase;
import io.pgas.internal.cluster.RankRecord;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * The half of an endpoint that answers: it admits callers, one connection each, and tells them where other ranks are.
 *
 * <p>A caller's newer connection replaces its older one, whose frames are ignored from then on, so a request that was given up
 * cannot be applied after a later one. Nor can a late greeting bring a connection back, with its requests numbered from zero
 * again: it names the incarnation that it was meant for, and must be newer than any of its caller's that was ever accepted.
 */
final class Server {
    private static final int MOST_CALLERS_REMEMBERED = 1 << 16;

    /** A caller of a service is heard every second. */
    private static final long SILENCE_NANOS = 3_000_000_000L;

    private record Greeting(long incarnation, long number) {
        boolean follows(@Nullable Greeting other) {
            return other == null
                    || (incarnation != other.incarnation ? incarnation > other.incarnation : number > other.number);
        }
    }

    private final RankRecord self;
    private final Host host;
    private final Membership membership;
    private final Directory directory;
    private final LinkCache links;
    private final Timer timer;
    private final Budget budget;
    private final DormantCallers dormant;
    private final Consumer<Connection> attention;
    private final long forgetNanos;
    private final Backoff farewell;
    private final Map<Long, Inbound> byId = new LinkedHashMap<>();
    private final Map<UUID, Inbound> byCaller = new HashMap<>();
    private final SequencedMap<UUID, Greeting> newest = new LinkedHashMap<>();

    /** The connection of the last frame, which saves boxing the id of the next. */
    private @Nullable Inbound latest;

    private Phase phase = Phase.RUNNING;

    Server(
            RankRecord self,
            Host host,
            Membership membership,
            Directory directory,
            LinkCache links,
            Timer timer,
            Budget budget,
            Consumer<Connection> attention,
            long forgetNanos) {
        this.self = self;
        this.host = host;
        this.membership = membership;
        this.directory = directory;
        this.links = links;
        this.timer = timer;
        this.budget = budget;
        this.dormant = new DormantCallers(budget.dormantLimit(), this::close);
        this.attention = attention;
        this.forgetNanos = forgetNanos;
        this.farewell = new Backoff(timer);
    }

    void onHello(long id, ByteBuffer frame) {
        RankRecord caller = admit(id, frame);
        if (caller == null || (self.service() && phase == Phase.FINISHED)) {
            return;
        }
        String refusal = isSuperseded(caller)
                ? "rank " + caller.rank() + " has started again since incarnation " + caller.incarnation()
                : ownRefusal();
        if (refusal != null) {
            links.sendControl(caller.address(), Frames.refuse(id, refusal));
            return;
        }
        Greeting greeting = new Greeting(caller.incarnation(), frame.getLong());
        int wanted = frame.getInt();
        long wantedIncarnation = frame.getLong();
        boolean shouldExist = frame.get() != 0;
        Inbound existing = byCaller.get(caller.uuid());
        if (wanted != self.rank()) {
            String reason = "rank " + self.rank() + " listens at " + self.address() + "; check PGAS_ADVERTISE";
            links.sendControl(caller.address(), Frames.refuse(id, reason));
        } else if (existing != null && existing.id == id) {
            links.sendControl(caller.address(), Frames.welcome(id, directory.self()));
        } else if (shouldExist) {
            links.sendControl(caller.address(), Frames.forgotten(id));
        } else if (wantedIncarnation != self.incarnation()) {
            links.sendControl(caller.address(), Frames.welcome(id, directory.self()));
        } else if (byId.containsKey(id) || !greeting.follows(newest.get(caller.uuid()))) {
            links.sendControl(caller.address(), Frames.forgotten(id));
        } else {
            newest.putLast(caller.uuid(), greeting);
            if (newest.size() > MOST_CALLERS_REMEMBERED) {
                newest.pollFirstEntry();
            }
            if (existing != null) {
                // It has restarted, or given up on what it had under way.
                host.onCallerSilent();
                close(existing);
            }
            Inbound inbound = new Inbound(id, caller, self.rank(), host, attention, timer, budget);
            inbound.lastHeard = timer.now();
            byId.put(id, inbound);
            byCaller.put(caller.uuid(), inbound);
            links.sendControl(caller.address(), Frames.welcome(id, directory.self()));
            inbound.announce(phase);
        }
    }

    void onLookup(long id, ByteBuffer frame) {
        RankRecord asker = admit(id, frame);
        if (asker != null) {
            int wanted = frame.getInt();
            RankRecord record = wanted >= 0 && wanted < self.mostRanks() && wanted != self.rank() ? find(wanted) : null;
            String refusal = record == null ? ownRefusal() : null;
            links.sendControl(
                    asker.address(),
                    refusal != null
                            ? Frames.refuse(id, refusal)
                            : Frames.found(id, record == null ? directory.self() : record));
            if (asker.rank() < 0) {
                directory.reportConflict(wanted, asker.address());
            }
        }
    }

    void onGoodbye(long id) {
        Inbound inbound = connection(id);
        if (inbound != null) {
            close(inbound);
        }
    }

    void onDisowned(ByteBuffer frame) {
        RankRecord sender = RankRecord.decode(frame);
        int rank = frame.getInt();
        Objection objection = Objection.get(frame);
        if (!self.service() || directory.self().disagreement(sender) != null || rank < 0 || rank >= self.mostRanks()) {
            throw new IllegalArgumentException("a stranger disowns rank " + rank);
        }
        directory.learnCopies(sender);
        if (self.rank() < 0) {
            directory.onConflict(rank, objection);
        } else if (rank == self.rank()
                && objection.appliesTo(self)
                && !membership.copies().isOpen()) {
            membership.onObjection(objection);
        }
    }

    /** Drops the callers that turn out to be of another service, now that this rank knows its own. */
    void closeStrangers() {
        for (Inbound inbound : List.copyOf(byCaller.values())) {
            if (directory.self().disagreement(inbound.caller) != null) {
                close(inbound);
            }
        }
    }

    int callers() {
        return byId.size();
    }

    void onRequests(long id, ByteBuffer frame) {
        Inbound inbound =
                latest != null && latest.id == id && !latest.closed && !latest.dormant ? latest : connection(id);
        latest = inbound;
        if (inbound != null && membership.isServing()) {
            inbound.onFrame(frame);
            inbound.lastHeard = timer.now();
            attention.accept(inbound);
        }
    }

    void announce(Phase next) {
        phase = next;
        byId.values().forEach(inbound -> inbound.announce(next));
        farewell.restart();
    }

    /** Tells whether some caller that is still of interest has yet to acknowledge something. */
    boolean owesAnyOf(IntPredicate ranks) {
        return byId.values().stream()
                .anyMatch(inbound -> inbound.stream.unacknowledgedBytes() > 0 && ranks.test(inbound.caller.rank()));
    }

    void close(Inbound inbound) {
        inbound.close();
        byId.remove(inbound.id);
        dormant.remove(inbound.id);
        byCaller.remove(inbound.caller.uuid());
    }

    void onTimer() {
        // Callers do the probing, except that a notice and a rank about to go cannot wait for their next keep-alive.
        boolean probing = phase == Phase.FINISHED && farewell.isDue();
        for (Inbound inbound : List.copyOf(byId.values())) {
            boolean isSuperseded = isSuperseded(inbound.caller);
            boolean isSilent = isSuperseded || timer.since(inbound.lastHeard) > Math.min(SILENCE_NANOS, forgetNanos);
            if (isSilent && !inbound.silenceIsReported) {
                host.onCallerSilent();
            }
            inbound.silenceIsReported = isSilent;
            if (isSuperseded) {
                close(inbound);
            } else if (timer.since(inbound.lastHeard) > forgetNanos) {
                byId.remove(inbound.id);
                dormant.add(inbound);
            } else if ((probing && inbound.stream.unacknowledgedBytes() > 0) || inbound.isProbeDue()) {
                inbound.stream.probe();
                attention.accept(inbound);
            }
        }
    }

    /** Returns a connection, and brings it back if it was dormant. */
    private @Nullable Inbound connection(long id) {
        Inbound inbound = byId.get(id);
        if (inbound != null) {
            return inbound;
        }
        inbound = dormant.remove(id);
        if (inbound == null) {
            return null;
        }
        if (isSuperseded(inbound.caller)) {
            close(inbound);
            return null;
        }
        inbound.dormant = false;
        inbound.lastHeard = timer.now();
        byId.put(id, inbound);
        inbound.announce(phase);
        return inbound;
    }

    /** Reads the sender's record, or refuses the sender and returns null. */
    private @Nullable RankRecord admit(long id, ByteBuffer frame) {
        String address;
        String refusal;
        try {
            RankRecord sender = RankRecord.decode(frame);
            address = sender.address();
            // A stranger that comes to a finished rank belongs to the next job of the same name, and will ask again.
            if (address.isEmpty() || (phase == Phase.FINISHED && !isKnown(sender))) {
                return null;
            }
            refusal = describeTwin(sender);
            refusal = refusal != null ? refusal : directory.learn(sender);
            if (refusal == null) {
                return sender;
            }
        } catch (RankRecord.OtherVersionException otherVersion) {
            address = otherVersion.address();
            refusal = String.valueOf(otherVersion.getMessage());
        }
        if (!address.isEmpty()) {
            links.sendRefusal(address, Frames.refuse(id, refusal));
        }
        return null;
    }

    /** A holder may come back with any files, but not while its earlier self is still calling. Returns null if it is not. */
    private @Nullable String describeTwin(RankRecord sender) {
        RankRecord known = sender.rank() < 0 || !membership.copies().isReplicated()
                ? null
                : membership.view().record(sender.rank());
        Inbound rival = known == null || known.uuid().equals(sender.uuid()) ? null : byCaller.get(known.uuid());
        return rival == null || rival.address.equals(sender.address()) || timer.since(rival.lastHeard) > SILENCE_NANOS
                ? null
                : "rank " + sender.rank() + " is running at " + rival.address + "; give each process its own PGAS_RANK";
    }

    /** A seed that has restarted is not told again of the neighbours that map it. */
    private @Nullable RankRecord find(int rank) {
        RankRecord neighbour = self.service() ? membership.neighbour(rank) : null;
        if (neighbour != null) {
            directory.learn(neighbour);
        }
        return membership.view().record(rank);
    }

    private boolean isSuperseded(RankRecord caller) {
        RankRecord known = caller.rank() < 0 ? null : membership.view().record(caller.rank());
        return known != null
                && (known.incarnation() > caller.incarnation() || !known.uuid().equals(caller.uuid()));
    }

    private @Nullable String ownRefusal() {
        String refusal = membership.refusal();
        return refusal == null ? null : "rank " + self.rank() + " " + refusal;
    }

    private boolean isKnown(RankRecord sender) {
        return byCaller.containsKey(sender.uuid());
    }
}
