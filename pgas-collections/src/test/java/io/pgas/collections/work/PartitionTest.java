package io.pgas.collections.work;

import static io.pgas.collections.work.WatchedPartition.LONG;
import static io.pgas.collections.work.WatchedPartition.SHORT;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.collections.Codec;
import io.pgas.collections.internal.work.ClaimRequest;
import io.pgas.collections.internal.work.Grant;
import io.pgas.collections.internal.work.LeasedJobs;
import io.pgas.collections.internal.work.WorkKind;
import io.pgas.internal.pool.PoolGeometry;
import io.pgas.testing.steps.ArrayWorld;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** What one partition costs and keeps, under a clock that the test moves. */
class PartitionTest {
    private static final int MANY = 20_000;

    private final WatchedPartition partition =
            new WatchedPartition(new ArrayWorld(1, 6000, new PoolGeometry(1 << 18, 1 << 12, 24, 8, 1, 15)));
    private final LeasedJobs jobs = partition.others;

    @Test
    void noOperationReadsTheBacklogOrTheOtherClaims() {
        partition.submit(jobs, 2 * MANY);
        List<Grant> held = new ArrayList<>();
        allowAccesses(150L * MANY);
        while (held.size() < MANY) {
            held.add(partition.claim(LONG));
        }
        for (int index = 0; index < MANY; index += 97) {
            allowAccesses(2000);
            partition.change(jobs, held.get(index), LeasedJobs.RELEASE);
            Grant again = partition.claim(LONG);
            assertEquals(held.get(index).order(), again.order());
            partition.change(jobs, again, LeasedJobs.ACKNOWLEDGE);
            partition.change(jobs, partition.claim(LONG), LeasedJobs.ACKNOWLEDGE);
            assertTrue(jobs.size() > MANY);
        }
        allowAccesses(1000L * MANY);
        partition.outlast(LONG);
        partition.drain();
    }

    @Test
    void delayedJobsCostAReadyOneNothingAndComeExactlyWhenDue() {
        partition.submit(jobs, 1);
        for (int index = 0; index < MANY; index++) {
            allowAccesses(2000);
            partition.submitDelayed(jobs, LONG + index % 50);
        }
        partition.submit(jobs, 1);
        allowAccesses(3000);
        assertEquals(2, partition.claimAll(10 * LONG).size());
        partition.submit(jobs, 1);
        allowAccesses(100);
        partition.claim(10 * LONG);
        allowAccesses(1000L * MANY);
        partition.outlast(LONG - 1);
        for (int millis = 0; millis < 50; millis++) {
            partition.outlast(0);
            assertEquals(MANY / 50, partition.claimAll(10 * LONG).size());
        }
    }

    /** When the leases would have ended, the bounds of all pages have passed at once. */
    @Test
    void manyReleasesWithADelayMakeNoLaterOperationLong() {
        partition.submit(jobs, MANY);
        partition.claimAll(SHORT).forEach(grant -> partition.release(jobs, grant, LONG));
        partition.outlast(SHORT);
        partition.submit(jobs, 1);
        allowAccesses(10_000);
        partition.claim(LONG);
        allowAccesses(1000L * MANY);
        assertEquals(List.of(), partition.claimAll(LONG));
        partition.drain();
    }

    @Test
    void lastLeasesThatEndTogetherBecomeDeadLettersInShortOperationsWithoutMemory() {
        int count = 3000;
        partition.submit(jobs, count);
        partition.world.heap(0).limitTo(0);
        for (int claims = 0; claims < count; claims++) {
            jobs.claim(ClaimRequest.ofJob(SHORT, 1), true);
        }
        partition.outlast(SHORT);
        long counted;
        do {
            allowAccesses(20_000);
            counted = jobs.tryCount(true);
        } while (counted == LeasedJobs.UNFINISHED);
        assertEquals(count, counted);
        allowAccesses(100);
        assertEquals(0, jobs.tryCount(false));
        allowAccesses(10_000L * count);
        partition.check();
        assertNull(jobs.claim(LONG));
        for (int left = count; left > 0; left--) {
            assertTrue(jobs.change(jobs.claim(ClaimRequest.ofDeadLetter(LONG), true), LeasedJobs.RESUBMIT));
        }
        assertEquals(count, partition.claimAll(SHORT).size());
        partition.drain();
    }

    @Test
    void operatorsSeeEveryStoredJobCounted() {
        partition.submit(jobs, 2);
        partition.submitDelayed(jobs, LONG);
        assertTrue(jobs.change(jobs.claim(ClaimRequest.ofJob(LONG, 1), true), LeasedJobs.RELEASE));
        assertEquals(
                3,
                WorkKind.INSTANCE
                        .counts(partition.pool, partition.keeper.heap(0), null)
                        .entries());
    }

    @Test
    void readyJobsAlternateWithThoseWhoseDelayHasEnded() {
        partition.submit(jobs, 3);
        for (int left = 3; left > 0; left--) {
            partition.submitDelayed(jobs, SHORT);
        }
        partition.outlast(SHORT);
        assertEquals(
                List.of(false, true, false, true, false, true),
                partition.claimAll(LONG).stream()
                        .map(grant -> Codec.LONG.decode(grant.job()) >= 3)
                        .toList());
    }

    @Test
    void jobsComeExactlyWhenDueAmongManyClaimsWithMixedLeases() {
        Random random = new Random(1);
        partition.submit(jobs, 3000);
        List<Grant> held = new ArrayList<>(partition.claimAll(LONG));
        for (int round = 0; round < 200; round++) {
            for (int changes = 0; changes < 10; changes++) {
                Grant grant = held.remove(random.nextInt(held.size()));
                partition.change(jobs, grant, random.nextLong(LeasedJobs.ACKNOWLEDGE, 4 * SHORT));
            }
            partition.outlast(random.nextInt(3));
            held.addAll(partition.claimAll(LONG));
        }
        partition.drain();
    }

    @Test
    void aJobThatIsAlwaysReleasedAlternatesWithNewOnes() {
        partition.submit(jobs, 4);
        List<Long> orders = new ArrayList<>();
        for (int claims = 0; claims < 8; claims++) {
            Grant grant = partition.claim(LONG);
            orders.add(grant.order());
            partition.change(jobs, grant, grant.order() == 1 ? LeasedJobs.RELEASE : LeasedJobs.ACKNOWLEDGE);
        }
        assertEquals(List.of(1L, 1L, 2L, 1L, 3L, 1L, 4L, 1L), orders);
    }

    /** So many jobs fill three levels of the table. */
    @Test
    void jobsThatAreReleasedOrExpireAgainAndAgainEachComeOnceARound() {
        int count = 700;
        partition.submit(jobs, count);
        partition.claimAll(SHORT);
        partition.outlast(SHORT);
        for (int round = 0; round < 4; round++) {
            Set<Long> orders = new HashSet<>();
            for (int claims = 0; claims < count; claims++) {
                Grant grant = partition.claim(1);
                assertTrue(orders.add(grant.order()), "job " + grant.order() + " came twice in a round");
                if (round % 2 == 0) {
                    partition.change(jobs, grant, LeasedJobs.RELEASE);
                } else {
                    partition.outlast(1);
                }
            }
        }
    }

    @Test
    void aJobThatIsHeldForLongPinsNoLaterOnes() {
        partition.submit(jobs, 1);
        Grant held = partition.claim(LONG);
        for (int round = 0; round < 100; round++) {
            partition.submit(jobs, 20);
            partition.finishAll();
        }
        partition.tidy();
        assertEquals(2, partition.pool.usage().blocks());
        assertTrue(jobs.change(held, LeasedJobs.ACKNOWLEDGE));
    }

    @Test
    void aHeapWithoutAFreeBlockCanBeClaimedWholeRedeliveredAndDrained() {
        partition.submit(jobs, 1000);
        partition.world.heap(0).limitTo(partition.world.reservedBytes());
        assertThrows(OutOfGlobalMemoryException.class, () -> partition.submit(jobs, MANY));
        partition.world.heap(0).limitTo(0);
        assertEquals(jobs.size(), partition.claimAll(SHORT).size());
        partition.drain();
    }

    @Test
    void aLeaseKeepsWhatWasLeftOfItAcrossReboots() {
        partition.submit(jobs, 1);
        partition.claim(LONG);
        for (int reboots = 0; reboots < 3; reboots++) {
            partition.outlast(LONG / 4);
            partition.reboot();
            assertEquals(List.of(), partition.claimAll(LONG));
        }
        partition.outlast(LONG / 4);
        assertEquals(2, partition.claim(LONG).attempt());
    }

    @Test
    void aStaleClaimDoesNotMatchTheNextJobInItsSlot() {
        partition.submit(jobs, 1);
        Grant stale = partition.claim(LONG);
        Grant latest = stale;
        do {
            partition.change(jobs, latest, LeasedJobs.ACKNOWLEDGE);
            partition.submit(jobs, 1);
            latest = partition.claim(LONG);
        } while (latest.slot() != stale.slot());
        assertFalse(jobs.change(stale, LeasedJobs.ACKNOWLEDGE));
        assertTrue(jobs.change(latest, LeasedJobs.ACKNOWLEDGE));
    }

    @Test
    void aClaimFromALostHeapOrWithAMadeUpSlotMatchesNothing() {
        partition.submit(jobs, 1);
        Grant real = partition.claim(LONG);
        LeasedJobs successor = new LeasedJobs(
                partition.keeper.pools(0).create(WorkKind.INSTANCE.poolKind()), partition.keeper.heap(0));
        successor.submit(Codec.LONG.encode(1L));
        assertEquals(real.slot(), successor.claim(LONG).slot());
        assertFalse(successor.change(real, LeasedJobs.ACKNOWLEDGE));
        for (long slot : List.of(-1L, 0L, 32L, Long.MAX_VALUE)) {
            assertFalse(jobs.change(
                    new Grant(0, real.token(), real.start(), slot, real.order(), 1, 1, real.job()),
                    LeasedJobs.ACKNOWLEDGE));
        }
        assertTrue(jobs.change(real, LeasedJobs.ACKNOWLEDGE));
    }

    private void allowAccesses(long accesses) {
        partition.keeper.after(accesses, () -> fail("more than " + accesses + " accesses"));
    }
}
