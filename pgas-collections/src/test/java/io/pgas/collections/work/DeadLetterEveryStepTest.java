package io.pgas.collections.work;

import static io.pgas.collections.work.WatchedPartition.LONG;
import static io.pgas.collections.work.WatchedPartition.SHORT;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.collections.Codec;
import io.pgas.collections.internal.sweep.HeapSweep;
import io.pgas.collections.internal.work.ClaimRequest;
import io.pgas.collections.internal.work.Grant;
import io.pgas.collections.internal.work.LeasedJobs;
import io.pgas.testing.steps.ArrayWorld;
import io.pgas.testing.steps.EveryStep;
import io.pgas.testing.steps.EveryStep.Fate;
import io.pgas.testing.steps.EveryStep.Scene;
import io.pgas.testing.steps.Participant;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** Freezes and kills a caller before each memory access of each way into and out of the dead letters. */
class DeadLetterEveryStepTest {
    private static final int LIMIT = 2;
    private static final int SLOTS_IN_FIRST_PAGE = 32;
    private static final long FOR_EVER = 1_000_000;

    private enum Operation {
        CLAIM_LAST_ATTEMPT,
        RELEASE_LAST_ATTEMPT,
        ACKNOWLEDGE_LATE,
        COUNT_AFTER_LAST_LEASE,
        CLAIM_WITH_LOWER_LIMIT,
        TAKE,
        DISCARD,
        RESUBMIT
    }

    /** What the others do meanwhile. Each first lets short leases end, and meets another job that is on its last attempt. */
    private enum Script {
        NOTHING,
        FAIL_ALL,
        DISCARD_ALL,
        RESUBMIT_ALL_AND_FAIL,
        FAIL_ALL_AND_COMPACT
    }

    @TestFactory
    Stream<DynamicTest> aJobBecomesADeadLetterOnceThoughACallerIsKilled() {
        return testsOf(Fate.KILLED);
    }

    @TestFactory
    Stream<DynamicTest> aJobBecomesADeadLetterOnceThoughACallerIsFrozen() {
        return testsOf(Fate.FROZEN);
    }

    @Test
    void theCountReachesTheRootFromASecondPage() {
        EveryStep.check(
                Fate.FROZEN, 3, () -> new Trial(SLOTS_IN_FIRST_PAGE).scene(Operation.RESUBMIT, Script.FAIL_ALL));
    }

    @Test
    void aCountWhoseSwapsAreAReadAndAWriteIsCaught() {
        assertThrows(
                AssertionError.class,
                () -> EveryStep.check(Fate.FROZEN, () -> {
                    Trial trial = new Trial(0);
                    Scene scene = trial.scene(Operation.RELEASE_LAST_ATTEMPT, Script.DISCARD_ALL);
                    trial.partition.world.heap(0).tearSwaps();
                    return scene;
                }));
    }

    private static Stream<DynamicTest> testsOf(Fate fate) {
        return Stream.of(Operation.values())
                .map(operation -> DynamicTest.dynamicTest(operation.name(), () -> {
                    for (Script script : Script.values()) {
                        int steps = EveryStep.check(fate, () -> new Trial(0).scene(operation, script));
                        assertTrue(steps >= 5, "the victim was never stopped");
                    }
                }));
    }

    /** What is known of one job. A call that has begun and not returned widens what is allowed. */
    private static final class History {
        final Set<Long> serials = new HashSet<>();
        int deliveries;
        int resubmissions;
        int acknowledgements;
        boolean mayBeAcknowledged;
        boolean wasDead;
    }

    private static final class Trial {
        final WatchedPartition partition = new WatchedPartition(new ArrayWorld(1, 120));
        private final LeasedJobs others = partition.others;
        private final Participant victim = partition.world.join(0);
        private final LeasedJobs jobs = partition.jobsOf(victim);
        private final List<History> histories = new ArrayList<>();
        private final int fillers;

        /** Takes how many slots are to be taken by claims that never end. */
        Trial(int fillers) {
            this.fillers = fillers;
            for (int left = fillers; left > 0; left--) {
                others.submit(new byte[0]);
                others.claim(FOR_EVER);
            }
        }

        Scene scene(Operation operation, Script script) {
            failOnce();
            work(others, SHORT, LIMIT);
            failOnce();
            return new Scene(victim, prepare(operation), () -> meanwhile(script), this::check);
        }

        private void failOnce() {
            others.submit(Codec.LONG.encode((long) histories.size()));
            histories.add(new History());
            others.change(work(others, LONG, LIMIT), LeasedJobs.RELEASE);
        }

        private Runnable prepare(Operation operation) {
            return switch (operation) {
                case CLAIM_LAST_ATTEMPT -> () -> work(jobs, SHORT, LIMIT);
                case CLAIM_WITH_LOWER_LIMIT -> () -> work(jobs, SHORT, LIMIT - 1);
                case RELEASE_LAST_ATTEMPT -> changing(work(others, SHORT, LIMIT), LeasedJobs.RELEASE);
                case ACKNOWLEDGE_LATE -> changing(work(others, SHORT, LIMIT), LeasedJobs.ACKNOWLEDGE);
                case COUNT_AFTER_LAST_LEASE -> {
                    work(others, 1, LIMIT);
                    partition.outlast(1);
                    yield () -> assertTrue(count(jobs, true) <= histories.size());
                }
                case TAKE -> {
                    others.change(work(others, LONG, LIMIT), LeasedJobs.RELEASE);
                    yield () -> take(jobs, SHORT);
                }
                case DISCARD, RESUBMIT -> {
                    others.change(work(others, LONG, LIMIT), LeasedJobs.RELEASE);
                    long change = operation == Operation.DISCARD ? LeasedJobs.ACKNOWLEDGE : LeasedJobs.RESUBMIT;
                    yield changing(take(others, SHORT), change);
                }
            };
        }

        private void meanwhile(Script script) {
            partition.outlast(SHORT);
            switch (script) {
                case NOTHING -> {}
                case FAIL_ALL -> failAll();
                case DISCARD_ALL -> {
                    takeAll().forEach(grant -> change(others, grant, LeasedJobs.ACKNOWLEDGE));
                    partition.tidy();
                }
                case RESUBMIT_ALL_AND_FAIL -> {
                    takeAll().forEach(grant -> change(others, grant, LeasedJobs.RESUBMIT));
                    failAll();
                }
                case FAIL_ALL_AND_COMPACT -> {
                    failAll();
                    partition.compact(partition.keeper);
                    partition.tidy();
                }
            }
        }

        private void check() {
            partition.check();
            if (!victim.isAlive()) {
                HeapSweep.run(partition.keeper.heap(0), Duration.ZERO);
            }
            partition.outlast(LONG);
            failAll();
            assertEquals(fillers, count(others, false), "the jobs that are left");
            long counted = count(others, true);
            List<Grant> letters = takeAll();
            assertEquals(letters.size(), counted, "the count of dead letters");
            for (History history : histories) {
                long found = letters.stream()
                        .filter(grant -> historyOf(grant).equals(history))
                        .count();
                long ends = found + history.acknowledgements;
                assertTrue(ends == 1 || (ends == 0 && history.mayBeAcknowledged), "a job ended " + ends + " times");
            }
            letters.forEach(grant -> assertTrue(others.change(grant, LeasedJobs.ACKNOWLEDGE)));
            assertEquals(List.of(0L, (long) fillers), List.of(count(others, true), others.size()));
            partition.check();
        }

        private void failAll() {
            for (Grant grant; (grant = work(others, LONG, LIMIT)) != null; ) {
                assertTrue(others.change(grant, LeasedJobs.RELEASE));
            }
        }

        private List<Grant> takeAll() {
            return Stream.generate(() -> take(others, LONG))
                    .takeWhile(grant -> grant != null)
                    .toList();
        }

        private Grant work(LeasedJobs through, long lease, int limit) {
            Grant grant = through.claim(ClaimRequest.ofJob(lease, limit), true);
            if (grant != null) {
                History history = note(grant);
                assertTrue(grant.attempt() >= 1 && grant.attempt() <= limit, "attempt " + grant.attempt());
                assertTrue(++history.deliveries <= LIMIT * (1 + history.resubmissions), "too many deliveries");
                assertFalse(
                        through == others && history.wasDead && history.resubmissions == 0,
                        "a worker got a dead letter");
            }
            return grant;
        }

        private Grant take(LeasedJobs through, long lease) {
            Grant grant = through.claim(ClaimRequest.ofDeadLetter(lease), true);
            if (grant != null) {
                note(grant).wasDead = true;
            }
            return grant;
        }

        private Runnable changing(Grant grant, long change) {
            return () -> change(jobs, grant, change);
        }

        private void change(LeasedJobs through, Grant grant, long change) {
            History history = historyOf(grant);
            boolean wasInDoubt = history.mayBeAcknowledged;
            history.mayBeAcknowledged |= change == LeasedJobs.ACKNOWLEDGE;
            int resubmissions = change == LeasedJobs.RESUBMIT ? 1 : 0;
            history.resubmissions += resubmissions;
            if (!through.change(grant, change)) {
                history.resubmissions -= resubmissions;
            } else if (change == LeasedJobs.ACKNOWLEDGE) {
                history.acknowledgements++;
            }
            history.mayBeAcknowledged = wasInDoubt;
        }

        private History note(Grant grant) {
            History history = historyOf(grant);
            assertTrue(history.serials.add(grant.serial()), "a claim was granted twice");
            return history;
        }

        private History historyOf(Grant grant) {
            return histories.get(Math.toIntExact(Codec.LONG.decode(grant.job())));
        }

        private static long count(LeasedJobs through, boolean deadLetters) {
            long count = through.tryCount(deadLetters);
            assertTrue(count >= 0, "so few transfers fit in one operation");
            return count;
        }
    }
}
