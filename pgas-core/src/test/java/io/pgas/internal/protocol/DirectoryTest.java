package io.pgas.internal.protocol;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.internal.cluster.Membership;
import io.pgas.internal.cluster.Neighbours;
import io.pgas.internal.cluster.RankRecord;
import io.pgas.internal.cluster.ServiceMembership;
import io.pgas.internal.heap.Lineage;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DirectoryTest {
    private static final long SEED = 7;

    /** The rank has since started more often than its record tells of, or has had the loss of its heap accepted. */
    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void anOldRecordCountsAgainstARankOnlyIfItComesFromThatRank(int laterEpoch) {
        RankRecord client = new RankRecord("127.0.0.1:3", "test", -1, 2, 1, new UUID(0, 0), true);
        Membership membership = new ServiceMembership(client, new Neighbours(), null, _ -> false, Runnable::run);
        Timer timer = new Timer(0, Duration.ofMinutes(1).toNanos());
        LinkCache links = new LinkCache(new MemoryNetwork(() -> false).listen(client.address(), () -> {}), timer);
        Directory directory = new Directory(client, List.of("127.0.0.1:1"), membership, links, timer, () -> SEED);
        RankRecord latest = start(2 * Lineage.REMEMBERED, laterEpoch);
        assertNull(directory.learn(latest));

        directory.onFound(SEED, start(1, 0));

        assertNull(directory.conflict(1));
        assertFalse(directory.isRefusedByAll());
        assertEquals(latest, membership.view().record(1));
        assertTrue(String.valueOf(directory.learn(start(1, 0))).contains("PGAS_ACCEPT_LOSS"));
    }

    private static RankRecord start(int incarnation, int epoch) {
        List<Integer> nonces = IntStream.iterate(incarnation, start -> start > 0, start -> start - 1)
                .limit(Lineage.REMEMBERED)
                .boxed()
                .toList();
        return new RankRecord("127.0.0.1:2", "test", 1, 2, incarnation, new UUID(1 + epoch, 1), true, epoch, nonces);
    }
}
