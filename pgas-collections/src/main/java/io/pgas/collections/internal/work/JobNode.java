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
 *  8  order      counts its lane's jobs; fixed once the job is linked
 * 16  state      a {@link JobState}
 * 24  slot       its number in the table plus one, or 0 until one has been chosen
 * 32  tally      how many acknowledgements were counted before this job's. Until then 0; or, for a job that enters the table
 *                without a claim, the complement of: the deadline:60 | the phase:3 that it is to have there
 * 40  marks      its claims before it was last resubmitted:61 | SETTLED, PASSED and COUNTED, each set for good:3
 * 48  claims     a recent count, from which the state's gives the whole; at first, the attempts before a restore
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

    /** The job is part of the count of acknowledgements. */
    static final long COUNTED = 1;

    /** The job has been unlinked from the chain. */
    static final long PASSED = 2;

    /** Neither the table nor the count names the job any more. */
    static final long SETTLED = 4;

    private static final int FLAG_BITS = 3;
    private static final long FLAGS = (1 << FLAG_BITS) - 1;
    private static final int CLAIMS = 48;
    private static final int LENGTH = 56;
    private static final int BYTES = 60;

    private JobNode() {}

    /** Returns the address of a new job that nobody else knows. */
    static long create(Memory memory, Guard guard, byte[] job, long earlierAttempts) {
        long node = Node.allocate(guard, BYTES + job.length);
        for (int field = ORDER; field < LENGTH; field += Long.BYTES) {
            memory.putLongPlain(node + field, 0);
        }
        // After the order, so that whoever probes the block never finds the old order without the old mark.
        memory.putLongRelease(node + LINK, Node.END);
        memory.putLongPlain(node + CLAIMS, earlierAttempts);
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

    /** Has a new job enter the table in that phase, without a claim. */
    static void presetState(Memory memory, long node, long deadline, int phase) {
        memory.putLongPlain(node + TALLY, ~(deadline << FLAG_BITS | phase));
    }

    /** Returns the state with which an unclaimed job is to enter the table, or {@link JobState#UNCLAIMED} if a claim decides. */
    static long presetState(Memory memory, long node) {
        long preset = ~memory.getLongVolatile(node + TALLY);
        return preset < 0
                ? JobState.UNCLAIMED
                : JobState.of(preset >>> FLAG_BITS, (int) (preset & FLAGS), claims(memory, node, JobState.UNCLAIMED));
    }

    /** Returns the state of a protected job, or {@link JobState#UNCLAIMED} for the 0 of a vacant slot. */
    static long stateOrUnclaimed(Memory memory, long node) {
        return node == 0 ? JobState.UNCLAIMED : memory.getLongVolatile(node + STATE);
    }

    /** Returns the state of a released job whose next claim has that serial again, unless that is out of the count's reach. */
    static long stateBefore(Memory memory, long node, int side, long serial) {
        long claims = Math.max(serial - 1, memory.getLongVolatile(node + CLAIMS));
        return JobState.of(JobState.AT_ONCE, side | JobState.WAITING, claims);
    }

    /** Returns which of COUNTED, PASSED and SETTLED are set. */
    static long marks(Memory memory, long node) {
        return memory.getLongVolatile(node + MARKS) & FLAGS;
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

    /** Returns how many claims a job has had, given a state that was read before. It is wrong only if the state has changed since. */
    static long claims(Memory memory, long node, long state) {
        long recent = memory.getLongVolatile(node + CLAIMS);
        return state == JobState.UNCLAIMED ? recent : JobState.claims(state, recent);
    }

    /** Returns how many of a job's claims came before it was last resubmitted, and so are not among its attempts. */
    static long forgottenClaims(Memory memory, long node) {
        return memory.getLongVolatile(node + MARKS) >>> FLAG_BITS;
    }

    /** Raises that number. Does no harm if repeated. */
    static void forgetClaims(Memory memory, long node, long claims) {
        long word;
        do {
            word = memory.getLongVolatile(node + MARKS);
        } while (word >>> FLAG_BITS < claims
                && !memory.compareAndSetLong(node + MARKS, word, claims << FLAG_BITS | (word & FLAGS)));
    }

    /** Keeps the recent count within reach of the state's, given the serial of a claim that has just been granted. */
    static void noteClaim(Memory memory, long node, long serial) {
        long recent = memory.getLongVolatile(node + CLAIMS);
        if (serial - recent > JobState.CLAIMS_PER_LAP / 2) {
            memory.compareAndSetLong(node + CLAIMS, recent, serial);
        }
    }
}
