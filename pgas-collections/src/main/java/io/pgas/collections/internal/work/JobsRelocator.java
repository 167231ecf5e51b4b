package io.pgas.collections.internal.work;

import static io.pgas.collections.internal.work.JobLane.JOB_HAZARD;

import io.pgas.collections.internal.chain.Node;
import io.pgas.collections.internal.chain.NodeChain;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.pool.Bookmark;
import io.pgas.internal.pool.Evacuation;
import io.pgas.internal.pool.Guard;
import io.pgas.internal.pool.Relocator;

/**
 * Moves a lane's jobs, and shrinks its {@link ClaimTable}.
 *
 * <p><b>Correctness of a move.</b> A job that waits is moved by its {@link NodeChain}. One that has left the chain changes only
 * after its state has, so a copy is exact if the state is still the one that was read before copying. The CAS that checks this
 * forwards the job to its copy. Only the recent count of claims may lag, which the next claim makes up for. A job
 * in transfer is left where it is.
 *
 * <p><b>Correctness of shrinking.</b> Pages are read without hazards, so it goes by <i>grace periods</i>, in each of which all other
 * operations in the pool that were under way end. Nobody waits for the shrinker: if a period does not end soon it gives up, and
 * each step leaves a table that works. The first period also means that no other shrinker is beyond its own first.
 *
 * <ol>
 *   <li>It closes the last pages. After a period no job chooses a slot there, and nobody works out the room from them.
 *   <li>It forgets the room. After a period every submission goes by the open pages, or reopens some.
 *   <li>If the open pages have room for all jobs, and the closing ones are empty and still closing, it stops counting them.
 *   <li>It marks their links. After a period nobody is in them, except those who have cleared the mark. It drops the others.
 * </ol>
 */
final class JobsRelocator implements Relocator {
    private final Memory memory;
    private final JobLane jobs;
    private final NodeChain queue;
    private final ClaimTable table;
    private final long room;

    JobsRelocator(Memory memory, JobLane jobs, NodeChain queue, ClaimTable table, long room) {
        this.memory = memory;
        this.jobs = jobs;
        this.queue = queue;
        this.table = table;
        this.room = room;
    }

    @Override
    public void relocate(Guard guard, Evacuation evacuation) {
        queue.relocate(guard, evacuation);
        Bookmark mark = evacuation.bookmark(room);
        for (long slots = table.slots(); mark.place < slots && evacuation.mayContinue(); mark.place++) {
            long slot = slots - 1 - mark.place;
            long job = table.protect(guard, JOB_HAZARD, slot);
            if (job != 0 && evacuation.contains(job)) {
                tryMove(guard, evacuation, job, slot);
            }
        }
    }

    @Override
    public void shrink(Guard guard, Evacuation evacuation) {
        queue.dropRemovedIfAlone(guard);
        // Room for twice the jobs stays, and at least half of the table must go.
        long wanted = ClaimTable.pagesFor(2 * jobs.size(guard));
        long kept = 2 * wanted <= table.pages() ? pagesInUse(guard, wanted) : table.pages();
        boolean cuts = 2 * kept <= table.pages();
        if ((!cuts && !table.hasSpare()) || !evacuation.awaitOperations()) {
            return;
        }
        if (cuts && close(evacuation, kept) && pagesInUse(guard, ClaimTable.pagesFor(jobs.size(guard))) <= kept) {
            table.cutAt(kept);
        }
        if (table.hasSpare()) {
            long end = table.markSpares();
            if (evacuation.awaitOperations()) {
                table.dropSpares(guard, end);
            }
        }
    }

    private boolean close(Evacuation evacuation, long number) {
        if (!table.closeFrom(number) || !evacuation.awaitOperations()) {
            return false;
        }
        memory.putLongVolatile(room, 0);
        return evacuation.awaitOperations();
    }

    /** The first job is looked at first: a dead claimer may have chosen its slot, and if it is no longer the first it is there. */
    private long pagesInUse(Guard guard, long least) {
        long first = queue.protectFirst(guard);
        return table.pagesInUse(least, first == Node.END ? 0 : table.slotOf(first));
    }

    private void tryMove(Guard guard, Evacuation evacuation, long job, long slot) {
        if (JobNode.marks(memory, job) != JobNode.PASSED) {
            return;
        }
        long state = memory.getLongVolatile(job + JobNode.STATE);
        boolean stays = JobState.isMoved(state) || JobState.isDone(state) || JobState.isInTransfer(state);
        long copy = stays ? 0 : JobNode.createCopy(memory, evacuation, job, state);
        if (copy != 0 && memory.compareAndSetLong(job + JobNode.STATE, state, JobState.movedTo(copy))) {
            table.protect(guard, JOB_HAZARD, slot);
        } else if (copy != 0) {
            guard.free(copy);
        }
    }
}
