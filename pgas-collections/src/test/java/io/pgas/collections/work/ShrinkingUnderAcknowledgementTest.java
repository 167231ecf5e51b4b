package io.pgas.collections.work;

import static io.pgas.collections.work.WatchedPartition.LONG;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.collections.internal.work.Grant;
import io.pgas.collections.internal.work.LeasedJobs;
import io.pgas.internal.pool.Evacuation;
import io.pgas.testing.steps.ArrayWorld;
import io.pgas.testing.steps.OtherwiseAwaited;
import io.pgas.testing.steps.Participant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import org.junit.jupiter.api.Test;

/** A worker dies as it acknowledges the last job of a page, while a shrinker decides whether that page is empty. */
class ShrinkingUnderAcknowledgementTest {
    private static final int SLOTS_IN_FIRST_PAGE = 32;

    /** The shrinker's steps, after its third grace period, between which it reads the size and comes to the page. */
    private static final List<Integer> SHRINKER_STEPS = List.of(8, 11, 14);

    @Test
    void theAcknowledgementIsFinishedAfterThePageHasGone() {
        for (int shrinkerSteps : SHRINKER_STEPS) {
            int workerSteps = 0;
            for (boolean died = true; died; workerSteps++) {
                int steps = workerSteps;
                died = assertDoesNotThrow(
                        () -> play(shrinkerSteps, steps), "after " + shrinkerSteps + " and " + steps + " steps");
            }
            assertTrue(workerSteps > 5, "the worker was never stopped");
        }
    }

    /** Tells whether the worker died. */
    private static boolean play(int shrinkerSteps, int workerSteps) {
        WatchedPartition partition = new WatchedPartition(new ArrayWorld(1, 120));
        partition.submit(partition.others, SLOTS_IN_FIRST_PAGE + 1);
        Participant shrinker = partition.world.join(-1);
        Participant worker = partition.world.join(-1);
        LeasedJobs jobs = partition.jobsOf(worker);
        partition.finishAll();
        List<Grant> held = new ArrayList<>();
        Runnable acknowledge = () -> {
            worker.after(workerSteps, worker::kill);
            try {
                partition.change(jobs, held.getFirst(), LeasedJobs.ACKNOWLEDGE);
            } catch (Participant.Killed killed) {
                assertTrue(!worker.isAlive());
            }
        };
        IntConsumer afterPeriod = period -> {
            if (period == 1) {
                held.add(leaveOneJobInSecondPage(partition));
            } else if (period == 3) {
                shrinker.after(shrinkerSteps, acknowledge);
            }
        };
        partition.shrink(shrinker, real -> observed(real, afterPeriod));
        partition.tidy();
        partition.drain();
        partition.check();
        return !worker.isAlive();
    }

    private static Grant leaveOneJobInSecondPage(WatchedPartition partition) {
        partition.submit(partition.others, SLOTS_IN_FIRST_PAGE + 1);
        List<Grant> grants = partition.claimAll(LONG);
        Grant kept = grants.stream()
                .filter(grant -> grant.slot() >= SLOTS_IN_FIRST_PAGE)
                .findFirst()
                .orElseThrow();
        grants.stream()
                .filter(grant -> grant.order() != kept.order())
                .forEach(grant -> partition.change(partition.others, grant, LeasedJobs.ACKNOWLEDGE));
        return kept;
    }

    /** Reports the end of each grace period, counted from 1. */
    private static Evacuation observed(Evacuation real, IntConsumer afterPeriod) {
        AtomicInteger periods = new AtomicInteger();
        return new OtherwiseAwaited(real, () -> {
            boolean ended = real.awaitOperations();
            afterPeriod.accept(periods.incrementAndGet());
            return ended;
        });
    }
}
