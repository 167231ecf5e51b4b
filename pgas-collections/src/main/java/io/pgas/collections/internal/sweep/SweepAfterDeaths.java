package io.pgas.collections.internal.sweep;

import io.pgas.internal.heap.Heap;
import io.pgas.internal.pool.Tally;
import io.pgas.internal.route.Cluster;
import io.pgas.internal.route.Recovery;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;

/** The sweep that runs by itself after a death. It covers one heap, and does only what that death can have made necessary. */
public final class SweepAfterDeaths implements Recovery {
    private static final Duration PATIENCE = Duration.ofSeconds(5);

    /** For {@link java.util.ServiceLoader}. */
    public SweepAfterDeaths() {}

    @Override
    public List<String> repairHeap(Heap heap) {
        return report(heap, HeapSweep.runIfNeeded(heap, PATIENCE));
    }

    @Override
    public List<String> repairAcrossRanks(Cluster cluster, Heap heap) {
        Tally tally = new Tally();
        ClusterSweep.sweepPartsIn(cluster, heap, tally);
        return report(heap, tally);
    }

    private static List<String> report(Heap heap, Tally tally) {
        System.getLogger("io.pgas").log(Level.DEBUG, () -> "swept the heap of rank " + heap.rank() + ": " + tally);
        return tally.obstacles();
    }
}
