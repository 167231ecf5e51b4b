package io.pgas.internal.array;

import io.pgas.ArrayBlock;
import io.pgas.ArrayShape;
import io.pgas.GlobalMemory;
import io.pgas.GlobalPtr;
import io.pgas.RankUnavailableException;
import io.pgas.RankUnavailableException.Outcome;
import io.pgas.Reduction;
import io.pgas.Span;
import io.pgas.Strides;
import io.pgas.Transfers;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Puts the edges of this rank's block into its neighbours' halos. Two ranks are neighbours if one's block meets the other's halo, and
 * since all halos are equally wide, that holds both ways.
 *
 * <p>Each rank has a counter in each neighbour's part. In its {@code n}th exchange it first raises that to {@code 2n - 1}, which says
 * that it no longer reads its halo. Once the neighbour has said the same, it puts its edges and raises the counter to {@code 2n};
 * operations on one rank are applied in order, so the edges are there by then. It returns when all its own counters show {@code 2n}. A
 * neighbour can be no further ahead than {@code 2n + 1}, since it needs this rank's next announcement to put again.
 *
 * <p>A wait for a lost rank throws. The rank that it fails on raises its counters to a value that names the lost one, so the failure
 * spreads from neighbour to neighbour, and nobody waits for a rank that has given up.
 */
final class HaloExchange {
    /** Counters from here on hold this plus the rank at fault. */
    private static final long FAILED = 1L << 62;

    private record Edge(GlobalPtr halo, Span source, Strides strides) {}

    /**
     * A neighbour, and what goes to it.
     *
     * @param theirs the counter that this rank raises
     * @param ours the counter that the neighbour raises
     */
    private record Neighbour(GlobalPtr theirs, GlobalPtr ours, List<Edge> edges) {}

    private final GlobalMemory memory;
    private final List<Neighbour> neighbours = new ArrayList<>();
    private final ReentrantLock lock = new ReentrantLock();
    private long exchanges;
    private @Nullable RuntimeException failure;

    HaloExchange(GlobalMemory memory, Parts parts, int rank, Span local) {
        this.memory = memory;
        Distribution distribution = parts.distribution();
        for (int other = 0; distribution.shape().halo() > 0 && other < distribution.ranks(); other++) {
            List<Edge> edges = distribution.block(other).length() == 0 ? List.of() : edges(parts, rank, other, local);
            if (!edges.isEmpty()) {
                neighbours.add(new Neighbour(parts.signal(other, rank), parts.signal(rank, other), edges));
            }
        }
    }

    void run() {
        lock.lock();
        try {
            if (failure != null) {
                throw failure;
            }
            exchanges++;
            Ranges.complete(memory, this::exchange);
        } catch (RuntimeException thrown) {
            if (failure == null) {
                failure = thrown;
                spread(thrown);
            }
            throw thrown;
        } finally {
            lock.unlock();
        }
    }

    private void exchange(Transfers transfers) {
        long done = 2 * exchanges;
        for (Neighbour neighbour : neighbours) {
            transfers.signal(neighbour.theirs, Reduction.MAX, done - 1);
        }
        for (Neighbour neighbour : neighbours) {
            await(neighbour, done - 1);
            for (Edge edge : neighbour.edges) {
                transfers.put(edge.halo, edge.source, edge.strides);
            }
            transfers.signal(neighbour.theirs, Reduction.MAX, done);
        }
        for (Neighbour neighbour : neighbours) {
            await(neighbour, done);
        }
    }

    private void await(Neighbour neighbour, long count) {
        long found = memory.waitUntil(neighbour.ours, value -> value >= count, neighbour.theirs.rank());
        if (found >= FAILED) {
            throw new RankUnavailableException(
                    (int) (found - FAILED),
                    Outcome.UNKNOWN,
                    "is lost, has closed or has failed, so rank " + neighbour.theirs.rank()
                            + " could not exchange its halo");
        }
    }

    private void spread(RuntimeException cause) {
        // A neighbour that cannot be told has gone itself, or finds that this rank has.
        var _ = memory.nonBlocking().track(transfers -> {
            for (Neighbour neighbour : neighbours) {
                int blamed = cause instanceof RankUnavailableException lost ? lost.rank() : neighbour.ours.rank();
                transfers.signal(neighbour.theirs, Reduction.MAX, FAILED + blamed);
            }
        });
    }

    /** In a periodic array a block also appears one extent further on and back, in each dimension. */
    private static List<Edge> edges(Parts parts, int rank, int other, Span local) {
        Distribution distribution = parts.distribution();
        ArrayShape shape = distribution.shape();
        ArrayBlock own = distribution.block(rank);
        int turns = shape.isPeriodic() ? 1 : 0;
        List<Edge> edges = new ArrayList<>();
        for (int down = -turns; down <= turns; down++) {
            for (int across = -turns; across <= turns; across++) {
                long rows = down * shape.rows();
                long columns = across * shape.columns();
                ArrayBlock moved = new ArrayBlock(own.row() + rows, own.column() + columns, own.rows(), own.columns());
                ArrayBlock edge = Distribution.intersection(moved, distribution.part(other));
                if (edge.length() > 0 && !(other == rank && down == 0 && across == 0)) {
                    long start =
                            Distribution.offset(distribution.part(rank), edge.row() - rows, edge.column() - columns);
                    edges.add(new Edge(
                            new GlobalPtr(parts.locate(other, edge.row(), edge.column())),
                            local.slice(start, local.length() - start),
                            new Strides(edge.rows(), edge.columns(), parts.stride(rank), parts.stride(other))));
                }
            }
        }
        return edges;
    }
}
