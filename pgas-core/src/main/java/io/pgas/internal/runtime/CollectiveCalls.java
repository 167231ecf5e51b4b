package io.pgas.internal.runtime;

import io.pgas.GlobalPtr;
import io.pgas.Reduction;
import io.pgas.Span;
import io.pgas.Team;
import io.pgas.Window;
import io.pgas.internal.collective.Collectives;
import io.pgas.internal.window.Windows;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The calls of {@link io.pgas.Communicator}, which a rank and a team have in common. */
public abstract sealed class CollectiveCalls permits RunningRank, OpenTeam {
    /** Returns the collectives, or throws if they cannot be used. */
    abstract Collectives collectives();

    abstract RoutedMemory routedMemory();

    abstract Windows windows();

    public final Team split(int color, int key) {
        return new OpenTeam(collectives().split(color, key), routedMemory(), windows());
    }

    public final Window createWindow(long bytes) {
        return windows().create(collectives(), bytes);
    }

    public final void barrier() {
        routedMemory().flushAround(collectives().barrier());
    }

    public final long allReduce(Reduction reduction, long value) {
        return collectives().allReduce(reduction, long.class, value);
    }

    public final double allReduce(Reduction reduction, double value) {
        return Double.longBitsToDouble(
                collectives().allReduce(reduction, double.class, Double.doubleToRawLongBits(value)));
    }

    public final void broadcast(int root, Span data) {
        collectives().broadcast(root, data);
    }

    public final GlobalPtr broadcast(int root, GlobalPtr pointer) {
        return collectives().broadcast(root, pointer);
    }

    public final List<GlobalPtr> allGather(GlobalPtr pointer) {
        return collectives().allGather(pointer);
    }

    public final void allGather(Span own, Span all) {
        collectives().allGather(own, all);
    }

    public final void gather(int root, Span own, @Nullable Span all) {
        collectives().gather(root, own, all);
    }

    public final void allReduce(Reduction reduction, Span data) {
        collectives().allReduce(reduction, data);
    }

    public final void allReduceWithLocation(Reduction reduction, Span values, Span locations) {
        collectives().allReduceWithLocation(reduction, values, locations);
    }

    public final void reduce(int root, Reduction reduction, Span data) {
        collectives().reduce(root, reduction, data);
    }

    public final void scan(Reduction reduction, Span data) {
        collectives().scan(reduction, data);
    }

    public final void exclusiveScan(Reduction reduction, Span data) {
        collectives().exclusiveScan(reduction, data);
    }

    public final void allToAll(Span outgoing, Span incoming) {
        collectives().allToAll(outgoing, incoming);
    }

    public final byte[][] allToAll(byte[][] outgoing) {
        return collectives().allToAll(outgoing, Span::of, byte[]::new);
    }

    public final int[][] allToAll(int[][] outgoing) {
        return collectives().allToAll(outgoing, Span::of, int[]::new);
    }

    public final long[][] allToAll(long[][] outgoing) {
        return collectives().allToAll(outgoing, Span::of, long[]::new);
    }

    public final float[][] allToAll(float[][] outgoing) {
        return collectives().allToAll(outgoing, Span::of, float[]::new);
    }

    public final double[][] allToAll(double[][] outgoing) {
        return collectives().allToAll(outgoing, Span::of, double[]::new);
    }
}
