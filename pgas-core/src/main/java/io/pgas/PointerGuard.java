package io.pgas;

import io.pgas.internal.reclaim.OpenGuard;

/**
 * A hazard pointer, for lock-free structures whose nodes are segments. While a guard protects a segment,
 * {@link Pgas#retire} does not detach it, so it can be read and its pointer cannot come to name another: a
 * compare-and-set that expects the pointer is safe from ABA.
 *
 * {@snippet :
 * try (PointerGuard guard = pgas.guard()) {
 *     GlobalPtr node = guard.protect(top);
 *     if (!node.isNull() && memory.compareAndSetLong(top, node.bits(), memory.getLong(node))) {
 *         pgas.retire(node);
 *     }
 * }
 * }
 *
 * <p>A guard protects one segment at a time, so open one for each node that an operation needs at once. It belongs to
 * no thread, and suits virtual ones, but only one may use it at a time. Nobody ever waits for a guard. Its protection
 * has no timeout: it ends when the guard or its {@link Pgas} is closed, or the death of its process is proved. If the
 * segment's rank starts again, the segment is gone and accesses to it throw, but its pointer still names no other,
 * unless that rank has lost its heap.
 */
public sealed interface PointerGuard extends AutoCloseable permits OpenGuard {
    /**
     * Reads a pointer from a word and protects the segment that it points into, in place of what this guard protected
     * before. The word may lie in that earlier segment. Lock-free. Over Aeron it takes one round trip if the word and
     * the segment are on one rank, and otherwise three, and starts again if the word changes meanwhile.
     *
     * <p>The word held the result, marks included, at a moment when the protection was in place. That keeps the segment
     * only if it had not been retired by then. So where the word lies in a node that may itself have been removed,
     * check afterwards that the node is still linked. Null, marked or not, is returned as it is and protects nothing.
     *
     * <p>A call that throws leaves the earlier protection as it was.
     *
     * @throws InvalidPointerException if {@link GlobalMemory#getLong} would refuse {@code word}, or what it holds names
     *     no rank
     * @throws RankUnavailableException if the word's rank or the segment's is lost
     * @throws OutOfGlobalMemoryException if the segment's heap is full and has 32 or more guards already
     * @throws IllegalStateException if this guard or its {@code Pgas} has been closed
     */
    GlobalPtr protect(GlobalPtr word);

    /**
     * Ends the protection, without throwing. Over Aeron it waits only while too much is in flight to that rank. Closing
     * again does nothing.
     */
    @Override
    void close();
}
