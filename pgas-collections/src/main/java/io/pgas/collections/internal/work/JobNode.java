package io.pgas.collections.internal.work;

import io.pgas.collections.internal.chain.Node;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.pool.Evacuation;
import io.pgas.internal.pool.Guard;
import io.pgas.internal.pool.Pool;

/**
 * The stored form of a job.
 *
 * <pre>
 *  0  link       to the job that was submitted next, as in a {@code NodeChain}
 *  8  order      1 for the partition's first job; fixed once the job is linked
 * 16  state      deadline:42 | the attempt, counted from 1 to 2^22 - 1 and round again:22
 *                zero until the first claim; the deadline is 0 once released, and all ones once acknowledged;
 *                once the job has been moved in the table: the address of its copy / 16:42 | zero:22
 * 24  slot       its number in the table plus one, or 0 until one has been chosen
 * 32  tally      how many acknowledgements were counted before this job's
 * 40  marks      COUNTED, PASSED and SETTLED, each set for good
 * 48  attempts   a recent attempt, from which the state's count gives the whole; at first, the attempts before a restore
 * 56  length:4
 * 60  the encoded job
 * </pre>
 */
final class JobNode {
    static final int LINK = 0;
    static final int ORDER = 8;
    static final int STATE = 16;
    static final int SLOT = 24;
    static final int TALLY = 32;
    static final int MARKS = 40;

    /** The state of a job that nobody has claimed yet. */
    static final long UNCLAIMED = 0;

    /** The deadline of a job that has been released. */
    static final long RELEASED = 0;

    /** The deadline of a job that has been acknowledged. */
    static final long DONE = PartitionTime.NEVER;

    /** The job is part of the count of acknowledgements. */
    static final long COUNTED = 1;

    /** The job has been unlinked from the chain. */
    static final long PASSED = 2;

    /** Neither the table nor the count names the job any more. */
    static final long SETTLED = 4;

    private static final int ATTEMPTS = 48;
    private static final int LENGTH = 56;
    private static final int BYTES = 60;
    private static final int ATTEMPT_BITS = Long.SIZE - PartitionTime.BITS;
    private static final long ATTEMPT_MASK = (1L << ATTEMPT_BITS) - 1;

    /** The state's count leaves zero out, or a released job would now and then pass for an unclaimed one. */
    private static final long ATTEMPTS_PER_LAP = ATTEMPT_MASK;

    private JobNode() {}

    /** Returns the address of a new job that nobody else knows. */
    static long create(Memory memory, Guard guard, byte[] job, long earlierAttempts) {
        long node = Node.allocate(guard, BYTES + job.length);
        for (int field = ORDER; field < LENGTH; field += Long.BYTES) {
            memory.putLongPlain(node + field, 0);
        }
        // After the order, so that whoever probes the block never finds the old order without the old mark.
        memory.putLongRelease(node + LINK, Node.END);
        memory.putLongPlain(node + ATTEMPTS, earlierAttempts);
        // Little-endian: the job then overwrites the upper half.
        memory.putLongPlain(node + LENGTH, job.length);
        memory.write(node + BYTES, job, 0, job.length);
        return node;
    }

    static byte[] bytes(Memory memory, long node) {
        byte[] job = new byte[length(memory, node)];
        memory.read(node + BYTES, job, 0, job.length);
        return job;
    }

    /** Returns the size for which a job was allocated. */
    static int blockBytes(Memory memory, long node) {
        return BYTES + length(memory, node);
    }

    private static int length(Memory memory, long node) {
        int length = (int) memory.getLongPlain(node + LENGTH);
        return Pool.storedLength(length);
    }

    static long state(long deadline, long attempt) {
        return deadline << ATTEMPT_BITS | (Math.floorMod(attempt - 1, ATTEMPTS_PER_LAP) + 1);
    }

    /** Returns the state of a released job whose next claim has that attempt again, unless that is out of the count's reach. */
    static long stateBefore(Memory memory, long node, long attempt) {
        return state(RELEASED, Math.max(attempt - 1, memory.getLongVolatile(node + ATTEMPTS)));
    }

    /** Returns a copy of a job that has left the chain, with that state, or 0 if there is no room. */
    static long createCopy(Memory memory, Evacuation evacuation, long node, long state) {
        int bytes = blockBytes(memory, node);
        long copy = evacuation.allocate(bytes);
        if (copy != 0) {
            memory.putLongVolatile(copy + LINK, Node.REMOVED);
            // A release, so that whoever probes the block never finds this order without the mark.
            Node.setOrder(memory, copy, Node.order(memory, node));
            Node.copy(memory, node + STATE, copy + STATE, bytes - STATE);
            memory.putLongPlain(copy + STATE, state);
        }
        return copy;
    }

    static long movedTo(long copy) {
        return (copy / Pool.BLOCK_ALIGNMENT) << ATTEMPT_BITS;
    }

    static boolean isMoved(long state) {
        return state != UNCLAIMED && (state & ATTEMPT_MASK) == 0;
    }

    static long copyOf(long moved) {
        return (moved >>> ATTEMPT_BITS) * Pool.BLOCK_ALIGNMENT;
    }

    static long deadline(long state) {
        return state >>> ATTEMPT_BITS;
    }

    /** Returns the attempt of a state that was read before. It is wrong only if the state has changed since. */
    static long attempt(Memory memory, long node, long state) {
        long recent = memory.getLongVolatile(node + ATTEMPTS);
        return recent + Math.floorMod((state & ATTEMPT_MASK) - recent, ATTEMPTS_PER_LAP);
    }

    /** Does the same for a job that may be unclaimed. */
    static long attemptsSoFar(Memory memory, long node, long state) {
        return state == UNCLAIMED ? memory.getLongVolatile(node + ATTEMPTS) : attempt(memory, node, state);
    }

    /** Keeps the recent attempt within reach of the state's count, given one that has just been granted. */
    static void noteAttempt(Memory memory, long node, long attempt) {
        long recent = memory.getLongVolatile(node + ATTEMPTS);
        if (attempt - recent > ATTEMPTS_PER_LAP / 2) {
            memory.compareAndSetLong(node + ATTEMPTS, recent, attempt);
        }
    }
}
