package io.pgas.collections.internal.map;

import io.pgas.collections.internal.names.PeriodicWork;
import io.pgas.collections.internal.partition.Partition;
import io.pgas.collections.internal.partition.Reaper;

/** Drives the {@link Reaper} of one partition, with a rest after each pass. */
final class MapUpkeep implements PeriodicWork {
    private final Reaper reaper;

    /** Where the pass goes on, or 0 between passes. */
    private long next;

    MapUpkeep(Partition partition) {
        this.reaper = new Reaper(partition);
    }

    @Override
    public Step step() {
        boolean isOverBound = reaper.trim();
        Reaper.Step step = isOverBound ? new Reaper.Step(next, Reaper.STEP_VISITS, 0) : reaper.step(next);
        next = step.next();
        long rest = reaper.recordTime();
        return new Step(isOverBound || next != 0 ? 0 : rest, step.visits(), step.wastedVisits());
    }
}
