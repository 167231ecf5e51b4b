package io.pgas.collections.work;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.collections.Codec;
import io.pgas.collections.internal.names.Placement;
import io.pgas.collections.internal.names.Structure;
import io.pgas.collections.internal.work.Grant;
import io.pgas.collections.internal.work.LeaseClock;
import io.pgas.collections.internal.work.LeasedJobs;
import io.pgas.collections.internal.work.WorkKind;
import io.pgas.internal.pool.Evacuation;
import io.pgas.internal.pool.Guard;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.pool.Relocator;
import io.pgas.internal.pool.StructureCheck;
import io.pgas.testing.steps.ArrayWorld;
import io.pgas.testing.steps.Participant;
import io.pgas.testing.steps.Shrinking;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;

/**
 * One partition on an array heap, under a clock that the test moves. Every result is checked against what is known of each job.
 * An operation that has begun widens what is allowed, and narrows it again when it ends, which a killed one never does.
 */
final class WatchedPartition {
    static final long SHORT = 10;
    static final long LONG = 1000;

    private static final long UPTIME = 1_000_000;

    /** What is known of one job. */
    private static final class Fate {
        final Set<Long> attempts = new HashSet<>();
        long latestAttempt;
        long hiddenUntil;
        long dueBy;
        boolean inDoubt = true;
        boolean acknowledged;

        boolean isCertain() {
            return !inDoubt && !acknowledged;
        }
    }

    final ArrayWorld world;
    final Participant keeper;
    final Pool pool;
    final LeasedJobs others;

    private final List<Fate> fates = new ArrayList<>();
    private long now;
    private long bootTime = -UPTIME;

    /** Until when a claim that has not returned may be hiding a job. */
    private long unseenClaimUntil;

    WatchedPartition(ArrayWorld world) {
        this.world = world;
        this.keeper = world.join(-1);
        // A sweep traces only the pools that have a name.
        long token = Structure.open(keeper, "jobs", WorkKind.INSTANCE, List.of(Codec.LONG), Placement.everywhere(1), 0)
                .token(0);
        this.pool = keeper.pools(0).open(token, WorkKind.INSTANCE.poolKind());
        this.others = jobsOf(keeper);
    }

    LeasedJobs jobsOf(Participant participant) {
        var _ = participant.heap(0).attachment(LeaseClock.class, _ -> () -> now - bootTime);
        return new LeasedJobs(poolOf(participant), participant.heap(0));
    }

    /** Moves the clock just past the end of a lease that starts now. */
    void outlast(long lease) {
        now += lease + 1;
    }

    /** Starts the clock anew. The looks before and after it are those that keep the partition's time equal to the test's. */
    void reboot() {
        var _ = others.millisUntilClaimable();
        bootTime = now;
        var _ = others.millisUntilClaimable();
    }

    void submit(LeasedJobs jobs, int count) {
        for (int left = count; left > 0; left--) {
            Fate fate = new Fate();
            fates.add(fate);
            jobs.submit(Codec.LONG.encode(fates.size() - 1L));
            fate.inDoubt = false;
        }
    }

    void submitDelayed(LeasedJobs jobs, long delay) {
        Fate fate = new Fate();
        fates.add(fate);
        fate.hiddenUntil = now + delay;
        jobs.submit(Codec.LONG.encode(fates.size() - 1L), delay);
        fate.dueBy = Math.max(fate.dueBy, now + delay + 1);
        fate.inDoubt = false;
    }

    /** Releases a claim with a delay, which hides its job as a new lease of that length would. */
    void release(LeasedJobs jobs, Grant grant, long delay) {
        change(grant, delay, () -> jobs.release(grant, delay));
    }

    /** Claims for a caller that may be interrupted. */
    void claimInterruptibly(LeasedJobs jobs, long lease) {
        long start = now;
        unseenClaimUntil = now + lease + 1;
        Grant grant = jobs.claim(lease);
        unseenClaimUntil = 0;
        if (grant != null) {
            note(grant, start, lease);
        }
    }

    Grant claim(long lease) {
        Grant grant = others.claim(lease);
        assertNotNull(grant, "there is a job to claim");
        return note(grant, now, lease);
    }

    /** Claims until nothing is left, which must be when every job that is due has come. */
    List<Grant> claimAll(long lease) {
        List<Grant> grants = new ArrayList<>();
        for (Grant grant = others.claim(lease); grant != null; grant = others.claim(lease)) {
            grants.add(note(grant, now, lease));
        }
        long overdue = fates.stream()
                .filter(fate -> fate.isCertain() && fate.dueBy <= now)
                .count();
        assertTrue(overdue <= (now < unseenClaimUntil ? 1 : 0), overdue + " jobs are due and were not delivered");
        return grants;
    }

    void change(LeasedJobs jobs, Grant grant, long lease) {
        change(grant, lease, () -> jobs.change(grant, lease));
    }

    private void change(Grant grant, long lease, BooleanSupplier call) {
        Fate fate = fateOf(grant);
        long start = now;
        if (lease == LeasedJobs.ACKNOWLEDGE) {
            fate.inDoubt = true;
        } else {
            fate.hiddenUntil = Math.min(fate.hiddenUntil, now + lease);
            fate.dueBy = Math.max(fate.dueBy, now + lease + 1);
        }
        boolean stood = call.getAsBoolean();
        boolean superseded = fate.latestAttempt > grant.attempt();
        assertTrue(stood || superseded || unseenClaimUntil > 0, "a claim that stands was refused");
        if (lease == LeasedJobs.ACKNOWLEDGE) {
            assertFalse(stood && (superseded || fate.acknowledged), "a stale claim was acknowledged");
            fate.acknowledged |= stood;
            fate.inDoubt = false;
        } else if (stood && !superseded) {
            fate.hiddenUntil = start + lease;
            fate.dueBy = lease == LeasedJobs.RELEASE ? now : now + lease + 1;
        }
    }

    void finishAll() {
        claimAll(LONG).forEach(grant -> change(others, grant, LeasedJobs.ACKNOWLEDGE));
    }

    /** Drops the hazards of the dead and gives empty slabs back, so that a stale pointer shows. */
    void tidy() {
        keeper.pools(0).tidy();
    }

    /** Moves every job that can move. */
    void compact(Participant mover) {
        mover.pools(0).compact(poolOf(mover), jobsOf(mover).relocator());
    }

    void shrink(Participant mover, boolean waits) {
        mover.pools(0).compact(poolOf(mover), new Shrinking(jobsOf(mover).relocator(), waits));
    }

    /** Shrinks through an evacuation that stands in for the real one. */
    void shrink(Participant mover, UnaryOperator<Evacuation> standIn) {
        Relocator real = jobsOf(mover).relocator();
        mover.pools(0).compact(poolOf(mover), new Relocator() {
            @Override
            public void relocate(Guard guard, Evacuation evacuation) {}

            @Override
            public void shrink(Guard guard, Evacuation evacuation) {
                real.shrink(guard, standIn.apply(evacuation));
            }
        });
    }

    /** Holds the partition to what a stored one is held to. */
    void check() {
        StructureCheck check = new StructureCheck(keeper.pools(0));
        assertTrue(check.check("jobs", pool, others), () -> check.finish().toString());
    }

    private Pool poolOf(Participant participant) {
        return participant.pools(0).open(pool.token(), WorkKind.INSTANCE.poolKind());
    }

    void checkSize() {
        long certain = fates.stream().filter(Fate::isCertain).count();
        long doubtful = fates.stream().filter(fate -> fate.inDoubt).count();
        long size = others.size();
        assertTrue(size >= certain && size <= certain + doubtful, "the size is " + size + ", not " + certain);
    }

    /** Checks that each job comes when it is due, and leaves none. */
    void drain() {
        for (long lease : List.of(SHORT, SHORT, LONG)) {
            checkSize();
            finishAll();
            outlast(lease);
        }
        finishAll();
        assertEquals(0, others.size());
    }

    private Grant note(Grant grant, long start, long lease) {
        Fate fate = fateOf(grant);
        assertTrue(fate.attempts.add(grant.attempt()), "attempt " + grant.attempt() + " was granted twice");
        if (grant.attempt() > fate.latestAttempt) {
            assertFalse(fate.acknowledged, "a job came back after its acknowledgement");
            assertTrue(now >= fate.hiddenUntil, "a job came back before its lease or its delay had ended");
            fate.latestAttempt = grant.attempt();
            fate.hiddenUntil = start + lease;
            fate.dueBy = now + lease + 1;
        }
        return grant;
    }

    private Fate fateOf(Grant grant) {
        return fates.get(Math.toIntExact(Codec.LONG.decode(grant.job())));
    }
}
