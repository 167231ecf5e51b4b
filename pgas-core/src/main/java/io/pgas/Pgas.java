package io.pgas;

import io.pgas.internal.runtime.RunningRank;
import io.pgas.internal.runtime.Startup;
import java.util.List;

/**
 * This process's membership of a cluster. Thread-safe; several may share a JVM.
 *
 * <p>Every rank must make the same collective calls in the same order, one at a time. A collective waits for as long as the
 * other ranks live, and does not heed interrupts. It throws {@link RankUnavailableException} if a rank was lost or closed
 * before taking part, or did not answer over Aeron by the deadline, and so does every later one; it throws {@link PgasException}
 * on every rank if they made different calls.
 */
public sealed interface Pgas extends AutoCloseable permits RunningRank {
    /** Joins with the settings in the environment; with none, as a cluster of one. See {@link #join(PgasConfig)}. */
    static Pgas join() {
        return join(PgasConfig.fromEnvironment());
    }

    /**
     * Sets up this rank's heap and makes it reachable. Does not wait for peers: the first call that needs one does.
     *
     * @throws PgasException if the system, the directory, the address or the rank's number cannot be used
     */
    static Pgas join(PgasConfig config) {
        return Startup.join(config.settings());
    }

    /** Returns this rank's number, from 0 to {@code size() - 1}. */
    int rank();

    /** Returns the number of ranks in the cluster. */
    int size();

    /** Returns the access to every rank's segments. */
    GlobalMemory memory();

    /**
     * Attaches a zeroed segment, without involving any other rank. Its pointer is valid everywhere as soon as this returns.
     *
     * @param bytes from 0 to just under 32 GiB
     * @throws OutOfGlobalMemoryException if there is no room; everything else goes on working
     */
    Segment attach(long bytes);

    /**
     * Tells how this rank reaches another, waiting for it to appear if this is the first contact.
     *
     * @throws RankUnavailableException if that rank is lost, or has not appeared by the deadline
     */
    RouteKind routeKind(int rank);

    /**
     * Flushes, then waits until every rank has done so. What any rank did before it is visible to all after it. A collective. A
     * failure that the flush finds is thrown afterwards, on this rank only.
     */
    void barrier();

    /** Returns the pointer that {@code root} passed; the others' are ignored. A collective. */
    GlobalPtr broadcast(int root, GlobalPtr pointer);

    /** Returns the pointers that all ranks passed, in order of rank, as an unmodifiable list. A collective. */
    List<GlobalPtr> allGather(GlobalPtr pointer);

    /**
     * Leaves the cluster. Completes the operations in flight, then keeps serving this rank's memory until every rank has closed or
     * is lost; the last to go removes the files. Other calls then throw {@link IllegalStateException}; closing again does nothing.
     *
     * @throws PgasException after leaving, if a non-blocking operation has failed and no flush has thrown that
     */
    @Override
    void close();
}
