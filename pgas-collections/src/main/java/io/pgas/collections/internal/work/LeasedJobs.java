package io.pgas.collections.internal.work;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.collections.internal.chain.Batches;
import io.pgas.collections.internal.chain.Node;
import io.pgas.collections.internal.chain.NodeChain;
import io.pgas.collections.internal.shard.WaitingProcesses;
import io.pgas.collections.internal.shard.Watch;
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
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The algorithm of a work queue's partition, run by whoever has its heap mapped. {@link WorkRoot}, {@link JobNode} and {@link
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
 *   <li>Each claim raises the attempt, and orders never recur. So a stale claim matches no state, whoever has its slot or block.
 *       Only a claim that no worker has seen is undone, so its attempt may be granted again.
 *   <li>An acknowledged job is counted while the <i>acknowledged</i> word names it. A caller reads the settled count, sees the job
 *       uncounted, raises the job's tally to that count, and swaps the count for the job. Anybody may then mark the job, empty its
 *       slot and settle the word at the tally plus one. Counts never recur, so no job is counted twice.
 *   <li>A job is retired by whoever sets the second of its marks PASSED and SETTLED. So a hazard is good if afterwards the chain,
 *       a slot or the count is seen to name its job.
 *   <li>A job that is in the table alone is moved by one CAS on its state, which then leads to the copy. Whoever meets that puts
 *       the copy in the slot and starts over. {@link JobsRelocator} has the rest.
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
 * loses no job. If it had released a job, shortened its lease or acknowledged it, the others notice after the
 * sweep that follows its death, or when the former lease ends.
 */
public final class LeasedJobs implements Tracer {
    /** The longest lease: 365 days. */
    public static final long MAX_LEASE_MILLIS = 365L * 24 * 60 * 60 * 1000;

    /** For {@link #change}: ends the job. */
    public static final long ACKNOWLEDGE = -1;

    /** For {@link #change}: ends the claim, and lets the job be claimed at once. */
    public static final long RELEASE = 0;

    static final int JOB_HAZARD = 1;
    private static final int COUNTING_HAZARD = 2;

    private static final int MOST_SLOTS_A_PAGE = 8192;
    private static final String OUT_OF_ORDER = "a work queue's link does not lead to the next job";

    private final Pool pool;
    private final Heap heap;
    private final Memory memory;
    private final WaitingProcesses workers;
    private final NodeChain queue;
    private final ClaimTable table;
    private final PartitionTime time;
    private final int rank;
    private final long sentinel;
    private final long head;
    private final long turn;
    private final long room;
    private final long acknowledged;

    /** Touches no memory. The pool is in that heap. */
    public LeasedJobs(Pool pool, Heap heap) {
        this.pool = pool;
        this.heap = heap;
        this.memory = pool.memory();
        this.workers = new WaitingProcesses(memory, heap.events(), pool.root() + WorkRoot.WORKERS);
        this.table = new ClaimTable(memory, pool.root());
        this.time = new PartitionTime(memory, pool.root(), LeaseClock.of(heap));
        this.rank = heap.rank();
        this.sentinel = pool.root() + WorkRoot.SENTINEL;
        this.head = pool.root() + WorkRoot.HEAD;
        this.turn = pool.root() + WorkRoot.TURN;
        this.queue = new NodeChain(memory, sentinel, pool.root() + WorkRoot.TAIL, 0, new NodeChain.Owner() {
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
        this.room = pool.root() + WorkRoot.ROOM;
        this.acknowledged = pool.root() + WorkRoot.ACKNOWLEDGED;
    }

    public void submit(byte[] job) {
        submit(job, 0);
    }

    /** Submits a job that has been claimed so often elsewhere. */
    void submit(byte[] job, long earlierAttempts) {
        try (Guard guard = pool.enter()) {
            long node = JobNode.create(memory, guard, job, earlierAttempts);
            try {
                append(guard, node);
            } catch (OutOfGlobalMemoryException noRoomInTable) {
                guard.free(node);
                throw noRoomInTable;
            }
            workers.signal();
        }
    }

    /** Claims the oldest job that was never claimed, or one that is released or whose lease has ended. The two kinds alternate. */
    public @Nullable Grant claim(long leaseMillis) {
        return claim(leaseMillis, true);
    }

    /** Claims in turn; or else always from the first slot that is due, which is an order that a model can predict. */
    public @Nullable Grant claim(long leaseMillis, boolean inTurn) {
        try (Guard guard = pool.enter()) {
            for (long counted = -1; ; ) {
                long now = time.now();
                // The queue is read before the table, so that a job which passes from one to the other is not missed.
                long job = queue.protectFirst(guard);
                long found = table.search(guard, JOB_HAZARD, now);
                long next = inTurn ? memory.getLongVolatile(turn) : 0;
                if (found < 0 && next != 0) {
                    found = job != 0 && WorkRoot.isNewJobsTurn(next)
                            ? 0
                            : table.searchAfter(guard, JOB_HAZARD, now, WorkRoot.lastSlot(next));
                }
                long deadline = PartitionTime.deadline(now, leaseMillis);
                Grant grant;
                if (found < 0) {
                    if (JobNode.deadline(memory.getLongVolatile(-found + JobNode.STATE)) == JobNode.DONE) {
                        // Counting takes a job out of the table for good.
                        Damage.require(order(-found) != counted, "an acknowledged job stays in its work queue's table");
                        counted = order(-found);
                    }
                    grant = claimAgain(guard, -found, now, deadline);
                } else if (job == 0) {
                    return null;
                } else {
                    grant = claimFirst(guard, job, deadline);
                }
                if (grant != null) {
                    long after =
                            found < 0 ? WorkRoot.turnAfterRedelivery(grant.slot()) : WorkRoot.turnAfterNewJob(next);
                    if (after != next) {
                        memory.putLongRelease(turn, after);
                    }
                    return grant;
                }
            }
        }
    }

    /** Sets a new lease from now, or does an {@link #ACKNOWLEDGE} or a {@link #RELEASE}. Returns false if the claim has been acknowledged or released, or its job has been claimed again. */
    public boolean change(Grant grant, long leaseMillis) {
        try (Guard guard = pool.enter()) {
            return change(guard, grant, leaseMillis);
        }
    }

    /** Releases a claim that reached no worker, and takes its attempt back. Nobody may use the grant again. */
    void undoClaim(Grant grant) {
        try (Guard guard = pool.enter()) {
            for (long job; (job = protectJobOf(guard, grant)) != 0; ) {
                long state = memory.getLongVolatile(job + JobNode.STATE);
                if (JobNode.isMoved(state)) {
                    continue;
                }
                long deadline = JobNode.deadline(state);
                if (deadline == JobNode.DONE
                        || deadline == JobNode.RELEASED
                        || JobNode.attempt(memory, job, state) != grant.attempt()) {
                    return;
                }
                if (memory.compareAndSetLong(
                        job + JobNode.STATE, state, JobNode.stateBefore(memory, job, grant.attempt()))) {
                    table.announce(grant.slot(), JobNode.RELEASED);
                    workers.signal();
                    return;
                }
            }
        }
    }

    /** Returns how many jobs are not yet acknowledged. */
    public long size() {
        try (Guard guard = pool.enter()) {
            return size(guard);
        }
    }

    long size(Guard guard) {
        while (true) {
            long count = settledCount(guard);
            long submitted = queue.appendsUpTo(queue.protectLast(guard));
            if (memory.getLongVolatile(acknowledged) == WorkRoot.settled(count)) {
                return submitted - count;
            }
        }
    }

    /** Returns what moves this partition's jobs and shrinks its table. */
    public Relocator relocator() {
        return new JobsRelocator(memory, this, queue, table, room);
    }

    /** Adds a job that is claimed until the deadline. No job may be waiting, and nobody else using the pool. */
    void loadLeased(byte[] job, long attempts, long deadline) {
        submit(job, attempts - 1);
        try (Guard guard = pool.enter()) {
            claimFirst(guard, queue.protectFirst(guard), deadline);
        }
    }

    void loadClock(long offset, long latest) {
        try (Guard _ = pool.enter()) {
            time.load(offset, latest);
        }
    }

    /** Returns an order up to which every job is in the table, or acknowledged. */
    long headOrder() {
        try (Guard _ = pool.enter()) {
            return memory.getLongVolatile(head);
        }
    }

    long lastOrder() {
        try (Guard guard = pool.enter()) {
            return queue.appendsUpTo(queue.protectLast(guard));
        }
    }

    /** Reads a bounded number of the table's slots, from that with the query's number on. */
    JobPages.Page tablePage(JobPages.Query query) {
        try (Guard guard = pool.enter()) {
            JobPages.Builder page = new JobPages.Builder(memory);
            long slots = table.slots();
            long slot = query.from();
            for (int visits = 0; slot < slots && visits < MOST_SLOTS_A_PAGE && !page.isFull(); visits++, slot++) {
                long job;
                do {
                    job = table.protect(guard, JOB_HAZARD, slot);
                } while (job != 0 && !page.offer(job, query));
            }
            return page.build(slot < slots ? slot : 0, 0);
        }
    }

    /** Walks the queue a bounded way, from the job that the last page reached or from the head, whichever is further. */
    JobPages.Page queuePage(JobPages.Query query) {
        try (Guard guard = pool.enter()) {
            JobPages.Builder page = new JobPages.Builder(memory);
            long before =
                    query.after() > 0 && queue.probe(guard, query.from(), query.after()) ? query.from() : sentinel;
            long reached = query.after();
            int hazard = NodeChain.FIRST_HAZARD ^ 1;
            for (int visits = 0; reached < query.until() && visits < Batches.MAX_ELEMENTS && !page.isFull(); ) {
                long job = queue.protectLiveAfter(guard, before, hazard);
                if (job == NodeChain.LOST) {
                    before = sentinel;
                } else if (job == Node.END) {
                    Damage.require(memory.getLongVolatile(head) >= query.until() || before != sentinel, OUT_OF_ORDER);
                    reached = query.until();
                } else {
                    // A job that has reached the table and been moved there is left to the dump's second pass.
                    if (order(job) > reached && page.offer(job, query)) {
                        reached = order(job);
                        visits++;
                    }
                    before = job;
                    hazard ^= 1;
                }
            }
            return page.build(before, reached);
        }
    }

    /** Watches for a job that can be claimed. */
    Watch watch() {
        return new Watch(pool, workers, () -> TimeUnit.MILLISECONDS.toNanos(millisUntilClaimable()));
    }

    /** Returns 0 if a job can be claimed, or else how long none can be unless the workers are signalled. */
    public long millisUntilClaimable() {
        try (Guard guard = pool.enter()) {
            boolean unclaimed = queue.protectFirst(guard) != Node.END;
            long now = time.now();
            return unclaimed ? 0 : Math.max(0, table.search(guard, JOB_HAZARD, now) - now);
        }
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
            long state = job == 0 ? JobNode.UNCLAIMED : memory.getLongVolatile(job + JobNode.STATE);
            if (JobNode.isMoved(state)) {
                // The copy is looked at next.
                slot++;
            } else if (state != JobNode.UNCLAIMED && JobNode.deadline(state) == JobNode.DONE) {
                count(guard, job);
            } else if (state != JobNode.UNCLAIMED) {
                table.announce(slot, JobNode.deadline(state));
            }
        }
        workers.signal();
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
        JobsCheck check = new JobsCheck(memory, pool.root(), table, reached);
        queue.check(guard, check::visitQueued);
        table.forEachBlock(guard, JOB_HAZARD, check::visitPage, check::visitSeated);
        check.finish(queue.appendsUpTo(queue.protectLast(guard)), count);
    }

    /** Returns the job that a grant names, protected, or 0 if it has gone. */
    private long protectJobOf(Guard guard, Grant grant) {
        boolean ours = grant.token() == pool.token() && heap.descendsFrom(grant.start());
        long job = ours ? table.protect(guard, JOB_HAZARD, grant.slot()) : 0;
        return job != 0 && order(job) == grant.order() ? job : 0;
    }

    private void append(Guard guard, long node) {
        while (true) {
            long last = queue.protectLast(guard);
            long order = queue.appendsUpTo(last) + 1;
            if (order > memory.getLongVolatile(room)) {
                long count = settledCount(guard);
                // A late write only lowers the word, which costs another look.
                memory.putLongRelease(room, count + table.growTo(guard, order - count));
            }
            if (queue.tryAppend(last, node)) {
                return;
            }
        }
    }

    /** Takes the chain's first job, which is protected, one step further. Returns null if the claim is another caller's. */
    private @Nullable Grant claimFirst(Guard guard, long job, long deadline) {
        long order = order(job);
        Damage.require(memory.getLongVolatile(head) >= order - 1, OUT_OF_ORDER);
        ReplyLimit.check(JobNode.blockBytes(memory, job));
        if (!queue.fix(job)) {
            return null;
        }
        long slot = table.seat(job, order);
        long attempt = JobNode.attemptsSoFar(memory, job, JobNode.UNCLAIMED) + 1;
        long rival =
                memory.compareAndExchangeLong(job + JobNode.STATE, JobNode.UNCLAIMED, JobNode.state(deadline, attempt));
        // A job that has been moved was announced long ago.
        if (!JobNode.isMoved(rival)) {
            table.announce(slot, rival == JobNode.UNCLAIMED ? deadline : JobNode.deadline(rival));
        }
        memory.compareAndSetLong(head, order - 1, order);
        queue.unlink(guard, sentinel, job, Node.mark(memory, job));
        return rival == JobNode.UNCLAIMED ? grant(job, order, slot, attempt) : null;
    }

    /** Claims a job that a search has found, unless it has been claimed, extended, acknowledged or moved. */
    private @Nullable Grant claimAgain(Guard guard, long job, long now, long deadline) {
        long state = memory.getLongVolatile(job + JobNode.STATE);
        if (JobNode.isMoved(state)) {
            return null;
        }
        if (JobNode.deadline(state) == JobNode.DONE) {
            count(guard, job);
            return null;
        }
        ReplyLimit.check(JobNode.blockBytes(memory, job));
        long attempt = JobNode.attempt(memory, job, state) + 1;
        if (JobNode.deadline(state) > now
                || !memory.compareAndSetLong(job + JobNode.STATE, state, JobNode.state(deadline, attempt))) {
            return null;
        }
        JobNode.noteAttempt(memory, job, attempt);
        long slot = table.slotOf(job);
        table.announce(slot, deadline);
        return grant(job, order(job), slot, attempt);
    }

    private Grant grant(long job, long order, long slot, long attempt) {
        return new Grant(rank, pool.token(), heap.latestStart(), slot, order, attempt, JobNode.bytes(memory, job));
    }

    private boolean change(Guard guard, Grant grant, long leaseMillis) {
        for (long job; (job = protectJobOf(guard, grant)) != 0; ) {
            long state = memory.getLongVolatile(job + JobNode.STATE);
            if (JobNode.isMoved(state)) {
                continue;
            }
            long former = JobNode.deadline(state);
            if (former == JobNode.DONE) {
                count(guard, job);
                return false;
            }
            if (former == JobNode.RELEASED || JobNode.attempt(memory, job, state) != grant.attempt()) {
                return false;
            }
            long deadline = deadlineAfter(leaseMillis);
            if (memory.compareAndSetLong(job + JobNode.STATE, state, JobNode.state(deadline, grant.attempt()))) {
                if (deadline == JobNode.DONE) {
                    count(guard, job);
                } else {
                    table.announce(grant.slot(), deadline);
                }
                if (deadline < former) {
                    workers.signal();
                }
                return true;
            }
        }
        return false;
    }

    private long deadlineAfter(long leaseMillis) {
        if (leaseMillis == ACKNOWLEDGE) {
            return JobNode.DONE;
        }
        return leaseMillis == RELEASE ? JobNode.RELEASED : PartitionTime.deadline(time.now(), leaseMillis);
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
        return memory.getLongPlain(node + JobNode.ORDER);
    }
}
