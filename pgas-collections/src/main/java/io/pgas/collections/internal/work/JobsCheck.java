package io.pgas.collections.internal.work;

import io.pgas.collections.internal.chain.Node;
import io.pgas.internal.memory.Damage;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.pool.ReachedBlocks;
import java.util.HashSet;
import java.util.Set;

/**
 * Holds a stored partition to the invariants of {@link LeasedJobs}, which shows it the jobs in the chain, and then
 * the table. No acknowledgement is being counted meanwhile.
 */
final class JobsCheck {
    private final Memory memory;
    private final long root;
    private final ClaimTable table;
    private final ReachedBlocks reached;
    private final long headOrder;

    /** The jobs at the head, which alone can be in both the chain and the table. */
    private final Set<Long> atHead = new HashSet<>();

    private long beyondHead;
    private long unacknowledged;
    private long pages = 1;

    JobsCheck(Memory memory, long root, ClaimTable table, ReachedBlocks reached) {
        this.memory = memory;
        this.root = root;
        this.table = table;
        this.reached = reached;
        this.headOrder = field(root, WorkRoot.HEAD);
    }

    void visitQueued(long job) {
        reached.add(job, JobNode.blockBytes(memory, job));
        long order = field(job, JobNode.ORDER);
        Damage.require(order > 0 && order >= headOrder, "a job is queued behind the head");
        Damage.require((field(job, JobNode.MARKS) & JobNode.PASSED) == 0, "a job is queued that has left the queue");
        Damage.require(
                order == headOrder || !Node.isRemoved(Node.link(memory, job)), "a job has left the queue unclaimed");
        beyondHead += order > headOrder ? 1 : 0;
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
                    field(job, JobNode.ORDER) <= headOrder && field(job, JobNode.STATE) != JobNode.UNCLAIMED,
                    "a job is in the table of claims before its turn");
        }
        Damage.require(
                table.holds(job) && (field(job, JobNode.MARKS) & ~JobNode.PASSED) == 0,
                "a job is in a slot that is not its own");
        unacknowledged++;
    }

    /** Takes how many jobs have been submitted, and how many acknowledgements counted. */
    void finish(long lastOrder, long acknowledged) {
        Damage.require(headOrder >= 0 && beyondHead == lastOrder - headOrder, "a job is missing from its queue");
        long room = table.checkedRoom(pages);
        long time = field(root, WorkRoot.LATEST_TIME);
        Damage.require(
                unacknowledged == lastOrder - acknowledged
                        && unacknowledged <= room
                        && field(root, WorkRoot.ROOM) <= acknowledged + room,
                "its counts do not fit its jobs");
        Damage.require(time >= 0 && time < PartitionTime.NEVER, "its clock is out of range");
    }

    private long field(long block, int offset) {
        return memory.getLongVolatile(block + offset);
    }
}
