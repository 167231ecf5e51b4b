package io.pgas.replication;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.Pgas;
import io.pgas.collections.ClusterUsage;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalMap;
import io.pgas.collections.internal.backup.Backup;
import io.pgas.internal.route.Cluster;
import io.pgas.testing.Await;
import java.io.OutputStream;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** Expiry and eviction on three holders, for a client that sends all its calls and one that reads a holder's copies. */
@Tag("slow")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ReplicatedCacheTest {
    private static final Duration HOUR = Duration.ofHours(1);

    private Holders holders;
    private Pgas remote;
    private Pgas neighbour;

    @BeforeAll
    void start() {
        holders = new Holders(3);
        remote = holders.client();
        neighbour = holders.clientBeside(0);
    }

    @AfterAll
    void stop() {
        holders.close();
    }

    @Test
    void primariesFreeExpiredEntriesWithNobodyReading() throws Exception {
        var map = GlobalMap.builder(remote, "expiring", Codec.LONG, Codec.LONG)
                .expireAfterWrite(Duration.ofMillis(300))
                .open();
        LongStream.range(0, 500).forEach(key -> map.set(key, key));
        map.set(-1L, 1L, HOUR);
        Await.until(
                () -> ClusterUsage.of(remote)
                        .structure("expiring")
                        .filter(usage -> usage.entries() == 1 && usage.expirations() == 500)
                        .isPresent(),
                () -> "the entries are freed");
        assertEquals(Map.of(-1L, 1L), open(neighbour, "expiring"));
        // The entry and the policy.
        assertEquals(
                2,
                Backup.write(((Cluster) remote).structures(), OutputStream.nullOutputStream(), _ -> {})
                        .items());
        map.destroy();
    }

    @Test
    void readsOfACacheGoToTheCopyOnceTheyHaveBeenCounted() {
        var map = GlobalMap.builder(neighbour, "read", Codec.LONG, Codec.LONG)
                .expireAfterAccess(HOUR)
                .maximumBytes(1 << 20)
                .open();
        LongStream.range(0, 100).forEach(key -> map.set(key, key));
        Await.until(
                () -> {
                    long before = neighbour.metrics().getRequestsSent();
                    LongStream.range(0, 100).forEach(key -> assertEquals(key, map.get(key)));
                    return neighbour.metrics().getRequestsSent() == before;
                },
                () -> "reads that send nothing");
        map.destroy();
    }

    @Test
    void aCopyNeverGivesAnEntryThatThePrimaryHasEvicted() {
        // Each partition holds one entry.
        var map = GlobalMap.builder(remote, "bounded", Codec.LONG, Codec.LONG)
                .maximumBytes(32 * 64)
                .open();
        var near = open(neighbour, "bounded");
        Set<Long> present = Set.of();
        for (long key = 0; key < 120; key++) {
            map.set(key, key);
            for (long earlier : present) {
                // The copy is read first, before a later message can bring it up to date.
                Long fromCopy = near.get(earlier);
                if (!map.containsKey(earlier)) {
                    assertNull(fromCopy, "after the put of " + key);
                }
            }
            for (int use = 0; use < 5; use++) {
                assertEquals(key, near.get(key));
            }
            present = Set.copyOf(map.keySet());
            assertTrue(present.size() <= 32);
        }
        map.destroy();
    }

    private static GlobalMap<Long, Long> open(Pgas pgas, String name) {
        return GlobalMap.open(pgas, name, Codec.LONG, Codec.LONG);
    }
}
