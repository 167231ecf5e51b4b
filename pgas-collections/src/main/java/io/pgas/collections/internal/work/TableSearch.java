package io.pgas.collections.internal.work;

import static io.pgas.collections.internal.work.ClaimTable.FAN_OUT;
import static io.pgas.collections.internal.work.ClaimTable.PAGE_SLOTS;

import io.pgas.internal.memory.Memory;
import io.pgas.internal.pool.Guard;

/**
 * One search of a {@link ClaimTable} for a job that is due. It enters only the pages whose {@link Bounds} have passed, and raises
 * them on its way out. Any number may have passed at once, so it reads only a few, and the next search goes on from there.
 *
 * <p>A result is a job's address, protected and negated; or a time after {@code now} before which no job is due; or {@link
 * #UNFINISHED}.
 */
final class TableSearch {
    static final long UNFINISHED = 0;

    private static final int MOST_PAGES = 32;

    private final Memory memory;
    private final ClaimTable table;
    private final Bounds bounds;
    private final Guard guard;
    private final Index index;
    private final long now;
    private int pagesLeft = MOST_PAGES;

    TableSearch(Memory memory, ClaimTable table, Bounds bounds, Guard guard, Index index, long now) {
        this.memory = memory;
        this.table = table;
        this.bounds = bounds;
        this.guard = guard;
        this.index = index;
        this.now = now;
    }

    long fromStart() {
        return searchTree(table.page(0), 0);
    }

    /** Starts after a slot and goes round, so that every job is reached. The slot's number may be made up. */
    long after(long slot) {
        long found = PartitionTime.NEVER;
        long number = slot / PAGE_SLOTS;
        if (slot >= 0 && number < table.pages()) {
            long page = table.page(number);
            if (memory.getLongVolatile(ClaimTable.pageBound(page, index)) <= now) {
                found = searchSlots(page, (int) (slot % PAGE_SLOTS) + 1);
            }
            found = found > 0 ? searchChildren(page, 0, number) : found;
            for (; found > 0 && number > 0; number = (number - 1) / FAN_OUT) {
                int nextSibling = (int) ((number - 1) % FAN_OUT) + 1;
                long parent = (number - 1) / FAN_OUT;
                found = searchChildren(table.page(parent), nextSibling, parent);
            }
        }
        return found > 0 ? fromStart() : found;
    }

    private long searchTree(long page, long number) {
        if (index == Index.DEAD_LETTERS && DeadCounts.inTree(memory, page) == 0) {
            return PartitionTime.NEVER;
        }
        long bound = ClaimTable.treeBound(page, index);
        long word = memory.getLongVolatile(bound);
        if (word > now) {
            return word;
        }
        long mark = bounds.revise(bound, word, now);
        long found = searchPage(page);
        found = found > 0 ? Math.min(found, searchChildren(page, 0, number)) : found;
        bounds.settle(bound, mark, Math.max(found, 0));
        return found;
    }

    private long searchPage(long page) {
        long bound = ClaimTable.pageBound(page, index);
        long word = memory.getLongVolatile(bound);
        if (word > now) {
            return word;
        }
        if (pagesLeft-- <= 0) {
            return UNFINISHED;
        }
        long mark = bounds.revise(bound, word, now);
        long found = searchSlots(page, 0);
        bounds.settle(bound, mark, Math.max(found, 0));
        return found;
    }

    private long searchChildren(long page, int from, long number) {
        long found = PartitionTime.NEVER;
        long first = number * FAN_OUT + 1;
        int children = table.childrenOf(number);
        for (int child = from; child < children && found > 0; child++) {
            found = Math.min(found, searchTree(table.child(page, child), first + child));
        }
        return found;
    }

    private long searchSlots(long page, int from) {
        long earliest = PartitionTime.NEVER;
        for (int place = from; place < PAGE_SLOTS; place++) {
            long job;
            long state;
            do {
                job = table.protectIn(guard, JobLane.JOB_HAZARD, page, place);
                state = JobNode.stateOrUnclaimed(memory, job);
            } while (JobState.isMoved(state));
            if (state != JobState.UNCLAIMED) {
                long due = index.dueTime(state);
                if (due <= now) {
                    return -job;
                }
                earliest = Math.min(earliest, due);
            }
        }
        return earliest;
    }
}
