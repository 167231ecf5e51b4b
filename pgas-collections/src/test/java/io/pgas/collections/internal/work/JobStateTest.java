package io.pgas.collections.internal.work;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.internal.memory.Memory;
import io.pgas.internal.pool.Pool;
import io.pgas.testing.steps.ArrayWorld;
import io.pgas.testing.steps.EveryStep;
import io.pgas.testing.steps.EveryStep.Fate;
import io.pgas.testing.steps.EveryStep.Scene;
import io.pgas.testing.steps.Participant;
import org.junit.jupiter.api.Test;

/** States of a job that take millions of calls or two deaths to reach, so these tests steer by the stored words. */
class JobStateTest {
    private static final long LEASE = 10;

    @Test
    void aJobThatIsReleasedMillionsOfTimesStillComesBack() {
        OneJob one = new OneJob();
        assertTrue(one.jobs.change(one.jobs.claim(LEASE), LeasedJobs.RELEASE));
        for (long halfLap = 1 << 18; halfLap <= 1 << 22; halfLap += 1 << 18) {
            one.memory.putLongVolatile(
                    one.job + JobNode.STATE, JobState.of(JobState.AT_ONCE, JobState.WAITING, halfLap - 5));
            for (long attempt = halfLap - 4; attempt < halfLap + 4; attempt++) {
                Grant grant = one.jobs.claim(LEASE);
                assertNotNull(grant, "the job was lost before attempt " + attempt);
                assertEquals(attempt, grant.attempt());
                assertTrue(one.jobs.change(grant, LeasedJobs.RELEASE));
                assertFalse(one.jobs.change(grant, LeasedJobs.ACKNOWLEDGE));
            }
        }
    }

    @Test
    void aJobIsFoundThoughAnotherCallerFinishesItsDeadClaimersStepsMeanwhile() {
        EveryStep.check(Fate.FROZEN, () -> {
            OneJob one = new OneJob();
            one.claimUntilNonzero(one.job + JobNode.STATE);
            one.now += LEASE + 1;
            Participant poller = one.world.join(-1);
            long head = one.pool.root() + WorkRoot.HEAD;
            return new Scene(
                    poller,
                    () -> one.claim(one.jobsOf(poller)),
                    () -> one.claimUntilNonzero(head),
                    () -> assertEquals(1, one.grants, "the job could be claimed throughout"));
        });
    }

    private static final class OneJob {
        final ArrayWorld world = new ArrayWorld(1, 64);
        final Participant keeper = world.join(-1);
        final Memory memory = keeper.heap(0).memory();
        final Pool pool = keeper.pools(0).create(WorkKind.INSTANCE.poolKind());
        final LeasedJobs jobs = jobsOf(keeper);
        final long job;
        long now = 1000;
        int grants;

        OneJob() {
            jobs.submit(new byte[1]);
            job = memory.getLongVolatile(pool.root() + WorkRoot.SENTINEL + JobNode.LINK);
        }

        LeasedJobs jobsOf(Participant participant) {
            var _ = participant.heap(0).attachment(LeaseClock.class, _ -> () -> now);
            return new LeasedJobs(participant.pools(0).open(pool.token(), pool.kind()), participant.heap(0));
        }

        void claim(LeasedJobs through) {
            if (through.claim(LEASE) != null) {
                grants++;
            }
        }

        /** Kills a new claimer at its first step at which that word has been written. */
        void claimUntilNonzero(long address) {
            Participant claimer = world.join(-1);
            LeasedJobs doomed = jobsOf(claimer);
            claimer.beforeEachStep(() -> {
                if (memory.getLongVolatile(address) != 0) {
                    claimer.kill();
                }
            });
            try {
                claim(doomed);
            } catch (Participant.Killed killed) {
                assertFalse(claimer.isAlive());
            }
        }
    }
}
