package io.pgas;

import io.pgas.internal.runtime.RunningRank;
import io.pgas.internal.runtime.Startup;
import java.util.function.Consumer;

/**
 * This process's membership of a cluster, as a rank or as a client. Thread-safe; several may share a JVM.
 *
 * <p>As a {@link Communicator} it has the collectives of the whole cluster.
 */
public sealed interface Pgas extends Communicator, AutoCloseable permits RunningRank {
    /**
     * Joins with the settings in the {@linkplain PgasConfig.Builder#environment environment}; with none, as a cluster
     * of one. Waits as {@link #join(PgasConfig)} does.
     *
     * @throws PgasException if a setting is bad or unknown, or joining fails
     */
    static Pgas join() {
        return join(PgasConfig.builder().environment().build());
    }

    /**
     * Sets up this rank's heap and makes it reachable. Does not wait for peers: the first call that needs one does. A
     * rank of a service reopens the heap that it had, with its named structures whole and its segments detached. Only a
     * client that was not told the cluster's size waits here, until the timeout, to learn it.
     *
     * @throws PgasException if the system, the directory, the address or the rank's number cannot be used
     */
    static Pgas join(PgasConfig config) {
        return Startup.join(config.settings());
    }

    /**
     * Returns this rank's number, from 0 to {@code size() - 1}; more in a holder that has joined a replicated service
     * later; or -1 in a client. Works after closing too.
     */
    @Override
    int rank();

    /** Returns the number of ranks, which is fixed and counts no client. Works after closing too. */
    @Override
    int size();

    /** Returns the access to every rank's segments, which is always the same object. Involves no other rank. */
    GlobalMemory memory();

    /**
     * Attaches a zeroed segment, without involving any other rank. Its pointer is valid everywhere as soon as this
     * returns.
     *
     * @param bytes from 0 to just under 32 GiB
     * @throws IllegalArgumentException if {@code bytes} is negative
     * @throws OutOfGlobalMemoryException if there is no room, or no segment is that long; all else goes on working
     * @throws UnsupportedOperationException in a client, which has no heap
     */
    Segment attach(long bytes);

    /** Returns a guard that protects nothing yet. Involves no other rank. */
    PointerGuard guard();

    /**
     * Hands over a segment of any rank, to be detached once no {@link PointerGuard} protects it. Call it once, after
     * the last link to the segment has been removed. Any rank or client may. It waits for no guard, needs no memory,
     * and takes one round trip over Aeron. The owner detaches the segment during later attaches, or within a second or
     * so; until then it can still be accessed.
     *
     * @param segment the pointer to its first byte; marks are ignored
     * @throws InvalidPointerException with nothing changed, if the segment has been retired or detached already, which
     *     a restart of its rank also does, or if the pointer is null, made up or not the segment's start
     * @throws RankUnavailableException if the segment's rank is lost
     */
    void retire(GlobalPtr segment);

    /**
     * Tells how this rank reaches another, waiting for it to appear if this is the first contact.
     *
     * @throws RankUnavailableException if that rank is lost, or has not appeared by the deadline
     */
    RouteKind routeKind(int rank);

    /** Returns a live view of the counters of this rank or client. Involves no other rank. */
    PgasMetrics metrics();

    /**
     * Tells a listener the latest news of each rank, this one included, and then every change. A service watches all
     * its ranks; a job reports a rank as up at first contact, and as down if it is lost. Listeners are called one at a
     * time and in order, on a thread of their own, and may block and use this {@code Pgas}. What they throw is logged.
     * This call waits for none of them. If this process's own network fails, every rank is reported as down, and every call
     * throws from then on.
     */
    void addMembershipListener(Consumer<? super MembershipEvent> listener);

    /** Stops telling a listener. A call to it that has begun may still be running. */
    void removeMembershipListener(Consumer<? super MembershipEvent> listener);

    /**
     * Leaves the cluster, after completing the operations in flight. Calls that use the cluster then throw
     * {@link IllegalStateException}; closing again does nothing. A service's heaps stay.
     *
     * <p>A rank of a job keeps serving its memory until every rank has closed or is lost, and the last to go removes the
     * files. This call waits for that for a second, and then returns, so that an exception which is passing through it
     * comes out. The JVM stays until the rank has left, through {@link System#exit} too, and so does this thread's next
     * {@link #join}. If meanwhile this thread or {@code main} ends with an exception, or the JVM exits with a status
     * other than 0, the job fails: every call on every rank throws {@link RankUnavailableException}, naming this one.
     *
     * <p>It is not a barrier: a collective that this rank has not entered throws on the others.
     *
     * @throws PgasException after leaving, if a non-blocking operation has failed and no flush has thrown that
     */
    @Override
    void close();
}
