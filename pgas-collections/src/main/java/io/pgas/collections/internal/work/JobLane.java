package io.pgas.collections.internal.work;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.collections.internal.chain.Node;
import io.pgas.collections.internal.chain.NodeChain;
import io.pgas.collections.internal.shard.WaitingProcesses;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.memory.Damage;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.pool.Guard;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.pool.ReachedBlocks;
import io.pgas.internal.pool.Relocator;
import io.pgas.internal.pool.Tally;
import io.pgas.internal.pool.Tracer;
import io.pgas.internal.route.ReplyLimit;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The algorithm of a work queue, on one of a partition's two lanes. Callers hold a guard of the pool. {@link WorkRoot}, {@link JobNode} and {@link
 * ClaimTable} give the stored format.
 *
 * <p><b>Correctness.</b> Jobs wait for their first claim in a {@link NodeChain}, and for their acknowledgement
 * in the table, under Michael's hazard pointers (2004). A job's <i>state</i> word alone says who holds it: every claim, extension,
 * release and acknowledgement is one CAS on it. These always hold:
 *
 * <ol>
 *   <li>A job is linked only behind the tail, with the tail's order plus one, and only once the table has room for every job that
 *       is not yet counted as acknowledged. So claiming allocates nothing.
 *   <li>The chain's first job is fixed, put in a slot, claimed, has its deadline announced, and only then is counted in the head
 *       and removed from the chain. Anybody may do each step, so a job is always in the chain or under a bound that is no later than a deadline it
 *       has had. Only that one job is looking for a slot, so the slot that it has chosen stays vacant for it.
 *   <li>Each claim raises the serial, and orders never recur. So a stale claim matches no state, whoever has its slot or block.
 *       Only a claim that no worker has seen is undone, so its serial may be granted again.
 *   <li>An acknowledged job is counted while the <i>acknowledged</i> word names it. A caller reads the settled count, sees the job
 *       uncounted, raises the job's tally to that count, and swaps the count for the job. Anybody may then mark the job, empty its
 *       slot and settle the word at the tally plus one. Counts never recur, so no job is counted twice.
 *   <li>A job is retired by whoever sets the second of its marks PASSED and SETTLED. So a hazard is good if afterwards the chain,
 *       a slot or the count is seen to name its job.
 *   <li>A job that is in the table alone is moved by one CAS on its state, which then leads to the copy. Whoever meets that puts
 *       the copy in the slot and starts over. {@link JobsRelocator} has the rest.
 *   <li>A delayed job carries the state that it is to have in the table, and takes the steps of a first claim with that. Its
 *       submitter takes them before it returns, so such jobs do not pile up in the chain.
 *   <li>A dead letter stays in its slot, so becoming one is one CAS on the state, and needs no memory. That CAS, and those that
 *       resubmit a job or acknowledge a dead letter, begin a <i>transfer</i>. Nobody can claim or change a job in transfer. Anybody
 *       may announce it to every {@link Index}, recount the dead letters, and only then end the transfer. Each step can be repeated.
 * </ol>
 *
 * <p>A submission takes effect when it links; a claim, an extension and a release at their CAS; an acknowledgement when it is
 * counted, which whoever meets it does first; the size on reading the last link between two reads of one count. Finding nothing
 * is not atomic: it says that no job could be claimed from the start of the call to its end.
 *
 * <p>While both kinds wait, new jobs alternate with those that are due again, and the latter go round the table. So no job starves
 * another. The <i>turn</i> word is a hint: a race on it repeats or skips a turn, and any value is valid.
 *
 * <p>No step waits, and a CAS fails only because another caller made progress. A caller that dies leaks at most two blocks and
 * loses no job. If it had released a job, shortened its lease, resubmitted or acknowledged it, the others notice after the
 * sweep that follows its death, or when the former lease ends.
 */
final class JobLane implements Tracer {
    /** Each lane's orders have a range of their own, so that a probe cannot take a job of one for a job of the other. */
    static final long ORDERS_PER_LANE = 1L << 59;

    static final int JOB_HAZARD = 1;
    private static final int COUNTING_HAZARD = 2;

    /** Bounds the transfers, and the other steps without a result, that one operation takes. */
    private static final int MOST_STEPS = 16;

    static final String OUT_OF_ORDER = "a work queue's link does not lead to the next job";

    private final Pool pool;
    private final Heap heap;
    private final Memory memory;
    private final WaitingProcesses workers;
    private final WaitingProcesses deadLetterTakers;
    private final NodeChain queue;
    private final ClaimTable table;
    private final DeadCounts deadCounts;
    private final JobClock time;
    private final int rank;
    private final long root;
    private final long orderBase;
    private final long sentinel;
    private final long head;
    private final long room;
    private final long acknowledged;

    /** Touches no memory. The pool is in that heap. */
    JobLane(
            Pool pool,
            Heap heap,
            int number,
            JobClock time,
            WaitingProcesses workers,
            WaitingProcesses deadLetterTakers) {
        this.pool = pool;
        this.heap = heap;
        this.memory = pool.memory();
        this.root = pool.root() + (long) number * WorkRoot.LANE_BYTES;
        this.orderBase = number * ORDERS_PER_LANE;
        this.workers = workers;
        this.deadLetterTakers = deadLetterTakers;
        this.table = new ClaimTable(memory, root);
        this.deadCounts = new DeadCounts(memory, table);
        this.time = time;
        this.rank = heap.rank();
        this.sentinel = root + WorkRoot.SENTINEL;
        this.head = root + WorkRoot.HEAD;
        this.queue = new NodeChain(memory, sentinel, root + WorkRoot.TAIL, orderBase, new NodeChain.Owner() {
            @Override
            public int bytes(long job) {
                return JobNode.blockBytes(memory, job);
            }

            @Override
            public void unlinked(Guard guard, long job) {
                Damage.require(!hasMark(job, JobNode.PASSED), OUT_OF_ORDER);
                letGo(guard, job, JobNode.PASSED);
            }
        });
        this.room = root + WorkRoot.ROOM;
        this.acknowledged = root + WorkRoot.ACKNOWLEDGED;
    }

    boolean wasEverUsed() {
        return queue.wasEverUsed();
    }

    /** Submits a job that has been claimed so often elsewhere. */
    void submit(Guard guard, byte[] job, long earlierAttempts) {
        append(guard, JobNode.create(memory, guard, job, earlierAttempts));
        workers.signal();
    }

    /** Submits a job that enters the table in that phase. The chain may hold only such jobs. */
    void submitSeated(Guard guard, byte[] job, long earlierAttempts, long deadline, int phase) {
        long node = JobNode.create(memory, guard, job, earlierAttempts);
        JobNode.presetState(memory, node, deadline, phase);
        long order = append(guard, node);
        for (long first; (first = queue.protectFirst(guard)) != Node.END && order(first) <= order; ) {
            enterTable(guard, first, JobNode.presetState(memory, first));
        }
        workers.signal();
    }

    /**
     * Claims the oldest job that was never claimed, or one that is due in the table; the two kinds alternate. Or claims a dead
     * letter. May give {@link Grant#UNFINISHED}.
     */
    @Nullable
    Grant claim(Guard guard, ClaimRequest request, boolean inTurn) {
        boolean hasTransfersLeft = request.deadLetter() && !makeTransfers(guard);
        Index index = request.index();
        long turn = root + (request.deadLetter() ? WorkRoot.DEAD_TURN : WorkRoot.TURN);
        long counted = -1;
        for (int step = 0; step < 2 * MOST_STEPS; step++) {
            long now = time.now();
            // The queue is read before the table, so that a job which passes from one to the other is not missed.
            long job = request.deadLetter() ? Node.END : queue.protectFirst(guard);
            // However much upkeep the table needs, a new job is not kept waiting for it.
            long found = step < MOST_STEPS ? table.search(guard, index, now) : TableSearch.UNFINISHED;
            long next = inTurn ? memory.getLongVolatile(turn) : 0;
            if (found < 0 && next != 0) {
                found = job != Node.END && WorkRoot.isNewJobsTurn(next)
                        ? TableSearch.UNFINISHED
                        : table.searchAfter(guard, index, now, WorkRoot.lastSlot(next));
            }
            Grant grant;
            if (found < 0) {
                counted = requireUncounted(-found, counted);
                grant = claimAgain(guard, -found, now, request);
            } else if (job == Node.END) {
                return found == TableSearch.UNFINISHED || hasTransfersLeft ? Grant.UNFINISHED : null;
            } else {
                grant = claimFirst(guard, job, now, request);
            }
            if (grant != null) {
                long after = found < 0 ? WorkRoot.turnAfterRedelivery(grant.slot()) : WorkRoot.turnAfterNewJob(next);
                if (after != next) {
                    memory.putLongRelease(turn, after);
                }
                return grant;
            }
        }
        return Grant.UNFINISHED;
    }

    /** As {@link LeasedJobs#change}. The delay is that of a release. */
    boolean change(Guard guard, Grant grant, long leaseMillis, long delayMillis) {
        for (long job; (job = protectJobOf(guard, grant)) != 0; ) {
            long state = memory.getLongVolatile(job + JobNode.STATE);
            if (JobState.isMoved(state)) {
                continue;
            }
            if (!stands(grant, job, state)) {
                finish(guard, job, state);
                return false;
            }
            long next = stateAfter(state, leaseMillis, delayMillis);
            if (memory.compareAndSetLong(job + JobNode.STATE, state, next)) {
                if (!finish(guard, job, next)) {
                    table.announce(grant.slot(), next);
                    if (JobState.deadline(next) < JobState.deadline(state)) {
                        signal(next);
                    }
                }
                return true;
            }
        }
        return false;
    }

    /** As {@link LeasedJobs#undoClaim}. */
    void undoClaim(Guard guard, Grant grant) {
        for (long job; (job = protectJobOf(guard, grant)) != 0; ) {
            long state = memory.getLongVolatile(job + JobNode.STATE);
            if (JobState.isMoved(state)) {
                continue;
            }
            if (!stands(grant, job, state)) {
                return;
            }
            long before = JobNode.stateBefore(memory, job, JobState.side(state), grant.serial());
            if (memory.compareAndSetLong(job + JobNode.STATE, state, before)) {
                table.announce(grant.slot(), before);
                signal(before);
                return;
            }
        }
    }

    /** Makes dead letters of some jobs whose last lease has ended, finishes others' transfers, and tells whether none is left. */
    boolean makeTransfers(Guard guard) {
        if (!table.hasTransfers()) {
            return true;
        }
        long counted = -1;
        for (int step = 0; step < MOST_STEPS; step++) {
            long now = time.now();
            long found = table.search(guard, Index.TRANSFERS, now);
            if (found >= 0) {
                return found != TableSearch.UNFINISHED;
            }
            long job = -found;
            counted = requireUncounted(job, counted);
            long state = memory.getLongVolatile(job + JobNode.STATE);
            if (!JobState.isMoved(state) && !finish(guard, job, state) && Index.TRANSFERS.dueTime(state) <= now) {
                makeDeadLetter(guard, job, state);
            }
        }
        return false;
    }

    long deadLetters() {
        return deadCounts.total();
    }

    /** Returns how many jobs are not yet acknowledged, dead letters included. */
    long size(Guard guard) {
        while (true) {
            long count = settledCount(guard);
            long submitted = queue.appendsUpTo(queue.protectLast(guard));
            if (memory.getLongVolatile(acknowledged) == WorkRoot.settled(count)) {
                return submitted - count;
            }
        }
    }

    Relocator relocator() {
        return new JobsRelocator(memory, this, queue, table, room);
    }

    LaneReader reader() {
        return new LaneReader(pool, root, orderBase, queue, table, time);
    }

    /** Returns 0 if a job may be due, or else how long none can be without a signal. */
    long millisUntilDue(Guard guard, Index index) {
        if (index != Index.JOBS && !table.hasTransfers()) {
            return PartitionTime.NEVER;
        }
        boolean unclaimed = index == Index.JOBS && queue.protectFirst(guard) != Node.END;
        long now = time.now();
        return unclaimed ? 0 : Math.max(0, table.search(guard, index, now) - now);
    }

    @Override
    public void trace(Guard guard, LongConsumer visitor) {
        // In the order in which a job passes through them: the queue, the table, the count.
        queue.trace(guard, visitor);
        table.forEachBlock(guard, JOB_HAZARD, visitor, visitor);
        long word = memory.getLongVolatile(acknowledged);
        if (WorkRoot.isCounting(word)) {
            visitor.accept(WorkRoot.content(word));
        }
    }

    /**
     * Sets the marks that dead callers owed, without which a job would leak long after this sweep. Whoever had unlinked
     * a job or settled the count by the first step has set its mark by the second, unless it died.
     */
    @Override
    public List<Consumer<Guard>> repairs(Tally tally) {
        var before = new Object() {
            long unlinkedOrder;
            long count;
        };
        return List.of(
                guard -> {
                    before.count = settledCount(guard);
                    before.unlinkedOrder = unlinkedOrder(guard);
                },
                guard -> {
                    repairClaims(guard, before.unlinkedOrder);
                    markSettled(guard, before.count);
                });
    }

    /** Returns an order up to which every job has been unlinked from the chain. */
    private long unlinkedOrder(Guard guard) {
        long last = queue.protectLast(guard);
        long beforeLast = queue.appendsUpTo(last) - (NodeChain.isNode(last) ? 1 : 0);
        long first = queue.protectFirst(guard);
        return first == Node.END ? beforeLast : order(first) - 1;
    }

    /** Also finishes each change of a claim, in case its caller died between the CAS and telling the others. */
    private void repairClaims(Guard guard, long unlinkedOrder) {
        for (long slot = table.slots() - 1; slot >= 0; slot--) {
            guard.abortIfClosing();
            long job = table.protect(guard, JOB_HAZARD, slot);
            if (job != 0 && order(job) <= unlinkedOrder && !hasMark(job, JobNode.PASSED)) {
                letGo(guard, job, JobNode.PASSED);
            }
            long state = JobNode.stateOrUnclaimed(memory, job);
            if (JobState.isMoved(state)) {
                // The copy is looked at next.
                slot++;
            } else if (state != JobState.UNCLAIMED && !finish(guard, job, state)) {
                table.announce(slot, state);
            }
        }
        workers.signal();
        deadLetterTakers.signal();
    }

    /** A job that has been counted is within reach only as the first of the chain, or as its removed last. */
    private void markSettled(Guard guard, long count) {
        markSettled(guard, queue.protectFirst(guard), count);
        markSettled(guard, queue.protectLast(guard), count);
    }

    private void markSettled(Guard guard, long job, long count) {
        if (NodeChain.isNode(job)
                && hasMark(job, JobNode.COUNTED)
                && memory.getLongVolatile(job + JobNode.TALLY) < count
                && !hasMark(job, JobNode.SETTLED)) {
            letGo(guard, job, JobNode.SETTLED);
        }
    }

    private boolean hasMark(long job, long mark) {
        return (memory.getLongVolatile(job + JobNode.MARKS) & mark) != 0;
    }

    @Override
    public void check(Guard guard, ReachedBlocks reached) {
        long count = settledCount(guard);
        JobsCheck check = new JobsCheck(memory, root, orderBase, table, reached);
        queue.check(guard, check::visitQueued);
        table.forEachBlock(guard, JOB_HAZARD, check::visitPage, check::visitSeated);
        check.finish(queue.appendsUpTo(queue.protectLast(guard)), count);
    }

    /** Returns the job that a grant names, protected, or 0 if it has gone. */
    private long protectJobOf(Guard guard, Grant grant) {
        boolean ours = grant.token() == pool.token() && heap.descendsFrom(grant.start());
        long job = ours ? table.protect(guard, JOB_HAZARD, grant.slot()) : 0;
        return job != 0 && orderBase + order(job) == grant.order() ? job : 0;
    }

    /** Links a new job and returns its order, or frees it if the table cannot grow. */
    private long append(Guard guard, long node) {
        try {
            while (true) {
                long last = queue.protectLast(guard);
                long order = queue.appendsUpTo(last) + 1;
                if (order > memory.getLongVolatile(room)) {
                    long count = settledCount(guard);
                    // A late write only lowers the word, which costs another look.
                    memory.putLongRelease(room, count + table.growTo(guard, order - count));
                }
                if (queue.tryAppend(last, node)) {
                    return order;
                }
            }
        } catch (OutOfGlobalMemoryException noRoomInTable) {
            guard.free(node);
            throw noRoomInTable;
        }
    }

    /** Takes the chain's first job, which is protected, into the table. Returns null unless that gives this caller a claim. */
    private @Nullable Grant claimFirst(Guard guard, long job, long now, ClaimRequest request) {
        long preset = JobNode.presetState(memory, job);
        long attempt = JobNode.claims(memory, job, JobState.UNCLAIMED) + 1;
        if (preset != JobState.UNCLAIMED) {
            enterTable(guard, job, preset);
        } else if (attempt > request.maxAttempts()) {
            enterTable(guard, job, JobState.of(JobState.AT_ONCE, JobState.DEAD | JobState.ENTERING, attempt - 1));
        } else {
            ReplyLimit.check(JobNode.blockBytes(memory, job));
            if (enterTable(guard, job, claimedState(request, now, attempt, attempt))) {
                return grant(job, attempt, attempt);
            }
        }
        return null;
    }

    /** Takes the chain's first job, which is protected, one step further. Tells whether this caller gave it its first state. */
    private boolean enterTable(Guard guard, long job, long state) {
        long order = order(job);
        Damage.require(memory.getLongVolatile(head) >= order - 1, OUT_OF_ORDER);
        if (!queue.fix(job)) {
            return false;
        }
        long slot = table.seat(job, order);
        long rival = memory.compareAndExchangeLong(job + JobNode.STATE, JobState.UNCLAIMED, state);
        // A job that has been moved was announced long ago.
        if (!JobState.isMoved(rival)) {
            table.announce(slot, rival == JobState.UNCLAIMED ? state : rival);
        }
        memory.compareAndSetLong(head, order - 1, order);
        queue.unlink(guard, sentinel, job, Node.mark(memory, job));
        if (rival == JobState.UNCLAIMED && !finish(guard, job, state)) {
            signalIfLastAttempt(state);
        }
        return rival == JobState.UNCLAIMED;
    }

    /** Claims a job that a search has found, unless its state has changed since, or it has no attempt left. */
    private @Nullable Grant claimAgain(Guard guard, long job, long now, ClaimRequest request) {
        long state = memory.getLongVolatile(job + JobNode.STATE);
        if (JobState.isMoved(state)
                || finish(guard, job, state)
                || request.index().dueTime(state) > now) {
            return null;
        }
        long serial = JobNode.claims(memory, job, state) + 1;
        long attempt = serial - JobNode.forgottenClaims(memory, job);
        if (JobState.role(state) == JobState.LAST_ATTEMPT || attempt > request.maxAttempts()) {
            makeDeadLetter(guard, job, state);
            return null;
        }
        ReplyLimit.check(JobNode.blockBytes(memory, job));
        long claimed = claimedState(request, now, serial, attempt);
        if (!memory.compareAndSetLong(job + JobNode.STATE, state, claimed)) {
            return null;
        }
        JobNode.noteClaim(memory, job, serial);
        table.announce(table.slotOf(job), claimed);
        signalIfLastAttempt(claimed);
        return grant(job, serial, attempt);
    }

    private static long claimedState(ClaimRequest request, long now, long serial, long attempt) {
        int role = attempt == request.maxAttempts() ? JobState.LAST_ATTEMPT : JobState.HELD;
        int phase = request.deadLetter() ? JobState.DEAD | JobState.HELD : role;
        return JobState.of(PartitionTime.deadline(now, request.leaseMillis()), phase, serial);
    }

    private Grant grant(long job, long serial, long attempt) {
        return new Grant(
                rank,
                pool.token(),
                heap.latestStart(),
                table.slotOf(job),
                orderBase + order(job),
                serial,
                attempt,
                JobNode.bytes(memory, job));
    }

    private boolean stands(Grant grant, long job, long state) {
        return state != JobState.UNCLAIMED
                && JobState.isHeld(state)
                && JobNode.claims(memory, job, state) == grant.serial();
    }

    private long stateAfter(long held, long leaseMillis, long delayMillis) {
        if (leaseMillis > 0) {
            return JobState.with(held, PartitionTime.deadline(time.now(), leaseMillis), JobState.phase(held));
        }
        if (leaseMillis == LeasedJobs.ACKNOWLEDGE) {
            return JobState.with(held, JobState.DONE, JobState.side(held));
        }
        if (leaseMillis == LeasedJobs.RESUBMIT) {
            return JobState.with(held, JobState.AT_ONCE, JobState.ENTERING);
        }
        if (JobState.role(held) == JobState.LAST_ATTEMPT) {
            return JobState.with(held, JobState.AT_ONCE, JobState.DEAD | JobState.ENTERING);
        }
        long due = delayMillis == 0 ? JobState.AT_ONCE : time.endOfDelay(delayMillis);
        return JobState.with(held, due, JobState.side(held) | JobState.WAITING);
    }

    private void makeDeadLetter(Guard guard, long job, long state) {
        long entering = JobState.with(state, JobState.AT_ONCE, JobState.DEAD | JobState.ENTERING);
        if (memory.compareAndSetLong(job + JobNode.STATE, state, entering)) {
            finish(guard, job, entering);
        }
    }

    /** Finishes the transfer or acknowledgement that a protected job's state shows, and tells whether it shows one. */
    private boolean finish(Guard guard, long job, long state) {
        boolean isInTransfer = JobState.isInTransfer(state);
        if (isInTransfer) {
            transfer(guard, job, state);
        }
        if (JobState.isDone(state)) {
            count(guard, job);
            return true;
        }
        return isInTransfer;
    }

    private void transfer(Guard guard, long job, long state) {
        long slot = table.slotOf(job);
        long claims = JobNode.claims(memory, job, state);
        // A job that has left the table has been recounted, and its page may be gone.
        if (memory.getLongVolatile(job + JobNode.STATE) != state || hasMark(job, JobNode.COUNTED)) {
            return;
        }
        table.announce(slot, state);
        deadCounts.recount(guard, COUNTING_HAZARD, slot);
        if (!JobState.isDone(state)) {
            if (JobState.side(state) != JobState.DEAD) {
                JobNode.forgetClaims(memory, job, claims);
            }
            long waiting = JobState.with(state, JobState.AT_ONCE, JobState.side(state) | JobState.WAITING);
            // A search that skipped the page before the recount may have raised the bounds above it.
            table.announce(slot, waiting);
            memory.compareAndSetLong(job + JobNode.STATE, state, waiting);
            signal(waiting);
        }
    }

    /** Wakes somebody who waits for a job in that state. */
    private void signal(long state) {
        (JobState.side(state) == JobState.DEAD ? deadLetterTakers : workers).signal();
        signalIfLastAttempt(state);
    }

    /** Those who wait for a dead letter must learn when that lease ends. */
    private void signalIfLastAttempt(long state) {
        if (JobState.role(state) == JobState.LAST_ATTEMPT) {
            deadLetterTakers.signal();
        }
    }

    /** Takes a job that a search has found, and the order of the last that had been acknowledged. Returns that order anew. */
    private long requireUncounted(long job, long counted) {
        if (!JobState.isDone(memory.getLongVolatile(job + JobNode.STATE))) {
            return counted;
        }
        // Counting takes a job out of the table for good.
        Damage.require(order(job) != counted, "an acknowledged job stays in its work queue's table");
        return order(job);
    }

    /** Counts a protected job that has been acknowledged, and takes it out of the table, unless another caller has. */
    private void count(Guard guard, long job) {
        while (true) {
            long count = settledCount(guard);
            if (hasMark(job, JobNode.COUNTED)) {
                // It may have been marked since the count was read, by a caller that has yet to empty its slot.
                settledCount(guard);
                return;
            }
            long tally = memory.getLongVolatile(job + JobNode.TALLY);
            if ((tally >= count || memory.compareAndSetLong(job + JobNode.TALLY, tally, count))
                    && memory.compareAndSetLong(acknowledged, WorkRoot.settled(count), WorkRoot.counting(job))) {
                settle(guard, job);
                return;
            }
        }
    }

    /** Returns how many acknowledgements had been counted at one moment during the call, finishing any that it meets. */
    private long settledCount(Guard guard) {
        while (true) {
            long word = memory.getLongVolatile(acknowledged);
            if (!WorkRoot.isCounting(word)) {
                return WorkRoot.content(word);
            }
            guard.protect(COUNTING_HAZARD, WorkRoot.content(word));
            if (memory.getLongVolatile(acknowledged) == word) {
                settle(guard, WorkRoot.content(word));
            }
        }
    }

    /** Finishes the counting of a protected job. Does no harm if repeated. */
    private void settle(Guard guard, long job) {
        memory.getAndBitwiseOrLong(job + JobNode.MARKS, JobNode.COUNTED);
        table.vacate(job);
        long count = memory.getLongVolatile(job + JobNode.TALLY) + 1;
        if (memory.compareAndSetLong(acknowledged, WorkRoot.counting(job), WorkRoot.settled(count))) {
            letGo(guard, job, JobNode.SETTLED);
        }
    }

    private void letGo(Guard guard, long job, long mark) {
        if ((memory.getAndBitwiseOrLong(job + JobNode.MARKS, mark) & (JobNode.PASSED | JobNode.SETTLED)) != 0) {
            guard.retire(job);
        }
    }

    private long order(long node) {
        return memory.getLongPlain(node + JobNode.ORDER) - orderBase;
    }
}
