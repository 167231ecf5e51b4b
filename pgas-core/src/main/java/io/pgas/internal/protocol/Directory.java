package io.pgas.internal.protocol;

import io.pgas.internal.cluster.ClusterView;
import io.pgas.internal.cluster.Membership;
import io.pgas.internal.cluster.Objection;
import io.pgas.internal.cluster.RankRecord;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Where the other ranks listen. A rank tells every seed its own record and asks them for those it lacks, repeating both until
 * answered, so ranks may start in any order. Any rank answers what it knows. The first heap seen for a rank is pinned: a second
 * one is an error, never a replacement, unless it is of a service and an operator has accepted the loss of the first. The
 * same goes for an older copy of the first. In a replicated service the rank that was heard of last replaces the one before.
 */
final class Directory {
    /** A look-up stops if nobody renews it for this long. */
    private static final long WANTED_NANOS = 1_000_000_000;

    /** A seed of a service may restart and forget everybody, so it is reminded this often. */
    private static final long REMIND_NANOS = 1_000_000_000;

    /** A conflict is over when the rank that caused it has not been heard of for this long. */
    private static final long CONFLICT_NANOS = 5 * REMIND_NANOS;

    private static final class Seed {
        final String address;
        final long id;
        boolean answered;

        @Nullable
        String refusal;

        Seed(String address, long id) {
            this.address = address;
            this.id = id;
        }
    }

    private static final class Wish {
        final Backoff backoff;
        long renewed;

        Wish(Backoff backoff) {
            this.backoff = backoff;
        }
    }

    private record Conflict(Objection objection, long seen) {}

    private final Membership membership;
    private final ClusterView view;
    private final LinkCache links;
    private final Timer timer;
    private final Backoff announcing;
    private final List<Seed> seeds = new ArrayList<>();
    private final Map<Integer, Wish> wanted = new LinkedHashMap<>();
    private long lastReminder;

    /** The pins that ranks have been refused for. */
    private final Map<Integer, Conflict> conflicts = new HashMap<>();

    /** Changes when a client learns the size, and as any member learns of its service's copies. */
    private volatile RankRecord self;

    Directory(
            RankRecord self,
            List<String> seedAddresses,
            Membership membership,
            LinkCache links,
            Timer timer,
            RandomGenerator random) {
        this.self = self;
        this.membership = membership;
        this.view = membership.view();
        this.links = links;
        this.timer = timer;
        this.announcing = new Backoff(timer);
        for (String address : seedAddresses) {
            if (!address.equals(self.address())) {
                seeds.add(new Seed(address, random.nextLong()));
            }
        }
        if (self.rank() >= 0) {
            view.setRecord(self);
        }
    }

    RankRecord self() {
        return self;
    }

    /** Says that a rank has come with another heap than the pinned one, or returns null if it has not. */
    @Nullable
    String conflict(int rank) {
        Conflict conflict = conflicts.get(rank);
        return conflict == null ? null : conflict.objection.describe(rank);
    }

    void onConflict(int rank, Objection objection) {
        conflicts.put(rank, new Conflict(objection, timer.now()));
    }

    /** Passes a conflict on to one who asks for that rank, and would otherwise only find it down. */
    void reportConflict(int rank, String address) {
        Conflict conflict = conflicts.get(rank);
        if (conflict != null) {
            links.sendControl(address, Frames.disowned(self, rank, conflict.objection));
        }
    }

    void clearConflict(int rank) {
        conflicts.remove(rank);
    }

    /** Asks the seeds about a rank, until it is found or the wish is no longer renewed. */
    void want(int rank) {
        Wish wish = wanted.get(rank);
        if (wish == null) {
            wish = new Wish(new Backoff(timer));
            wanted.put(rank, wish);
            timer.wakeIn(0);
        }
        wish.renewed = timer.now();
    }

    /** Takes in a peer's record, or says why that peer cannot be dealt with. */
    @Nullable
    String learn(RankRecord record) {
        refreshSelf();
        String disagreement = self.disagreement(record);
        if (disagreement != null || record.rank() < 0) {
            return disagreement;
        }
        learnCopies(record);
        RankRecord known = view.record(record.rank());
        boolean otherHeap = known != null && !known.uuid().equals(record.uuid());
        if (self.service() && record.rank() != self.rank()) {
            String loss = checkPin(record);
            if (loss != null) {
                return loss;
            }
        } else if (known != null && otherHeap) {
            return "rank " + record.rank() + " at " + record.address() + " has another heap than rank " + known.rank()
                    + " at " + known.address() + "; it was started twice, or restarted without its heap";
        }
        if (self.size() == 0) {
            self = self.withSize(record.size());
            view.learnSize(record.size());
        }
        if (known == null || otherHeap || record.follows(known)) {
            view.setRecord(record);
            wanted.remove(record.rank());
            conflicts.remove(record.rank());
            // Connections to the rank's last incarnation are to be replaced.
            timer.wakeIn(0);
        }
        return null;
    }

    /** Takes what a member of this service knows of its copies. */
    void learnCopies(RankRecord member) {
        membership.onCopies(member.copies());
        refreshSelf();
    }

    /** Puts what this process has learned of its service's copies into its record. */
    void refreshSelf() {
        if (!self.copies().equals(membership.copies())) {
            self = self.withCopies(membership.copies());
            if (self.rank() >= 0) {
                view.setRecord(self);
                seeds.forEach(this::announceTo);
            }
        }
    }

    /** Refuses a heap that is not the pinned one, and tells its rank, which may have no other way to find out. */
    private @Nullable String checkPin(RankRecord record) {
        Objection objection = membership.admit(record);
        if (objection == null) {
            return null;
        }
        onConflict(record.rank(), objection);
        sendObjection(record, objection);
        return "rank " + record.rank() + " " + conflict(record.rank());
    }

    private void sendObjection(RankRecord record, Objection objection) {
        if (!record.address().isEmpty()) {
            links.sendRefusal(record.address(), Frames.disowned(self, record.rank(), objection));
        }
    }

    /**
     * Takes in a record that a seed has passed on. One from the rank's past may only mean that the seed is behind, so it is ignored.
     * The rank is told all the same, and knows whether the objection is true.
     */
    private @Nullable String learnFromSeed(RankRecord record) {
        boolean isPeer = record.rank() >= 0 && record.rank() != self.rank() && self.disagreement(record) == null;
        if (isPeer) {
            learnCopies(record);
        }
        Objection objection = isPeer ? membership.admit(record) : null;
        if (objection == null || !objection.isLaterThan(record)) {
            return learn(record);
        }
        sendObjection(record, objection);
        return null;
    }

    void onFound(long id, RankRecord record) {
        for (Seed seed : seeds) {
            if (seed.id == id) {
                seed.answered = true;
                seed.refusal = learnFromSeed(record);
            }
        }
    }

    void onRefused(long id, String reason) {
        for (Seed seed : seeds) {
            if (seed.id == id) {
                seed.answered = true;
                seed.refusal = reason;
            }
        }
    }

    /** Tells whether asking further is pointless. */
    boolean isRefusedByAll() {
        return !seeds.isEmpty() && seeds.stream().allMatch(seed -> seed.refusal != null);
    }

    /** Says, for an error message, what the seeds have had to say. */
    String describeSeeds() {
        if (seeds.isEmpty()) {
            return "it has not announced itself at " + self.address()
                    + advise("check that it runs, and its PGAS_SEEDS");
        }
        List<String> reports = new ArrayList<>();
        for (Seed seed : seeds) {
            String trouble = links.to(seed.address).trouble();
            String report;
            if (seed.refusal != null) {
                report = "refused: " + seed.refusal;
            } else if (!trouble.isEmpty()) {
                report = "does not answer: " + trouble;
            } else if (seed.answered) {
                report = "has not heard of it" + advise("check that it runs, and its PGAS_SEEDS");
            } else {
                report = "does not answer" + describeTrouble(seed.address);
            }
            reports.add("seed " + seed.address + " " + report);
        }
        return String.join("; ", reports);
    }

    /** Says why nothing comes back from an address, in words that follow "does not answer". */
    String describeTrouble(String address) {
        String trouble = links.to(address).trouble();
        return trouble.isEmpty()
                ? advise("check that it is not stopped, and that it can send UDP to " + self.address())
                : ": " + trouble;
    }

    /** Gives a guess only if no handshake has failed, which is the likelier cause. */
    private String advise(String guess) {
        String mismatch = links.mismatch();
        return "; " + (mismatch.isEmpty() ? guess : mismatch);
    }

    void onTimer() {
        refreshSelf();
        conflicts.values().removeIf(conflict -> timer.since(conflict.seen) > CONFLICT_NANOS);
        if (self.service() && self.rank() >= 0 && timer.since(lastReminder) >= REMIND_NANOS) {
            lastReminder = timer.now();
            seeds.forEach(this::announceTo);
        }
        if (seeds.stream().anyMatch(seed -> !seed.answered) && announcing.isDue()) {
            for (Seed seed : seeds) {
                if (!seed.answered) {
                    announceTo(seed);
                }
            }
        }
        wanted.values().removeIf(wish -> timer.since(wish.renewed) > WANTED_NANOS);
        wanted.forEach((rank, wish) -> {
            if (wish.backoff.isDue()) {
                seeds.forEach(seed -> links.sendControl(seed.address, Frames.lookup(seed.id, self, rank)));
            }
        });
    }

    private void announceTo(Seed seed) {
        links.sendControl(seed.address, Frames.lookup(seed.id, self, self.rank()));
    }
}
