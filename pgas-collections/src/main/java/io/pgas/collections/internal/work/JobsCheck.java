package io.pgas.collections.internal.work;

import io.pgas.collections.internal.chain.Node;
import io.pgas.internal.memory.Damage;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.pool.ReachedBlocks;
import java.util.HashSet;
import java.util.Set;

/**
 * Holds a stored lane to the invariants of {@link JobLane}, which shows it the jobs in the chain, and then
 * the table. No acknowledgement is being counted meanwhile.
 */
final class JobsCheck {
    private final Memory memory;
    private final long root;
    private final long orderBase;
    private final ClaimTable table;
    private final ReachedBlocks reached;
    private final long headOrder;

    /** The jobs at the head, which alone can be in both the chain and the table. */
    private final Set<Long> atHead = new HashSet<>();

    private long beyondHead;
    private long unacknowledged;
    private long deadLetters;
    private long inTransfer;
    private long pages = 1;

    JobsCheck(Memory memory, long root, long orderBase, ClaimTable table, ReachedBlocks reached) {
        this.memory = memory;
        this.root = root;
        this.orderBase = orderBase;
        this.table = table;
        this.reached = reached;
        this.headOrder = field(root, WorkRoot.HEAD);
    }

    void visitQueued(long job) {
        reached.add(job, JobNode.blockBytes(memory, job));
        long order = field(job, JobNode.ORDER) - orderBase;
        Damage.require(order > 0 && order >= headOrder, "a job is queued behind the head");
        Damage.require((field(job, JobNode.MARKS) & JobNode.PASSED) == 0, "a job is queued that has left the queue");
        Damage.require(
                order == headOrder || !Node.isRemoved(Node.link(memory, job)), "a job has left the queue unclaimed");
        beyondHead += order > headOrder ? 1 : 0;
        boolean isUnclaimed = field(job, JobNode.STATE) == JobState.UNCLAIMED;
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
                    field(job, JobNode.ORDER) - orderBase <= headOrder
                            && field(job, JobNode.STATE) != JobState.UNCLAIMED,
                    "a job is in the table of claims before its turn");
        }
        Damage.require(
                table.holds(job) && (JobNode.marks(memory, job) & ~JobNode.PASSED) == 0,
                "a job is in a slot that is not its own");
        unacknowledged++;
        long state = field(job, JobNode.STATE);
        if (JobState.isInTransfer(state)) {
            inTransfer++;
        } else if (JobState.isDeadLetter(state)) {
            deadLetters++;
        }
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
        long counted = DeadCounts.inTree(memory, table.page(0));
        Damage.require(
                counted >= deadLetters && counted <= deadLetters + inTransfer, "its count of dead letters is wrong");
        Damage.require(time >= 0 && time < PartitionTime.NEVER, "its clock is out of range");
    }

    private long field(long block, int offset) {
        return memory.getLongVolatile(block + offset);
    }
}
