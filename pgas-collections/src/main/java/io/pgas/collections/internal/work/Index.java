package io.pgas.collections.internal.work;

/** One of the three sets of {@link Bounds} in a {@link ClaimTable}. Each finds the jobs that are due for one purpose. */
enum Index {
    /** For workers: the jobs that can be claimed, and acknowledgements that have yet to be counted. */
    JOBS(0),

    /** The dead letters that can be claimed. */
    DEAD_LETTERS(1),

    /** The jobs that are to become dead letters because their last lease has ended. */
    TRANSFERS(2);

    private final int number;

    Index(int number) {
        this.number = number;
    }

    /** Returns its place in a page. */
    int number() {
        return number;
    }

    /** Returns from when a search of this index must find a job in that seated state. All find an unfinished transfer. */
    long dueTime(long state) {
        if (JobState.isInTransfer(state) || (JobState.isDone(state) && this == JOBS)) {
            return JobState.AT_ONCE;
        }
        boolean isListed = switch (this) {
            case JOBS -> JobState.side(state) != JobState.DEAD;
            case DEAD_LETTERS -> JobState.side(state) == JobState.DEAD;
            case TRANSFERS -> JobState.role(state) == JobState.LAST_ATTEMPT;
        };
        return isListed ? JobState.deadline(state) : PartitionTime.NEVER;
    }
}
