package io.pgas.collections.work;

import static io.pgas.collections.work.WatchedPartition.LONG;
import static io.pgas.collections.work.WatchedPartition.SHORT;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.collections.Codec;
import io.pgas.collections.internal.names.Placement;
import io.pgas.collections.internal.names.Structure;
import io.pgas.collections.internal.sweep.HeapSweep;
import io.pgas.collections.internal.work.Grant;
import io.pgas.collections.internal.work.LeasedJobs;
import io.pgas.collections.internal.work.WorkHandle;
import io.pgas.collections.internal.work.WorkKind;
import io.pgas.internal.pool.Guard;
import io.pgas.testing.Await;
import io.pgas.testing.steps.ArrayWorld;
import io.pgas.testing.steps.EveryStep;
import io.pgas.testing.steps.EveryStep.Fate;
import io.pgas.testing.steps.EveryStep.Scene;
import io.pgas.testing.steps.Participant;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** Freezes and kills a caller before each memory access of each operation, while others work, restart and sweep. */
class WorkEveryStepTest {
    private static final int PAGES = 120;
    private static final int JOBS_IN_FIRST_PAGE = 28;
    private static final int SLOTS_IN_FIRST_PAGE = 32;

    /** What the victim does, and to what. */
    private enum Operation {
        SUBMIT_FIRST,
        SUBMIT_AFTER_A_FINISHED_JOB,
        SUBMIT_AND_GROW,
        SUBMIT_DELAYED,
        CLAIM_DELAYED,
        RELEASE_WITH_DELAY,
        CLAIM_ONLY_JOB,
        CLAIM_AND_RETIRE,
        CLAIM_AGAIN,
        SEARCH_IN_VAIN,
        SEARCH_TWO_PAGES,
        ACKNOWLEDGE,
        ACKNOWLEDGE_AT_HEAD,
        LENGTHEN,
        SHORTEN,
        RELEASE,
        RELEASE_IN_SECOND_PAGE,
        SIZE,
        MOVE_JOBS,
        DROP_FINISHED_JOB,
        SHRINK_TABLE
    }

    /** What the others do meanwhile. */
    private enum Script {
        NOTHING,
        CHURN,
        OUTLAST_LEASES,
        REDELIVER,
        SEARCH,
        RELEASE_OWN,
        SHORTEN_OWN,
        REBOOT,
        COMPACT,
        FILL_TABLE,
        SUBMIT_DELAYED
    }

    @TestFactory
    Stream<DynamicTest> aKilledCallerLosesNoJobAndBlocksNobody() {
        return testsOf(Fate.KILLED);
    }

    @TestFactory
    Stream<DynamicTest> aFrozenCallerBlocksNobodyAndResumesCorrectly() {
        return testsOf(Fate.FROZEN);
    }

    @Test
    void aClientThatDiesAroundARequestOrItsReplyLosesNoJob() {
        int steps = EveryStep.check(Fate.KILLED, () -> {
            ArrayWorld world = new ArrayWorld(2, PAGES);
            WorkHandle holder = open(world.join(0));
            holder.submit(Codec.LONG.encode(7L));
            Participant client = world.join(-1, _ -> false);
            WorkHandle shipped = open(client);
            Runnable finishAfterRestart = () -> {
                WorkHandle restarted = open(world.join(0));
                assertEquals(1, restarted.size());
                Await.until(
                        () -> {
                            Grant grant = restarted.claim(LONG);
                            return grant != null && restarted.change(grant, LeasedJobs.ACKNOWLEDGE);
                        },
                        () -> "the job comes back");
            };
            return new Scene(
                    client,
                    () -> shipped.change(shipped.claim(1), LeasedJobs.RELEASE),
                    finishAfterRestart,
                    () -> assertEquals(0, holder.size()));
        });
        assertTrue(steps >= 4);
    }

    @Test
    void aSweepFinishesTheReleaseOrAcknowledgementOfAKilledWorker() {
        for (long change : List.of(LeasedJobs.ACKNOWLEDGE, LeasedJobs.RELEASE)) {
            EveryStep.check(Fate.KILLED, () -> {
                WatchedPartition partition = new WatchedPartition(new ArrayWorld(1, PAGES));
                partition.submit(partition.others, 1);
                Grant grant = partition.claim(LONG);
                Participant victim = partition.world.join(0);
                LeasedJobs jobs = partition.jobsOf(victim);
                return new Scene(victim, () -> jobs.change(grant, change), () -> {}, () -> {
                    HeapSweep.run(partition.keeper.heap(0), Duration.ZERO);
                    boolean showed = partition.others.size() == 0 || partition.others.claim(LONG) != null;
                    assertEquals(!partition.others.change(grant, LONG), showed, "whether the change shows");
                });
            });
        }
    }

    @Test
    void aTraceMissesNoJobThatMovesIntoTheTableMeanwhile() {
        for (int claimed : List.of(1, 3, 5)) {
            EveryStep.check(Fate.FROZEN, () -> {
                WatchedPartition partition = new WatchedPartition(new ArrayWorld(1, PAGES));
                partition.submit(partition.others, 5);
                Set<Long> all = trace(partition, partition.keeper);
                assertEquals(5, all.size());
                Participant tracer = partition.world.join(-1);
                Set<Long> reached = new HashSet<>();
                return new Scene(
                        tracer,
                        () -> reached.addAll(trace(partition, tracer)),
                        () -> claim(partition, claimed, LONG),
                        () -> assertEquals(all, reached));
            });
        }
    }

    @Test
    void aTableShrinksUnderAFrozenSearchOnlyOnceThatHasEnded() {
        EveryStep.check(Fate.FROZEN, () -> searchDuringShrinking(true));
    }

    @Test
    void shrinkingATableWithoutWaitingForOperationsIsCaught() {
        assertThrows(AssertionError.class, () -> EveryStep.check(Fate.FROZEN, () -> searchDuringShrinking(false)));
    }

    @Test
    void aMoverWhoseSwapsAreAReadAndAWriteIsCaught() {
        assertThrows(
                AssertionError.class,
                () -> EveryStep.check(Fate.FROZEN, () -> {
                    Trial trial = new Trial(Operation.MOVE_JOBS, Script.REDELIVER);
                    trial.partition.world.heap(0).tearSwaps();
                    return trial.scene();
                }));
    }

    private static Scene searchDuringShrinking(boolean waits) {
        WatchedPartition partition = new WatchedPartition(new ArrayWorld(1, PAGES));
        growTable(partition);
        partition.outlast(LONG);
        Participant searcher = partition.world.join(0);
        LeasedJobs jobs = partition.jobsOf(searcher);
        return new Scene(
                searcher,
                () -> partition.claimInterruptibly(jobs, SHORT),
                () -> {
                    partition.shrink(partition.keeper, waits);
                    partition.tidy();
                },
                () -> {
                    partition.shrink(partition.keeper, waits);
                    assertEquals(Set.of(), trace(partition, partition.keeper));
                });
    }

    /** Leaves an empty table of two pages, both of which have held jobs. */
    private static void growTable(WatchedPartition partition) {
        partition.submit(partition.others, SLOTS_IN_FIRST_PAGE + 1);
        partition.finishAll();
    }

    private static Set<Long> trace(WatchedPartition partition, Participant tracer) {
        Set<Long> reached = new HashSet<>();
        try (Guard guard = tracer.pools(0)
                .open(partition.pool.token(), WorkKind.INSTANCE.poolKind())
                .enter()) {
            partition.jobsOf(tracer).trace(guard, reached::add);
        }
        return reached;
    }

    private static WorkHandle open(Participant member) {
        Placement placement = Placement.everywhere(member.size());
        return new WorkHandle(
                member, Structure.open(member, "jobs", WorkKind.INSTANCE, List.of(Codec.LONG), placement, 0), 0);
    }

    private static List<Grant> claim(WatchedPartition partition, int count, long lease) {
        return Stream.generate(() -> partition.claim(lease)).limit(count).toList();
    }

    private static Stream<DynamicTest> testsOf(Fate fate) {
        return Stream.of(Operation.values())
                .map(operation -> DynamicTest.dynamicTest(operation.name(), () -> {
                    for (Script script : scriptsFor(operation, fate)) {
                        int steps = EveryStep.check(fate, () -> new Trial(operation, script).scene());
                        assertTrue(steps >= 5, "the victim was never stopped");
                    }
                }));
    }

    /** Scenes with many jobs are slow to build, and get the scripts that bear on the table. */
    private static List<Script> scriptsFor(Operation operation, Fate fate) {
        return switch (operation) {
            case SUBMIT_AND_GROW -> List.of(Script.CHURN, Script.COMPACT);
            case SUBMIT_DELAYED, CLAIM_DELAYED, RELEASE_WITH_DELAY ->
                List.of(Script.CHURN, Script.REDELIVER, Script.COMPACT, Script.SUBMIT_DELAYED);
            case MOVE_JOBS -> List.of(Script.CHURN, Script.REDELIVER, Script.RELEASE_OWN, Script.COMPACT);
            case DROP_FINISHED_JOB -> List.of(Script.CHURN, Script.COMPACT);
            case SHRINK_TABLE -> List.of(Script.FILL_TABLE);
            case SEARCH_TWO_PAGES -> List.of(fate == Fate.FROZEN ? Script.SHORTEN_OWN : Script.NOTHING);
            case RELEASE_IN_SECOND_PAGE -> List.of(Script.SEARCH);
            default -> List.copyOf(EnumSet.range(Script.NOTHING, Script.COMPACT));
        };
    }

    private static final class Trial {
        private final WatchedPartition partition = new WatchedPartition(new ArrayWorld(1, PAGES));

        /** The heap's owner, so that a death is that of the holder too. */
        private final Participant victim = partition.world.join(0);

        private final LeasedJobs jobs = partition.jobsOf(victim);
        private final List<Grant> heldByOthers = new ArrayList<>();
        private final Operation operation;
        private final Script script;

        Trial(Operation operation, Script script) {
            this.operation = operation;
            this.script = script;
        }

        Scene scene() {
            return new Scene(victim, prepare(), this::meanwhile, this::check);
        }

        private Runnable prepare() {
            Runnable claim = () -> partition.claimInterruptibly(jobs, SHORT);
            return switch (operation) {
                case SUBMIT_FIRST -> () -> partition.submit(jobs, 1);
                case SUBMIT_AFTER_A_FINISHED_JOB -> {
                    partition.change(partition.others, claimOne(LONG), LeasedJobs.ACKNOWLEDGE);
                    yield () -> partition.submit(jobs, 1);
                }
                case SUBMIT_AND_GROW -> {
                    partition.submit(partition.others, JOBS_IN_FIRST_PAGE);
                    yield () -> partition.submit(jobs, 1);
                }
                case SUBMIT_DELAYED -> () -> partition.submitDelayed(jobs, SHORT);
                case CLAIM_DELAYED -> {
                    partition.submitDelayed(partition.others, SHORT);
                    partition.outlast(SHORT);
                    yield claim;
                }
                case RELEASE_WITH_DELAY -> {
                    Grant grant = claimOne(LONG);
                    yield () -> partition.release(jobs, grant, SHORT);
                }
                case CLAIM_ONLY_JOB -> {
                    partition.submit(partition.others, 1);
                    yield claim;
                }
                case CLAIM_AND_RETIRE -> {
                    hold(1);
                    partition.change(partition.others, claimOne(LONG), LeasedJobs.ACKNOWLEDGE);
                    partition.submit(partition.others, 2);
                    yield claim;
                }
                case CLAIM_AGAIN -> {
                    hold(1);
                    claimOne(SHORT);
                    partition.outlast(SHORT);
                    yield claim;
                }
                case SEARCH_IN_VAIN, SEARCH_TWO_PAGES -> {
                    hold(operation == Operation.SEARCH_IN_VAIN ? 2 : SLOTS_IN_FIRST_PAGE + 1);
                    leaveBoundsTooEarly();
                    yield claim;
                }
                case ACKNOWLEDGE -> changeBeforeAnother(SHORT, LeasedJobs.ACKNOWLEDGE);
                case ACKNOWLEDGE_AT_HEAD -> change(claimOne(SHORT), LeasedJobs.ACKNOWLEDGE);
                case LENGTHEN -> changeBeforeAnother(SHORT, LONG);
                case SHORTEN -> changeBeforeAnother(LONG, SHORT);
                case RELEASE -> changeBeforeAnother(LONG, LeasedJobs.RELEASE);
                case RELEASE_IN_SECOND_PAGE -> {
                    hold(SLOTS_IN_FIRST_PAGE);
                    yield changeBeforeAnother(LONG, LeasedJobs.RELEASE);
                }
                case MOVE_JOBS -> {
                    hold(1);
                    partition.submit(partition.others, 2);
                    yield () -> partition.compact(victim);
                }
                case DROP_FINISHED_JOB -> {
                    partition.change(partition.others, claimOne(LONG), LeasedJobs.ACKNOWLEDGE);
                    yield () -> partition.compact(victim);
                }
                case SHRINK_TABLE -> {
                    growTable(partition);
                    yield () -> partition.shrink(victim, true);
                }
                case SIZE -> {
                    hold(1);
                    yield () -> assertTrue(jobs.size() >= 0);
                }
            };
        }

        private void meanwhile() {
            switch (script) {
                case NOTHING -> {}
                case CHURN -> {
                    for (int round = 0; round < 3; round++) {
                        partition.submit(partition.others, 2);
                        partition.finishAll();
                        partition.checkSize();
                    }
                    partition.tidy();
                }
                case OUTLAST_LEASES -> {
                    partition.outlast(LONG);
                    partition.finishAll();
                    partition.tidy();
                    hold(3);
                }
                case REDELIVER -> {
                    partition.outlast(LONG);
                    partition.claimAll(LONG);
                }
                case SEARCH -> {
                    hold(1);
                    leaveBoundsTooEarly();
                    heldByOthers.addAll(partition.claimAll(LONG));
                }
                case RELEASE_OWN -> changeLastHeld(LeasedJobs.RELEASE);
                case SHORTEN_OWN -> changeLastHeld(SHORT);
                case REBOOT -> partition.reboot();
                case COMPACT -> {
                    partition.compact(partition.keeper);
                    partition.tidy();
                    partition.compact(partition.keeper);
                    partition.tidy();
                }
                case SUBMIT_DELAYED -> partition.submitDelayed(partition.others, SHORT);
                case FILL_TABLE -> hold(SLOTS_IN_FIRST_PAGE + 1);
            }
            if (!victim.isAlive() && script == Script.CHURN) {
                sweep();
            }
        }

        private void check() {
            partition.drain();
            partition.submit(partition.others, 1);
            partition.finishAll();
            partition.tidy();
            partition.check();
            long reachable = trace(partition, partition.keeper).size();
            assertTrue(
                    reachable <= 2,
                    "only each lane's last job, or a job and a page, stay, not " + reachable + " blocks");
            long leaked = partition.pool.usage().blocks() - reachable;
            assertTrue(leaked >= 0 && leaked <= (victim.isAlive() ? 0 : 2), leaked + " blocks leaked");
            if (leaked > 0) {
                sweep();
                assertEquals(reachable, partition.pool.usage().blocks());
            }
        }

        private void sweep() {
            assertEquals(
                    List.of(),
                    HeapSweep.run(partition.keeper.heap(0), Duration.ZERO).obstacles());
        }

        private void hold(int count) {
            partition.submit(partition.others, count);
            heldByOthers.addAll(partition.claimAll(LONG));
        }

        private Grant claimOne(long lease) {
            partition.submit(partition.others, 1);
            return partition.claim(lease);
        }

        /** Makes the next search read the page of the last claim, and raise the bounds on the way there. */
        private void leaveBoundsTooEarly() {
            changeLastHeld(1);
            changeLastHeld(LONG);
            partition.outlast(1);
        }

        private void changeLastHeld(long lease) {
            if (!heldByOthers.isEmpty()) {
                partition.change(partition.others, heldByOthers.getLast(), lease);
            }
        }

        private Runnable changeBeforeAnother(long lease, long change) {
            Grant grant = claimOne(lease);
            hold(1);
            return change(grant, change);
        }

        private Runnable change(Grant grant, long lease) {
            return () -> partition.change(jobs, grant, lease);
        }
    }
}
