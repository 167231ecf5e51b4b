package io.pgas;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Ranks that make collective calls together: all of a job, as a {@link Pgas}, or some, as a {@link Team}. Code that takes
 * this type works on either.
 *
 * <h2 id="collectives">Collectives</h2>
 *
 * <p>Every method but {@link #rank}, {@link #size} and {@link #clusterRank} is a collective. Every rank must make the
 * same collective calls in the same order, one at a time. None returns before every rank
 * has entered it. It waits for as long as the other ranks live, and does not heed interrupts. It throws
 * {@link RankUnavailableException} if a rank was lost or closed before taking part, or did not answer over Aeron by the
 * deadline, and so does every later one; ranks that had already heard from that one may return normally. It throws
 * {@link PgasException} on every rank if they made different calls.
 * Only a job has collectives: in a service, whose ranks come and go, they throw {@link UnsupportedOperationException}.
 *
 * <p>Calls also differ if their roots, their reductions, or the types or lengths of their data do. A rank with a bad
 * argument still takes part and then throws its own exception, while the others throw {@link PgasException}. After
 * either mistake no result has been written, and the next collective works. The same holds if a rank has no room
 * for the buffer that long data passes through, and all throw {@link OutOfGlobalMemoryException}. So only the loss of a
 * rank can leave a span partly written.
 *
 * <p>A collective carries at most 1 GiB for a rank. Those on {@link Span}s allocate nothing among ranks that map each
 * other, once one as long has run, unless a wait lasts long enough to sleep. Only barriers and fences flush.
 */
public sealed interface Communicator permits Pgas, Team {
    /** Returns this rank's number among these ranks. Works after closing too. */
    int rank();

    /** Returns the number of these ranks. Works after closing too. */
    int size();

    /**
     * Returns the number in the whole cluster of one of these ranks. Works after closing too.
     *
     * @throws IllegalArgumentException unless {@code rank} is from 0 to {@code size() - 1}
     */
    int clusterRank(int rank);

    /**
     * Returns the team of the ranks that passed the same {@code color}. They are numbered in order of {@code key}, and of
     * their ranks here where keys are equal. Colors and keys may be any ints. A team takes a few kilobytes of each member's
     * heap, and up to half a mebibyte once it has carried long data. If a lost rank makes this throw on some members of a
     * new team and return on others, that team's collectives throw too.
     *
     * @throws OutOfGlobalMemoryException on every rank, with nothing left attached, if any has no room
     */
    Team split(int color, int key);

    /**
     * Flushes, then waits until every rank has done so. What any rank did before it is visible to all after it. A failure that the flush finds is thrown afterwards, on this rank
     * only.
     */
    void barrier();

    /** Returns the pointer that {@code root} passed; the others' are ignored. */
    GlobalPtr broadcast(int root, GlobalPtr pointer);

    /** Returns the pointers that all ranks passed, in order of rank, as an unmodifiable list. */
    List<GlobalPtr> allGather(GlobalPtr pointer);

    /** Fills {@code data} on every other rank with what {@code root} has in its. */
    void broadcast(int root, Span data);

    /** Returns the value that {@code root} passed; the others' are ignored. */
    default long broadcast(int root, long value) {
        long[] data = {value};
        broadcast(root, Span.of(data));
        return data[0];
    }

    /** Returns the value that {@code root} passed; the others' are ignored. */
    default double broadcast(int root, double value) {
        double[] data = {value};
        broadcast(root, Span.of(data));
        return data[0];
    }

    /**
     * Fills {@code all} with every rank's {@code own}, end to end in order of rank. The two may overlap.
     *
     * @throws IllegalArgumentException unless {@code all} has the type of {@code own}, and {@link #size} times its
     *     length
     */
    void allGather(Span own, Span all);

    /** Returns the values that all ranks passed, in order of rank. */
    default long[] allGather(long value) {
        long[] all = new long[size()];
        allGather(Span.of(new long[] {value}), Span.of(all));
        return all;
    }

    /** Returns the values that all ranks passed, in order of rank. */
    default double[] allGather(double value) {
        double[] all = new double[size()];
        allGather(Span.of(new double[] {value}), Span.of(all));
        return all;
    }

    /**
     * Does what {@link #allGather(Span, Span)} does, for {@code root} alone.
     *
     * @param all ignored on the other ranks, where it may be null
     */
    void gather(int root, Span own, @Nullable Span all);

    /**
     * Replaces each int, long, float or double in {@code data} by the reduction of all ranks' elements at its index. Every rank gets the same bits, and so does every run with as many
     * ranks, since the order of the arithmetic depends on nothing else.
     *
     * @throws IllegalArgumentException if the elements are bytes, or are floats or doubles and the reduction is bitwise
     */
    void allReduce(Reduction reduction, Span data);

    /** Returns the reduction of the values that all ranks passed, as {@link #allReduce(Reduction, Span)} does. */
    long allReduce(Reduction reduction, long value);

    /** Returns the reduction of the values that all ranks passed, as {@link #allReduce(Reduction, Span)} does. */
    double allReduce(Reduction reduction, double value);

    /**
     * Does what {@link #allReduce(Reduction, Span)} does with {@code MIN} or {@code MAX}, and replaces each location by the
     * least of those that the ranks passed with the resulting value. A location is any long, such as a rank or a global
     * index. As in {@link Math#min(double, double)}, a NaN wins, and -0.0 is less than 0.0.
     *
     * @throws IllegalArgumentException for another reduction, or unless {@code locations} has a long for each value and
     *     does not overlap them
     */
    void allReduceWithLocation(Reduction reduction, Span values, Span locations);

    /** Does what {@link #allReduceWithLocation(Reduction, Span, Span)} does with one value. */
    default Extremum allReduceWithLocation(Reduction reduction, double value, long location) {
        double[] values = {value};
        long[] locations = {location};
        allReduceWithLocation(reduction, Span.of(values), Span.of(locations));
        return new Extremum(values[0], locations[0]);
    }

    /**
     * Gives {@code root} what {@link #allReduce(Reduction, Span)} would, to the bit. The other ranks' data stays as it is.
     */
    void reduce(int root, Reduction reduction, Span data);

    /**
     * Replaces each element by the reduction of those at its index on the ranks from 0 to this one. They are combined from
     * left to right, as a loop over the ranks would, so the last rank's result may differ in its last bits from an
     * all-reduce's. It takes the data that {@link #allReduce(Reduction, Span)} does.
     */
    void scan(Reduction reduction, Span data);

    /** Returns the reduction of the values that the ranks from 0 to this one passed. */
    default long scan(Reduction reduction, long value) {
        long[] data = {value};
        scan(reduction, Span.of(data));
        return data[0];
    }

    /** Returns the reduction of the values that the ranks from 0 to this one passed. */
    default double scan(Reduction reduction, double value) {
        double[] data = {value};
        scan(reduction, Span.of(data));
        return data[0];
    }

    /**
     * Does what {@link #scan(Reduction, Span)} does without this rank's own elements. Rank 0 gets the reduction's identity:
     * 1 for {@code PRODUCT}, -1 for {@code AND}, the type's greatest value or infinity for {@code MIN}, its least for
     * {@code MAX}, and otherwise 0.
     */
    void exclusiveScan(Reduction reduction, Span data);

    /** Returns the reduction of the values that the ranks before this one passed; on rank 0, its identity. */
    default long exclusiveScan(Reduction reduction, long value) {
        long[] data = {value};
        exclusiveScan(reduction, Span.of(data));
        return data[0];
    }

    /** Returns the reduction of the values that the ranks before this one passed; on rank 0, its identity. */
    default double exclusiveScan(Reduction reduction, double value) {
        double[] data = {value};
        exclusiveScan(reduction, Span.of(data));
        return data[0];
    }

    /**
     * Cuts {@code outgoing} into one equal block for each rank, and fills {@code incoming} with the blocks that the ranks
     * have for this one, in order of rank.
     *
     * @throws IllegalArgumentException unless the spans have one type and length, which {@link #size} divides, and do not
     *     overlap
     */
    void allToAll(Span outgoing, Span incoming);

    /**
     * Sends {@code outgoing[r]} to each rank {@code r}, and returns new arrays of what each rank sent to this one. The arrays may have any lengths, which the receivers need not know.
     *
     * @throws IllegalArgumentException unless there is one array for each rank
     */
    byte[][] allToAll(byte[][] outgoing);

    /** Exchanges ints, as {@link #allToAll(byte[][])} does bytes. */
    int[][] allToAll(int[][] outgoing);

    /** Exchanges longs, as {@link #allToAll(byte[][])} does bytes. */
    long[][] allToAll(long[][] outgoing);

    /** Exchanges floats, as {@link #allToAll(byte[][])} does bytes. */
    float[][] allToAll(float[][] outgoing);

    /** Exchanges doubles, as {@link #allToAll(byte[][])} does bytes. */
    double[][] allToAll(double[][] outgoing);

    /**
     * Attaches a zeroed segment on every rank, and tells all of them where those are. Sizes may differ, and be zero.
     *
     * @throws OutOfGlobalMemoryException on every rank, with nothing left attached, if any has no room
     */
    Window createWindow(long bytes);
}
