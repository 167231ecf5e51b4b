package io.pgas.replication.internal.protocol;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntFunction;

/**
 * Decides when a holder proposes another configuration for one shard. Nothing here bears on safety, which needs only that the new
 * members are old ones, or a joiner that the primary has found ready.
 */
final class Planner {
    /** The second backup waits this much longer than the first, so that the two seldom propose at once. */
    private static final long STAGGER = 300_000_000;

    private static final int MOST_DOUBLINGS = 4;

    /** A copy that is no member is removed when no primary has wanted it for this long. */
    private static final long SURPLUS = 5_000_000_000L;

    private final int shard;
    private final int rank;
    private final Environment environment;
    private final IntFunction<Peer> peers;
    private long primaryHeard;
    private long seenEpoch;
    private long proposedEpoch;
    private long proposedAt;

    /** Two members that cannot reach each other would take turns for ever, unless each gives the other more and more time. */
    private int takeoversInARow;

    Planner(int shard, int rank, Environment environment, IntFunction<Peer> peers) {
        this.shard = shard;
        this.rank = rank;
        this.environment = environment;
        this.peers = peers;
        this.primaryHeard = environment.now();
    }

    void onPrimaryHeard(long now) {
        primaryHeard = now;
    }

    /** Takes the lead that the primary of that epoch has given up. */
    void takeOver(long epoch, long now) {
        ShardConfig config = environment.config(shard);
        if (config != null && config.epoch() == epoch && config.hasRank(rank)) {
            propose(config, ledBySelf(config), now);
        }
    }

    void reviewAsBackup(ShardConfig config, long now) {
        if (config.epoch() > seenEpoch) {
            seenEpoch = config.epoch();
            primaryHeard = now;
        }
        List<Member> members = ledBySelf(config);
        long patience = (Timing.SILENCE << Math.min(takeoversInARow, MOST_DOUBLINGS))
                + (config.members().indexOf(members.getFirst()) - 1) * STAGGER;
        if (config.primary() == rank) {
            // It has restarted.
            propose(config, members, now);
        } else if (now - primaryHeard > patience) {
            if (members.size() > ShardConfig.FEWEST_MEMBERS) {
                members.remove(config.members().getFirst());
            }
            takeoversInARow += proposedEpoch == config.epoch() + 1 ? 0 : 1;
            propose(config, members, now);
        } else if (now - peers.apply(config.primary()).lastHeard < Timing.HEARTBEAT * 2
                && now - primaryHeard < Timing.HEARTBEAT) {
            takeoversInARow = 0;
        }
    }

    void reviewAsPrimary(Primary primary, boolean isLeaving, long now) {
        ShardConfig config = primary.config();
        if (primary.isDeposed()) {
            return;
        }
        List<Member> healthy = new ArrayList<>(config.members());
        healthy.removeIf(member -> primary.hasFailed(member, now));
        List<Integer> wanted = wanted(healthy, now);
        Member joiner = primary.recruit(isLeaving ? -1 : firstMissing(wanted, healthy, now), now);
        if (joiner != null) {
            healthy.removeIf(member -> member.rank() == joiner.rank());
            healthy.add(joiner);
            propose(config, withoutSurplus(healthy, wanted), now);
        } else if (healthy.size() < config.members().size() && healthy.size() >= ShardConfig.FEWEST_MEMBERS) {
            propose(config, healthy, now);
        } else if (primary.isStuck(now)) {
            propose(config, config.members(), now);
        } else if (primary.isSteady()) {
            takeoversInARow = 0;
            settle(primary, healthy, wanted, isLeaving, now);
        }
    }

    /** Tells whether a copy that is no member can go. */
    boolean isSurplus(ShardConfig config, long now) {
        return config.members().size() >= ShardConfig.COPIES && !config.hasRank(rank) && now - primaryHeard > SURPLUS;
    }

    /** Moves the lead to where it belongs, and drops a member that is no longer needed. */
    private void settle(Primary primary, List<Member> healthy, List<Integer> wanted, boolean isLeaving, long now) {
        ShardConfig config = primary.config();
        if (healthy.size() < config.members().size()) {
            return;
        }
        Member best = healthy.stream()
                .filter(member -> member.rank() == rank ? !isLeaving : !peers.apply(member.rank()).isLeaving)
                .min(Comparator.comparingInt(member -> placeOf(member, wanted)))
                .orElse(healthy.getFirst());
        List<Member> needed = withoutSurplus(healthy, wanted);
        if (best.rank() != rank) {
            primary.handOver(best.rank(), now);
        } else if (needed.size() < healthy.size()) {
            propose(config, needed, now);
        }
    }

    /** Returns the ranks that should hold the shard. One that is away keeps its place for a while, unless writes wait for it. */
    private List<Integer> wanted(List<Member> healthy, long now) {
        long absence = healthy.size() < ShardConfig.FEWEST_MEMBERS ? Timing.SILENCE : Timing.ABSENCE;
        return environment.candidates(shard).stream()
                .filter(other -> other == rank || now - peers.apply(other).lastHeard <= absence)
                .limit(ShardConfig.COPIES)
                .toList();
    }

    private int firstMissing(List<Integer> wanted, List<Member> healthy, long now) {
        return wanted.stream()
                .filter(other -> healthy.stream().noneMatch(member -> member.rank() == other))
                .filter(other -> now - peers.apply(other).lastHeard <= Timing.SILENCE && !peers.apply(other).isLeaving)
                .findFirst()
                .orElse(-1);
    }

    /** Leaves out the backups that are neither wanted nor needed to make up the number. */
    private List<Member> withoutSurplus(List<Member> members, List<Integer> wanted) {
        List<Member> kept = new ArrayList<>(members);
        for (Member member : members.subList(1, members.size())) {
            if (kept.size() > ShardConfig.COPIES && !wanted.contains(member.rank())) {
                kept.remove(member);
            }
        }
        return kept;
    }

    private static int placeOf(Member member, List<Integer> wanted) {
        return wanted.contains(member.rank()) ? wanted.indexOf(member.rank()) : wanted.size();
    }

    private List<Member> ledBySelf(ShardConfig config) {
        List<Member> members = new ArrayList<>(config.members());
        members.sort(Comparator.comparing(member -> member.rank() != rank));
        return members;
    }

    private void propose(ShardConfig config, List<Member> members, long now) {
        if (proposedEpoch != config.epoch() + 1 || now - proposedAt > Timing.PROPOSAL) {
            proposedEpoch = config.epoch() + 1;
            proposedAt = now;
            environment.propose(shard, new ShardConfig(proposedEpoch, members));
        }
    }
}
