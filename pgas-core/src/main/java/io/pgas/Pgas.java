package io.pgas;

import io.pgas.internal.runtime.RunningRank;
import io.pgas.internal.runtime.Startup;
import java.util.List;
import java.util.function.Consumer;

/**
 * This process's membership of a cluster, as a rank or as a client. Thread-safe; several may share a JVM.
 *
 * <h2 id="collectives">Collectives</h2>
 *
 * <p>Every rank must make the same collective calls in the same order, one at a time. None returns before every rank
 * has entered it. It waits for as long as the other ranks live, and does not heed interrupts. It throws
 * {@link RankUnavailableException} if a rank was lost or closed before taking part, or did not answer over Aeron by the
 * deadline, and so does every later one; it throws {@link PgasException} on every rank if they made different calls.
 * Only a job has collectives: in a service, whose ranks come and go, they throw {@link UnsupportedOperationException}.
 *
 * <p>Calls also differ if their roots, their reductions, or the types or lengths of their data do. A rank with a bad
 * argument still takes part and then throws its own exception, while the others throw {@link PgasException}. After
 * either mistake no result has been written, and the next collective works. A collective carries at most 1 GiB for a
 * rank. Only barriers and fences flush.
 */
public sealed interface Pgas extends AutoCloseable permits RunningRank {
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

    /** Returns this rank's number, from 0 to {@code size() - 1}, or -1 in a client. Works after closing too. */
    int rank();

    /** Returns the number of ranks, which is fixed and counts no client. Works after closing too. */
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

    /**
     * Flushes, then waits until every rank has done so. What any rank did before it is visible to all after it. A
     * {@linkplain Pgas##collectives collective}. A failure that the flush finds is thrown afterwards, on this rank
     * only.
     */
    void barrier();

    /**
     * Returns the pointer that {@code root} passed; the others' are ignored. A {@linkplain Pgas##collectives
     * collective}.
     */
    GlobalPtr broadcast(int root, GlobalPtr pointer);

    /**
     * Returns the pointers that all ranks passed, in order of rank, as an unmodifiable list. A
     * {@linkplain Pgas##collectives collective}.
     */
    List<GlobalPtr> allGather(GlobalPtr pointer);

    /**
     * Fills {@code data} on every other rank with what {@code root} has in its. A {@linkplain Pgas##collectives
     * collective}.
     */
    void broadcast(int root, Span data);

    /**
     * Returns the value that {@code root} passed; the others' are ignored. A {@linkplain Pgas##collectives collective}.
     */
    default long broadcast(int root, long value) {
        long[] data = {value};
        broadcast(root, Span.of(data));
        return data[0];
    }

    /**
     * Returns the value that {@code root} passed; the others' are ignored. A {@linkplain Pgas##collectives collective}.
     */
    default double broadcast(int root, double value) {
        double[] data = {value};
        broadcast(root, Span.of(data));
        return data[0];
    }

    /**
     * Fills {@code all} with every rank's {@code own}, end to end in order of rank. The two may overlap. A
     * {@linkplain Pgas##collectives collective}.
     *
     * @throws IllegalArgumentException unless {@code all} has the type of {@code own}, and {@link #size} times its
     *     length
     */
    void allGather(Span own, Span all);

    /** Returns the values that all ranks passed, in order of rank. A {@linkplain Pgas##collectives collective}. */
    default long[] allGather(long value) {
        long[] all = new long[size()];
        allGather(Span.of(new long[] {value}), Span.of(all));
        return all;
    }

    /** Returns the values that all ranks passed, in order of rank. A {@linkplain Pgas##collectives collective}. */
    default double[] allGather(double value) {
        double[] all = new double[size()];
        allGather(Span.of(new double[] {value}), Span.of(all));
        return all;
    }

    /**
     * Replaces each int, long or double in {@code data} by the reduction of all ranks' elements at its index. A
     * {@linkplain Pgas##collectives collective}. Every rank gets the same bits, and so does every run with as many
     * ranks, since the order of the arithmetic depends on nothing else.
     *
     * @throws IllegalArgumentException if the elements are bytes, or are doubles and the reduction is bitwise
     */
    void allReduce(Reduction reduction, Span data);

    /**
     * Returns the reduction of the values that all ranks passed, as {@link #allReduce(Reduction, Span)} does. A
     * {@linkplain Pgas##collectives collective}.
     */
    default long allReduce(Reduction reduction, long value) {
        long[] data = {value};
        allReduce(reduction, Span.of(data));
        return data[0];
    }

    /**
     * Returns the reduction of the values that all ranks passed, as {@link #allReduce(Reduction, Span)} does. A
     * {@linkplain Pgas##collectives collective}.
     */
    default double allReduce(Reduction reduction, double value) {
        double[] data = {value};
        allReduce(reduction, Span.of(data));
        return data[0];
    }

    /**
     * Sends {@code outgoing[r]} to each rank {@code r}, and returns new arrays of what each rank sent to this one. A
     * {@linkplain Pgas##collectives collective}. The arrays may have any lengths, which the receivers need not know.
     *
     * @throws IllegalArgumentException unless there is one array for each rank
     */
    byte[][] allToAll(byte[][] outgoing);

    /** Exchanges ints, as {@link #allToAll(byte[][])} does bytes. A {@linkplain Pgas##collectives collective}. */
    int[][] allToAll(int[][] outgoing);

    /** Exchanges longs, as {@link #allToAll(byte[][])} does bytes. A {@linkplain Pgas##collectives collective}. */
    long[][] allToAll(long[][] outgoing);

    /** Exchanges doubles, as {@link #allToAll(byte[][])} does bytes. A {@linkplain Pgas##collectives collective}. */
    double[][] allToAll(double[][] outgoing);

    /**
     * Attaches a zeroed segment on every rank, and tells all of them where those are. A {@linkplain Pgas##collectives
     * collective}. Sizes may differ, and be zero.
     *
     * @throws OutOfGlobalMemoryException on every rank, with nothing left attached, if any has no room
     */
    Window createWindow(long bytes);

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
