package io.pgas.collections.format;

import io.pgas.Pgas;
import io.pgas.PgasConfig;
import io.pgas.collections.internal.work.LeaseClock;
import io.pgas.internal.host.Leftovers;
import io.pgas.internal.route.Cluster;
import io.pgas.internal.runtime.RunningRank;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

/** Both ranks of the fixture's service, in this JVM and without a network. Leases run on a clock that only the caller moves. */
final class StoredService implements AutoCloseable {
    static final int SIZE = 2;

    private static final String NAME = "stored";

    private final AtomicLong millis = new AtomicLong(1_000_000);
    private final List<Pgas> ranks;

    StoredService(Path base) {
        this(base, 64 << 20);
    }

    StoredService(Path base, long heapLimit) {
        this.ranks = IntStream.range(0, SIZE)
                .mapToObj(rank -> join(base, rank, heapLimit))
                .toList();
        for (Pgas member : ranks) {
            for (int rank = 0; rank < SIZE; rank++) {
                ((Cluster) member).route(rank).heap().attachment(LeaseClock.class, _ -> millis::get);
            }
        }
    }

    static Path directory(Path base) {
        return Leftovers.clusterDirectory(base, NAME);
    }

    Pgas rank(int rank) {
        return ranks.get(rank);
    }

    Cluster cluster() {
        return (Cluster) rank(0);
    }

    void letPass(Duration time) {
        millis.addAndGet(time.toMillis());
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
