package io.pgas.collections.internal.queue;

/**
 * The stored form of a queue's root. All zero is an empty queue. Consumers and producers write different cache lines.
 *
 * <pre>
 *   0  the sentinel: a node's link and order
 *  16  removals     settled:  count:63 | 0
 *                   claimed:  the victim's address:47 | the count's low bits:16 | 1
 *  24  checkpoint   a recent count, from which a claim's low bits give the whole
 *  64  putters      the processes that wait for room
 * 128  tail         the last node or the one before it, or a vacancy: see the {@code NodeChain}
 * 192  takers       the processes that wait for an element
 * 512  the elements that were given back: another sentinel, removals, checkpoint and tail, as far apart as those above
 * </pre>
 */
final class QueueRoot {
    static final int SENTINEL = 0;
    static final int REMOVALS = 16;
    static final int CHECKPOINT = 24;
    static final int PUTTERS = 64;
    static final int TAIL = 128;
    static final int TAKERS = 192;
    static final int RETURNED = 512;

    /** Set in the orders of the elements that were given back, so that a node of one chain never passes for one of the other. */
    static final long RETURNED_ORDERS = 1L << 62;

    private static final int LOW_BITS = 16;

    /** No claim is made with a count this far past the checkpoint. */
    static final int CHECKPOINT_SPAN = 1 << LOW_BITS;

    private QueueRoot() {}

    static long settled(long count) {
        return count << 1;
    }

    static long claim(long victim, long count) {
        return (victim << LOW_BITS | (count & (CHECKPOINT_SPAN - 1))) << 1 | 1;
    }

    static boolean isClaim(long removals) {
        return (removals & 1) != 0;
    }

    static long victim(long claim) {
        return claim >>> (LOW_BITS + 1);
    }

    static long count(long settled) {
        return settled >>> 1;
    }

    /** Returns how many removals came before the claimed one. */
    static long countBefore(long claim, long checkpoint) {
        return checkpoint + (((claim >>> 1) - checkpoint) & (CHECKPOINT_SPAN - 1));
    }
}
