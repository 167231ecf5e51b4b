package io.pgas.internal.runtime;

import io.pgas.internal.cluster.RankRecord;
import io.pgas.internal.config.Settings;
import io.pgas.internal.heap.HeapFile;
import io.pgas.internal.heap.SegmentAllocator;
import io.pgas.internal.host.ClusterDirectory;
import io.pgas.internal.pool.Pools;
import java.nio.file.Path;
import java.util.List;

/**
 * What a rank has and a client lacks: a place in the cluster's directory, and a heap.
 *
 * @param copied whether the heap is in another file than it was last used in
 */
record RankResources(ClusterDirectory directory, HeapFile file, SegmentAllocator segments, boolean copied)
        implements AutoCloseable {
    RankResources {
        segments.retryWith(attach -> Pools.of(file.heap()).afterMakingRoom(attach));
    }

    RankResources(ClusterDirectory directory, HeapFile file, SegmentAllocator segments) {
        this(directory, file, segments, false);
    }

    /** Returns the rank's record, without an address. */
    RankRecord record(Settings settings, int epoch) {
        return new RankRecord(
                "",
                settings.cluster() == null ? "" : settings.cluster(),
                settings.rank(),
                settings.size(),
                file.heap().incarnation(),
                file.heap().header().uuid(),
                settings.service(),
                epoch,
                settings.service() ? file.heap().lineage().nonces() : List.of());
    }

    Path transportDirectory() {
        return directory.transportDirectory(file.heap().rank(), file.heap().incarnation());
    }

    @Override
    public void close() {
        segments.close();
        file.close();
        directory.close();
    }
}
