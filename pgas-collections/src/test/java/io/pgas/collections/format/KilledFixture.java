package io.pgas.collections.format;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.pgas.Pgas;
import io.pgas.collections.internal.sweep.ClusterSweep;
import io.pgas.internal.host.Leftovers;
import io.pgas.internal.route.Cluster;
import io.pgas.internal.runtime.RunningRank;
import io.pgas.internal.runtime.StoredHeapCheck;
import io.pgas.testing.Await;
import io.pgas.testing.PageArchive;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;

/**
 * A {@link ChurnedService} that the release of format 1 wrote until all its ranks were killed, and the listing that the same release then
 * gave of a copy. {@link ReleasedFormatRuns} made both, with each thread stopped just after a CAS. So it has claimed removals, lagging
 * tails, marked nodes and half-counted acknowledgements. <b>A released fixture is never made anew.</b>
 */
public final class KilledFixture {
    static final String PAGES = "format-1-killed.pages.gz";
    static final String LISTING = "format-1-killed.txt";

    private KilledFixture() {}

    /** Puts the service under a heap directory, and returns the service's own. */
    public static Path unpack(Path base) throws IOException {
        try (InputStream archive = KilledFixture.class.getResourceAsStream(PAGES)) {
            PageArchive.restore(archive, directory(base));
        }
        return directory(base);
    }

    public static Path heapFile(Path base, int rank) {
        return directory(base).resolve("rank-" + rank + ".heap");
    }

    /** Starts every rank, and checks that they hold what the listing says. */
    public static void assertOpensWhole(Path base) throws IOException, InterruptedException {
        try (InputStream listing = KilledFixture.class.getResourceAsStream(LISTING)) {
            assertOpensAs(
                    new String(listing.readAllBytes(), StandardCharsets.UTF_8)
                            .lines()
                            .toList(),
                    base);
        }
    }

    /** The sweep comes first, so that whatever it would wrongly free is missed. */
    static void assertOpensAs(List<String> listing, Path base) throws IOException, InterruptedException {
        List<Pgas> ranks = ChurnedService.startAll(base);
        try {
            ClusterSweep.run((Cluster) ranks.getFirst(), Await.PATIENCE)
                    .forEach(tally -> assertEquals(List.of(), tally.obstacles()));
            assertEquals(listing, ChurnedService.listing(ranks.getLast()));
        } finally {
            ranks.forEach(rank -> ((RunningRank) rank).halt());
        }
        for (int rank = 0; rank < ChurnedService.SIZE; rank++) {
            assertEquals(List.of(), StoredHeapCheck.problems(heapFile(base, rank)));
        }
    }

    static Path directory(Path base) {
        return Leftovers.clusterDirectory(base, ChurnedService.NAME);
    }
}
