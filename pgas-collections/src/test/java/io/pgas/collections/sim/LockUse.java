package io.pgas.collections.sim;

import static io.pgas.collections.sim.Timeline.MICROSECOND;
import static io.pgas.collections.sim.Timeline.MILLISECOND;
import static io.pgas.collections.sim.Timeline.SECOND;

import io.pgas.collections.internal.lock.Bid;
import io.pgas.collections.internal.lock.Lease;
import io.pgas.collections.internal.lock.LeasedLock;
import io.pgas.collections.internal.lock.LockClock;
import io.pgas.collections.internal.lock.LockKind;
import io.pgas.collections.internal.lock.LockOperations;
import io.pgas.collections.internal.names.Placement;
import io.pgas.collections.internal.shard.Shard;
import io.pgas.internal.route.Cluster;
import java.util.List;

/**
 * Acquires, renews, releases and drops one lock. Its home comes back from each death with another clock, which runs up to a twentieth
 * fast, and its date is anything. A simulated thread cannot park, so the waiters here repeat their attempts.
 */
final class LockUse implements Workload {
    private static final int MOST_ATTEMPTS = 6;

    private final World world;
    private final long leaseMillis;
    private final Named<Shard<LeasedLock>> lock;
    private long claims;
    private long clocks;
    private long lastToken;
    private long lastClock;
    private long auditMillis;

    /** The latest lease that its holder came to rely on, until that begins to release it. */
    private Lease held;

    LockUse(World world, Cluster observer) {
        this.world = world;
        this.leaseMillis = world.dice.scaled(Lease.LEAST_MILLIS, world.plan.storm() / MILLISECOND / 2);
        int home = world.dice.nextInt(observer.size());
        this.lock = new Named<>(
                world,
                observer,
                LockKind.INSTANCE,
                List.of(),
                Placement.on(home),
                leaseMillis,
                (_, structure) -> structure.shard(LockOperations.TABLE, home));
        var _ = observer.route(home)
                .heap()
                .attachment(LockClock.class, _ -> new LockClock(-1, () -> auditMillis, () -> 0));
    }

    @Override
    public void onStart(Node node) {
        if (node.rank() >= 0) {
            long offset = world.dice.nextLong(1000 * SECOND);
            double rate = 1 + world.dice.rateUpTo(0.05);
            LockClock clock = new LockClock(
                    world.sabotage == Sabotage.CLOCKS_TAKEN_FOR_ONE ? 1 : ++clocks,
                    () -> (offset + (long) (rate * world.timeline.now())) / MILLISECOND,
                    () -> world.dice.nextLong(1000));
            var _ = node.heap().attachment(LockClock.class, _ -> clock);
        }
    }

    @Override
    public void operate(Node node) {
        Shard<LeasedLock> shard = lock.in(node);
        Bid bid = Bid.of(++claims, world.dice.nextBoolean());
        for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
            long sentAt = world.timeline.now();
            bid = shard.get(LockOperations.ACQUIRE, bid);
            if (bid.isGranted()) {
                boolean isWrong = world.sabotage == Sabotage.LEASE_TIMED_FROM_THE_REPLY;
                hold(node, shard, new Lease(bid, isWrong ? world.timeline.now() : sentAt, leaseMillis));
                return;
            }
            node.sleep(world.dice.scaled(MICROSECOND, leaseMillis * MILLISECOND / 4));
        }
        Violation.unless(!shard.get(LockOperations.LEAVE, bid), "lock: a caller that was refused had the lock");
    }

    @Override
    public void audit(Cluster observer) {
        Shard<LeasedLock> shard = lock.in(observer);
        Bid bid = shard.get(LockOperations.ACQUIRE, Bid.of(++claims, false));
        if (!bid.isGranted()) {
            auditMillis += leaseMillis + 10 * LeasedLock.FIRST_TURN_MILLIS;
            bid = shard.get(LockOperations.ACQUIRE, bid);
        }
        Violation.unless(bid.token() > lastToken, "lock: it is stuck, or its token has fallen");
    }

    private void hold(Node node, Shard<LeasedLock> shard, Lease lease) {
        if (!isValid(lease)) {
            world.reached(Rare.LOCK_GRANTED_TOO_LATE);
            shard.run(LockOperations.LEAVE, lease.grant());
            return;
        }
        Violation.unless(held == null || !isValid(held), "lock: it has two holders");
        Violation.unless(lease.grant().token() > lastToken, "lock: a token has not risen");
        world.reachedIf(held != null && lastClock != clocks, Rare.LOCK_EXPIRED_ACROSS_A_RESTART);
        held = lease;
        lastToken = lease.grant().token();
        lastClock = clocks;
        for (int left = world.dice.nextInt(4); left > 0; left--) {
            node.sleep(world.dice.scaled(MICROSECOND, leaseMillis * MILLISECOND));
            long sentAt = world.timeline.now();
            if (shard.get(LockOperations.RENEW, lease.grant())) {
                lease.renewed(sentAt, world.timeline.now());
            } else {
                Violation.unless(!isValid(lease), "lock: a lease that ran was not renewed");
                world.reached(Rare.STALE_RENEWAL_REFUSED);
            }
        }
        if (world.dice.chance(0.8)) {
            held = lease.equals(held) ? null : held;
            boolean wasHeld = shard.get(LockOperations.LEAVE, lease.grant());
            Violation.unless(wasHeld || !isValid(lease), "lock: a lease that ran was not released");
        }
    }

    private boolean isValid(Lease lease) {
        return lease.nanosLeft(world.timeline.now()) > 0;
    }
}
