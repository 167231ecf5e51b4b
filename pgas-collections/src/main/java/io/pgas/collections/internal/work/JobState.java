package io.pgas.collections.internal.work;

import io.pgas.internal.pool.Pool;

/**
 * The word that alone says who holds a job, until when, and whether it is a dead letter.
 *
 * <pre>
 * unclaimed   zero, until the job is in the table
 * seated      deadline:42 | dead:1 | role:2 | its claims, counted from 1 to 2^19 - 1 and round again:19
 * moved       the address of its copy / 16:42 | zero:22
 * </pre>
 *
 * The <i>phase</i> is a role, plus {@link #DEAD} for a dead letter. The deadline is when the job can next be claimed.
 */
final class JobState {
    static final long UNCLAIMED = 0;

    /** The deadline of a job that need not wait. */
    static final long AT_ONCE = 0;

    /** The deadline of a job that has been acknowledged. */
    static final long DONE = PartitionTime.NEVER;

    /** Its latest claim stands. */
    static final int HELD = 0;

    /** No claim stands: the job is released or delayed. */
    static final int WAITING = 1;

    /** The job is on its way to the dead letters if it is {@link #DEAD}, and otherwise is being resubmitted. */
    static final int ENTERING = 2;

    /** As {@link #HELD}, and the job becomes a dead letter unless this claim acknowledges it. */
    static final int LAST_ATTEMPT = 3;

    static final int DEAD = 4;

    private static final int ROLE_MASK = 3;
    private static final int COUNT_BITS = 19;
    private static final int DEADLINE_SHIFT = Long.SIZE - PartitionTime.BITS;

    /** The count leaves zero out, or a job would now and then pass for one that is unclaimed or moved. */
    static final long CLAIMS_PER_LAP = (1L << COUNT_BITS) - 1;

    private JobState() {}

    static long of(long deadline, int phase, long claims) {
        return deadline << DEADLINE_SHIFT
                | (long) phase << COUNT_BITS
                | (Math.floorMod(claims - 1, CLAIMS_PER_LAP) + 1);
    }

    /** Returns a state with the same count of claims. */
    static long with(long state, long deadline, int phase) {
        return of(deadline, phase, state & CLAIMS_PER_LAP);
    }

    static long deadline(long state) {
        return state >>> DEADLINE_SHIFT;
    }

    static int phase(long state) {
        return (int) (state >>> COUNT_BITS) & (DEAD | ROLE_MASK);
    }

    static int role(long state) {
        return phase(state) & ROLE_MASK;
    }

    /** Returns {@link #DEAD} or 0. */
    static int side(long state) {
        return phase(state) & DEAD;
    }

    /** Returns the whole count of claims, given one that is no higher and less than a lap behind. */
    static long claims(long state, long recent) {
        return recent + Math.floorMod((state & CLAIMS_PER_LAP) - recent, CLAIMS_PER_LAP);
    }

    static boolean isDone(long state) {
        return deadline(state) == DONE;
    }

    static boolean isHeld(long state) {
        return !isDone(state) && (role(state) == HELD || role(state) == LAST_ATTEMPT);
    }

    static boolean isDeadLetter(long state) {
        return side(state) == DEAD && !isDone(state);
    }

    /** Tells whether the job is joining or leaving the dead letters, which whoever meets it finishes. */
    static boolean isInTransfer(long state) {
        return isDone(state) ? side(state) == DEAD : role(state) == ENTERING;
    }

    static long movedTo(long copy) {
        return (copy / Pool.BLOCK_ALIGNMENT) << DEADLINE_SHIFT;
    }

    static boolean isMoved(long state) {
        return state != UNCLAIMED && (state & CLAIMS_PER_LAP) == 0;
    }

    static long copyOf(long moved) {
        return (moved >>> DEADLINE_SHIFT) * Pool.BLOCK_ALIGNMENT;
    }
}
