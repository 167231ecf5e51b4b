package io.pgas.testing;

import io.pgas.Pgas;
import io.pgas.PgasConfig;
import io.pgas.internal.host.Leftovers;
import io.pgas.internal.route.Cluster;
import io.pgas.internal.runtime.RunningRank;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;

/** Both ranks of a fixture's service with one copy, in this JVM and without a network. */
public final class StoredService implements AutoCloseable {
    public static final int SIZE = 2;

    private static final String NAME = "stored";

    private final List<Pgas> ranks;

    public StoredService(Path base) {
        this(base, 64 << 20);
    }

    public StoredService(Path base, long heapLimit) {
        this.ranks = IntStream.range(0, SIZE)
                .mapToObj(rank -> join(base, rank, heapLimit))
                .toList();
    }

    public static Path directory(Path base) {
        return Leftovers.clusterDirectory(base, NAME);
    }

    public Pgas rank(int rank) {
        return ranks.get(rank);
    }

    public Cluster cluster() {
        return (Cluster) rank(0);
    }

    /** Ends the ranks as a kill would, so that what they hold stays in the heaps. */
    @Override
    public void close() {
        ranks.forEach(rank -> ((RunningRank) rank).halt());
    }

    private static Pgas join(Path base, int rank, long heapLimit) {
        return Pgas.join(PgasConfig.builder()
                .mode(PgasConfig.Mode.SERVICE)
                .transport(PgasConfig.Transport.SHM)
                .cluster(NAME)
                .directory(base)
                .size(SIZE)
                .rank(rank)
                .heapLimit(heapLimit)
                .jmx(false)
                .build());
    }
}
