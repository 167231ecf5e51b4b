package io.pgas.collections.map;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.LocalCluster;
import io.pgas.RouteKind;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalMap;
import io.pgas.collections.internal.backup.Backup;
import io.pgas.collections.internal.backup.CheckedBackup;
import io.pgas.collections.internal.backup.Restore;
import io.pgas.internal.route.Cluster;
import io.pgas.testing.Await;
import io.pgas.testing.ManualClocks;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CacheBackupTest {
    private static final Duration HOUR = Duration.ofHours(1);
    private static final long MINUTE = 60_000;

    private final ManualClocks clocks = new ManualClocks();

    @TempDir
    Path directory;

    @Test
    void aRestoreKeepsThePolicyAndEachDeadlineAndCountsTheTimeInBetween() throws IOException {
        Path file = directory.resolve("backup");
        try (LocalCluster source = start(2);
                OutputStream out = Files.newOutputStream(file)) {
            GlobalMap<Long, Long> map = GlobalMap.builder(source.rank(0), "cache", Codec.LONG, Codec.LONG)
                    .expireAfterAccess(HOUR)
                    .expireAfterWrite(HOUR.multipliedBy(2))
                    .maximumBytes(60 * 64)
                    .open();
            map.set(0L, 0L, Duration.ofMinutes(1));
            map.set(1L, 1L, Duration.ofMillis(30 * MINUTE + 200));
            map.set(2L, 2L, Duration.ofMinutes(40));
            map.set(3L, 3L);
            map.set(4L, 4L);
            clocks.advance(30 * MINUTE);
            assertEquals(
                    5, Backup.write((Cluster) source.rank(0), out, _ -> {}).items(), "four entries and the policy");
        }
        long dumped = System.currentTimeMillis();
        Await.until(() -> System.currentTimeMillis() > dumped + 200, () -> "the second entry's time is up");

        try (LocalCluster target = start(3);
                FileChannel channel = FileChannel.open(file)) {
            Restore.run((Cluster) target.rank(0), CheckedBackup.read(channel, "the backup", _ -> {}), _ -> {});
            GlobalMap<Long, Long> map = GlobalMap.open(target.rank(0), "cache", Codec.LONG, Codec.LONG);
            assertEquals(Set.of(2L, 3L, 4L), map.keySet());
            clocks.advance(10 * MINUTE);
            assertEquals(Set.of(4L), map.getAll(Set.of(2L, 4L)).keySet());
            clocks.advance(50 * MINUTE);
            assertEquals(Set.of(4L), map.getAll(Set.of(3L, 4L)).keySet());
            clocks.advance(30 * MINUTE);
            assertTrue(map.isEmpty());

            LongStream.range(0, 500).forEach(key -> map.set(key, key));
            assertEquals(60, map.size());
        }
    }

    private LocalCluster start(int ranks) {
        LocalCluster cluster = LocalCluster.start(ranks, RouteKind.MAPPED);
        clocks.attachTo(cluster);
        return cluster;
    }
}
