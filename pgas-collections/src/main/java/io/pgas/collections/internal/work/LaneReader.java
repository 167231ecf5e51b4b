package io.pgas.collections.internal.work;

import io.pgas.collections.internal.chain.Batches;
import io.pgas.collections.internal.chain.Node;
import io.pgas.collections.internal.chain.NodeChain;
import io.pgas.internal.memory.Damage;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.pool.Guard;
import io.pgas.internal.pool.Pool;

/** Reads a {@link JobLane}'s jobs a page at a time, without claiming them. {@link WorkContents} has the argument for a dump. */
final class LaneReader {
    private static final int MOST_SLOTS_A_PAGE = 8192;

    private final Pool pool;
    private final Memory memory;
    private final long sentinel;
    private final long head;
    private final long orderBase;
    private final NodeChain queue;
    private final ClaimTable table;
    private final JobClock time;

    LaneReader(Pool pool, long root, long orderBase, NodeChain queue, ClaimTable table, JobClock time) {
        this.pool = pool;
        this.memory = pool.memory();
        this.sentinel = root + WorkRoot.SENTINEL;
        this.head = root + WorkRoot.HEAD;
        this.orderBase = orderBase;
        this.queue = queue;
        this.table = table;
        this.time = time;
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
    JobPages.Page tablePage(JobPages.Query query, boolean onlyDeadLetters) {
        try (Guard guard = pool.enter()) {
            JobPages.Builder page = new JobPages.Builder(memory, orderBase, time.now(), onlyDeadLetters);
            DeadCounts deadCounts = new DeadCounts(memory, table);
            long slots = onlyDeadLetters && deadCounts.total() == 0 ? 0 : table.slots();
            long slot = Math.max(0, query.from());
            for (int visits = 0; slot < slots && visits < MOST_SLOTS_A_PAGE && !page.isFull(); visits++, slot++) {
                if (onlyDeadLetters && deadCounts.isNoneInPageOf(slot)) {
                    slot |= ClaimTable.PAGE_SLOTS - 1;
                    continue;
                }
                long job;
                do {
                    job = table.protect(guard, JobLane.JOB_HAZARD, slot);
                } while (job != 0 && !page.offer(job, query));
            }
            return page.build(slot < slots ? slot : 0, 0);
        }
    }

    /** Walks the queue a bounded way, from the job that the last page reached or from the head, whichever is further. */
    JobPages.Page queuePage(JobPages.Query query) {
        try (Guard guard = pool.enter()) {
            JobPages.Builder page = new JobPages.Builder(memory, orderBase, time.now(), false);
            long before = query.after() > 0 && queue.probe(guard, query.from(), orderBase + query.after())
                    ? query.from()
                    : sentinel;
            long reached = query.after();
            int hazard = NodeChain.FIRST_HAZARD ^ 1;
            for (int visits = 0; reached < query.until() && visits < Batches.MAX_ELEMENTS && !page.isFull(); ) {
                long job = queue.protectLiveAfter(guard, before, hazard);
                if (job == NodeChain.LOST) {
                    before = sentinel;
                } else if (job == Node.END) {
                    Damage.require(
                            memory.getLongVolatile(head) >= query.until() || before != sentinel, JobLane.OUT_OF_ORDER);
                    reached = query.until();
                } else {
                    long order = Node.order(memory, job) - orderBase;
                    // A job that has reached the table and been moved there is left to the dump's second pass.
                    if (order > reached && page.offer(job, query)) {
                        reached = order;
                        visits++;
                    }
                    before = job;
                    hazard ^= 1;
                }
            }
            return page.build(before, reached);
        }
    }
}
