package io.pgas.collections.internal.work;

import io.pgas.collections.internal.shard.WaitingProcesses;
import io.pgas.collections.internal.shard.Watch;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.pool.Evacuation;
import io.pgas.internal.pool.Guard;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.pool.ReachedBlocks;
import io.pgas.internal.pool.Relocator;
import io.pgas.internal.pool.Tally;
import io.pgas.internal.pool.Tracer;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A work queue's partition, run by whoever has its heap mapped. It has two {@link JobLane}s, which hold the algorithm and its proof.
 * A job stays in the lane that it was submitted to: the second if it came with a delay, and otherwise the first. So delayed jobs
 * never stand between a worker and a ready one. While both lanes have a job that is due, they alternate.
 */
public final class LeasedJobs implements Tracer {
    /** The longest lease or delay: 365 days. */
    public static final long MAX_LEASE_MILLIS = 365L * 24 * 60 * 60 * 1000;

    /** For {@link #change}: ends the claim, and makes the job a ready one that has had no attempt. */
    public static final long RESUBMIT = -2;

    /** For {@link #change}: ends the job. */
    public static final long ACKNOWLEDGE = -1;

    /** For {@link #change}: ends the claim, and lets the job be claimed at once. */
    public static final long RELEASE = 0;

    /** What a count gives if it first has more transfers to make than fit in one operation. The caller asks again. */
    public static final long UNFINISHED = -1;

    static final int LANES = 2;

    private final Pool pool;
    private final Memory memory;
    private final JobClock time;
    private final WaitingProcesses workers;
    private final WaitingProcesses deadLetterTakers;
    private final JobLane ready;
    private final JobLane delayed;
    private final long laneTurn;

    /** Touches no memory. The pool is in that heap. */
    public LeasedJobs(Pool pool, Heap heap) {
        this.pool = pool;
        this.memory = pool.memory();
        this.time = new JobClock(memory, pool.root(), heap);
        this.workers = new WaitingProcesses(memory, heap.events(), pool.root() + WorkRoot.WORKERS);
        this.deadLetterTakers = new WaitingProcesses(memory, heap.events(), pool.root() + WorkRoot.DEAD_LETTER_TAKERS);
        this.ready = new JobLane(pool, heap, 0, time, workers, deadLetterTakers);
        this.delayed = new JobLane(pool, heap, 1, time, workers, deadLetterTakers);
        this.laneTurn = pool.root() + WorkRoot.LANE_TURN;
    }

    public void submit(byte[] job) {
        load(job, 0, 0, false);
    }

    public void submit(byte[] job, long delayMillis) {
        load(job, 0, delayMillis, false);
    }

    /** Claims a job, with no limit on attempts. */
    public @Nullable Grant claim(long leaseMillis) {
        return claim(ClaimRequest.ofJob(leaseMillis, ClaimRequest.NO_LIMIT), true);
    }

    /** Claims in turn; or else always from the first lane and slot that is due, which is an order that a model can predict. */
    public @Nullable Grant claim(ClaimRequest request, boolean inTurn) {
        Grant grant;
        do {
            grant = tryClaim(request, inTurn);
        } while (grant != null && grant.isUnfinished());
        return grant;
    }

    /** Does the same in a bounded time, and so may give {@link Grant#UNFINISHED}. */
    @Nullable
    Grant tryClaim(ClaimRequest request, boolean inTurn) {
        try (Guard guard = pool.enter()) {
            if (!delayed.wasEverUsed()) {
                return ready.claim(guard, request, inTurn);
            }
            long turn = inTurn ? memory.getLongVolatile(laneTurn) & 1 : 0;
            Grant first = lane(turn).claim(guard, request, inTurn);
            if (first != null && !first.isUnfinished()) {
                memory.putLongRelease(laneTurn, turn ^ 1);
                return first;
            }
            Grant second = lane(turn ^ 1).claim(guard, request, inTurn);
            return second != null ? second : first;
        }
    }

    /**
     * Sets a new lease from now, or does an {@link #ACKNOWLEDGE}, a {@link #RELEASE} or a {@link #RESUBMIT}. Returns false if the
     * claim no longer stands.
     */
    public boolean change(Grant grant, long leaseMillis) {
        try (Guard guard = pool.enter()) {
            return laneOf(grant).change(guard, grant, leaseMillis, 0);
        }
    }

    /** Releases a claim, and hides its job for so long. */
    public boolean release(Grant grant, long delayMillis) {
        try (Guard guard = pool.enter()) {
            return laneOf(grant).change(guard, grant, RELEASE, delayMillis);
        }
    }

    /** Releases a claim that reached no worker, and takes its attempt back. Nobody may use the grant again. */
    void undoClaim(Grant grant) {
        try (Guard guard = pool.enter()) {
            laneOf(grant).undoClaim(guard, grant);
        }
    }

    /** Returns how many jobs are not yet acknowledged, dead letters included. */
    public long size() {
        try (Guard guard = pool.enter()) {
            return ready.size(guard) + (delayed.wasEverUsed() ? delayed.size(guard) : 0);
        }
    }

    /** Makes the transfers that are due, and counts the dead letters or else the other jobs. May give {@link #UNFINISHED}. */
    public long tryCount(boolean deadLetters) {
        try (Guard guard = pool.enter()) {
            long count = 0;
            for (int number = delayed.wasEverUsed() ? 1 : 0; number >= 0; number--) {
                JobLane lane = lane(number);
                if (!lane.makeTransfers(guard)) {
                    return UNFINISHED;
                }
                count += deadLetters ? lane.deadLetters() : Math.max(0, lane.size(guard) - lane.deadLetters());
            }
            return count;
        }
    }

    /** Returns 0 if a job may be claimable, or else how long none can be unless the workers are signalled. */
    public long millisUntilClaimable() {
        return millisUntilDue(Index.JOBS);
    }

    Watch watchJobs() {
        return new Watch(pool, workers, () -> TimeUnit.MILLISECONDS.toNanos(millisUntilClaimable()));
    }

    Watch watchDeadLetters() {
        return new Watch(
                pool,
                deadLetterTakers,
                () -> TimeUnit.MILLISECONDS.toNanos(
                        Math.min(millisUntilDue(Index.TRANSFERS), millisUntilDue(Index.DEAD_LETTERS))));
    }

    /** Adds a job that has had so many attempts elsewhere. */
    void load(byte[] job, long attempts, long delayMillis, boolean isDeadLetter) {
        try (Guard guard = pool.enter()) {
            if (isDeadLetter) {
                delayed.submitSeated(guard, job, attempts, JobState.AT_ONCE, JobState.DEAD | JobState.ENTERING);
            } else if (delayMillis > 0) {
                delayed.submitSeated(guard, job, attempts, time.endOfDelay(delayMillis), JobState.WAITING);
            } else {
                ready.submit(guard, job, attempts);
            }
        }
    }

    /** Adds a job that is claimed until the deadline. No job may be waiting, and nobody else using the pool. */
    void loadLeased(byte[] job, long attempts, long deadline) {
        try (Guard guard = pool.enter()) {
            ready.submitSeated(guard, job, attempts, deadline, JobState.HELD);
        }
    }

    void loadClock(long offset, long latest) {
        try (Guard _ = pool.enter()) {
            time.load(offset, latest);
        }
    }

    /** Returns what reads the lane that the low bit picks. */
    LaneReader reader(long lane) {
        return lane(lane & 1).reader();
    }

    /** Returns what moves this partition's jobs and shrinks its tables. */
    public Relocator relocator() {
        Relocator first = ready.relocator();
        Relocator second = delayed.relocator();
        return new Relocator() {
            @Override
            public void relocate(Guard guard, Evacuation evacuation) {
                first.relocate(guard, evacuation);
                if (delayed.wasEverUsed()) {
                    second.relocate(guard, evacuation);
                }
            }

            @Override
            public void shrink(Guard guard, Evacuation evacuation) {
                first.shrink(guard, evacuation);
                if (delayed.wasEverUsed()) {
                    second.shrink(guard, evacuation);
                }
            }
        };
    }

    @Override
    public void trace(Guard guard, LongConsumer visitor) {
        ready.trace(guard, visitor);
        delayed.trace(guard, visitor);
    }

    @Override
    public List<Consumer<Guard>> repairs(Tally tally) {
        List<Consumer<Guard>> first = ready.repairs(tally);
        List<Consumer<Guard>> second = delayed.repairs(tally);
        return IntStream.range(0, first.size())
                .mapToObj(step -> first.get(step).andThen(second.get(step)))
                .toList();
    }

    @Override
    public void check(Guard guard, ReachedBlocks reached) {
        ready.check(guard, reached);
        delayed.check(guard, reached);
    }

    private long millisUntilDue(Index index) {
        try (Guard guard = pool.enter()) {
            long millis = ready.millisUntilDue(guard, index);
            return delayed.wasEverUsed() ? Math.min(millis, delayed.millisUntilDue(guard, index)) : millis;
        }
    }

    private JobLane lane(long number) {
        return number == 0 ? ready : delayed;
    }

    private JobLane laneOf(Grant grant) {
        return grant.order() > JobLane.ORDERS_PER_LANE ? delayed : ready;
    }
}
