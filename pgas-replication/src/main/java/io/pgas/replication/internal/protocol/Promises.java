package io.pgas.replication.internal.protocol;

import java.util.HashMap;
import java.util.Map;

/**
 * The leases that a holder must let run out before it commits in a new epoch of one shard. Every later primary was awaited by the
 * one before, so its own promise covers that primary's lease, and the read leases which that one gave.
 */
final class Promises {
    /** Until when the read lease that this holder gave to each copy may last. */
    private final Map<Member, Long> grants = new HashMap<>();

    private long promisedUntil;

    /** A holder that has just started cannot tell what it promised or granted before. */
    Promises(long now) {
        onPromised(now);
    }

    void onPromised(long now) {
        promisedUntil = now + Timing.PROMISE;
    }

    /** Learns that the primary has given up its lease, and taken back all others. */
    void onReleased() {
        promisedUntil = Long.MIN_VALUE;
    }

    void onGranted(Member member, long until) {
        grants.merge(member, until, Math::max);
    }

    void onRevoked(Member member) {
        grants.remove(member);
    }

    boolean hasGrants(long now) {
        grants.values().removeIf(until -> until <= now);
        return !grants.isEmpty();
    }

    /** A member may keep its read lease, since nothing commits without it. */
    long endOfOlderLeases(ShardConfig config) {
        return grants.entrySet().stream()
                .filter(grant -> !config.members().contains(grant.getKey()))
                .mapToLong(Map.Entry::getValue)
                .reduce(promisedUntil, Math::max);
    }
}
