package io.pgas.collections.internal.work;

import io.pgas.internal.memory.Damage;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.pool.ReachedBlocks;
import java.util.HashSet;
import java.util.Set;

/**
 * Holds a stored partition to the invariants of {@link LeasedJobs}, which shows it the jobs from the head on, and then
 * the table. No acknowledgement is being counted meanwhile.
 */
final class JobsCheck {
    private final Memory memory;
    private final long root;
    private final ClaimTable table;
    private final ReachedBlocks reached;
    private final long headOrder;

    /** The head and the job after it, which alone can be in both the queue and the table. */
    private final Set<Long> atHead = new HashSet<>();

    private long lastQueued;
    private long lastOrder;
    private long unacknowledged;
    private long pages = 1;

    JobsCheck(Memory memory, long root, ClaimTable table, ReachedBlocks reached, long headOrder) {
        this.memory = memory;
        this.root = root;
        this.table = table;
        this.reached = reached;
        this.headOrder = headOrder;
        this.lastQueued = root + WorkRoot.SENTINEL;
        this.lastOrder = headOrder;
    }

    void visitQueued(long job) {
        reached.add(job, JobNode.blockBytes(memory, job));
        long order = field(job, JobNode.ORDER);
        Damage.require(order > 0 && order - lastOrder <= 1, "a job is missing from its queue");
        Damage.require((field(job, JobNode.MARKS) & JobNode.PASSED) == 0, "a job is queued that has left the queue");
        lastQueued = job;
        lastOrder = order;
        boolean isUnclaimed = field(job, JobNode.STATE) == JobNode.UNCLAIMED;
        if (order - headOrder <= 1) {
            atHead.add(job);
        } else {
            Damage.require(isUnclaimed && table.slotOf(job) == -1, "a job is claimed before its turn");
        }
        if (isUnclaimed && order > headOrder && !table.holds(job)) {
            unacknowledged++;
        }
    }

    void visitPage(long page) {
        reached.add(page, ClaimTable.PAGE_BYTES);
        pages++;
    }

    void visitSeated(long job) {
        if (!atHead.remove(job)) {
            reached.add(job, JobNode.blockBytes(memory, job));
            Damage.require(
                    field(job, JobNode.ORDER) < headOrder && field(job, JobNode.STATE) != JobNode.UNCLAIMED,
                    "a job is in the table of claims before its turn");
        }
        Damage.require(
                table.holds(job) && (field(job, JobNode.MARKS) & ~JobNode.PASSED) == 0,
                "a job is in a slot that is not its own");
        unacknowledged++;
    }

    /** Takes the job to which the tail leads, and how many acknowledgements have been counted. */
    void finish(long last, long acknowledged) {
        Damage.require(last == lastQueued, "its links do not lead to its tail");
        long room = table.checkedRoom(pages);
        long time = field(root, WorkRoot.LATEST_TIME);
        Damage.require(
                unacknowledged == lastOrder - acknowledged
                        && unacknowledged <= room
                        && field(root, WorkRoot.ROOM) <= acknowledged + room
                        && field(root, WorkRoot.SENTINEL + JobNode.ORDER) == 0,
                "its counts do not fit its jobs");
        Damage.require(time >= 0 && time < PartitionTime.NEVER, "its clock is out of range");
    }

    private long field(long block, int offset) {
        return memory.getLongVolatile(block + offset);
    }
}
