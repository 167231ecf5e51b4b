package io.pgas.replication;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.Pgas;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalCounter;
import io.pgas.collections.GlobalList;
import io.pgas.collections.GlobalMap;
import io.pgas.collections.GlobalQueue;
import io.pgas.collections.WorkQueue;
import io.pgas.collections.internal.backup.Backup;
import io.pgas.collections.internal.backup.CheckedBackup;
import io.pgas.collections.internal.backup.Restore;
import io.pgas.collections.internal.backup.SnapshotLostException;
import io.pgas.collections.internal.names.Inventory;
import io.pgas.collections.internal.names.Placement;
import io.pgas.internal.route.Cluster;
import io.pgas.testing.Await;
import io.pgas.testing.Scratch;
import io.pgas.testing.StoredService;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class ReplicatedBackupTest {
    private static final int HOMED_QUEUES = 6;

    @Test
    void aBackupIsOfOneInstantOrFails(@TempDir Path directory) throws Exception {
        try (Holders holders = new Holders(3)) {
            Pgas client = holders.client();
            Cluster shards = ((Cluster) holders.clientBeside(0)).structures();
            assertEquals(
                    0,
                    Backup.write(shards, OutputStream.nullOutputStream(), _ -> {})
                            .structures());

            var map = GlobalMap.open(client, "map", Codec.LONG, Codec.LONG);
            var list = GlobalList.open(client, "list", Codec.LONG);
            var counter = GlobalCounter.open(client, "counter");
            var queue = GlobalQueue.open(client, "queue", Codec.LONG);
            var jobs = WorkQueue.open(client, "jobs", Codec.LONG);
            List<GlobalQueue<Long>> homed = IntStream.range(0, HOMED_QUEUES)
                    .mapToObj(index -> GlobalQueue.builder(client, "homed " + index, Codec.LONG)
                            .home(index % 3)
                            .open())
                    .toList();
            queue.addAll(upTo(1000));
            upTo(3).forEach(jobs::submit);
            var _ = jobs.take(Duration.ofHours(1));
            AtomicLong rounds = new AtomicLong();
            AtomicBoolean stops = new AtomicBoolean();
            FutureTask<Boolean> writer = new FutureTask<>(
                    () -> {
                        for (long key = 0; !stops.get(); key = rounds.incrementAndGet()) {
                            map.set(key, key);
                            list.add(key);
                            counter.getAndIncrement();
                        }
                    },
                    true);
            Thread.ofPlatform().daemon().start(writer);
            Await.until(() -> rounds.get() >= 60, () -> "the first writes");

            long before = rounds.get();
            AtomicBoolean isFirstBatch = new AtomicBoolean(true);
            LongConsumer interference = _ -> {
                if (isFirstBatch.getAndSet(false)) {
                    queue.destroy();
                }
                long seen = rounds.get();
                Await.until(() -> rounds.get() > seen + 1, () -> "writes during the backup");
            };
            Path file = directory.resolve("backup");
            try (OutputStream out = Files.newOutputStream(file)) {
                Backup.write(shards, out, interference);
            } finally {
                stops.set(true);
            }
            assertTrue(writer.get());

            Placement placement = Inventory.lookUp(shards, "jobs").descriptor().placement();
            map.destroy();
            list.destroy();
            counter.destroy();
            jobs.destroy();
            homed.forEach(GlobalQueue::destroy);
            restore(file, shards);
            assertHomes(client);
            try (Scratch scratch = Scratch.inSharedMemory();
                    StoredService smaller = new StoredService(scratch.path())) {
                restore(file, smaller.cluster());
                assertHomes(smaller.rank(0));
            }
            Set<Long> keys = Set.copyOf(
                    GlobalMap.open(client, "map", Codec.LONG, Codec.LONG).keySet());
            List<Long> elements = List.copyOf(GlobalList.open(client, "list", Codec.LONG));
            long count = GlobalCounter.open(client, "counter").get();
            assertEquals(Set.copyOf(upTo(keys.size())), keys);
            assertEquals(upTo(elements.size()), elements);
            assertTrue(
                    before <= count
                            && count <= elements.size()
                            && elements.size() <= keys.size()
                            && keys.size() <= count + 1,
                    () -> keys.size() + " keys, " + elements.size() + " elements and a count of " + count);
            assertEquals(upTo(1000), List.copyOf(GlobalQueue.open(client, "queue", Codec.LONG)));
            assertEquals(
                    placement, Inventory.lookUp(shards, "jobs").descriptor().placement());
            assertEquals(3, WorkQueue.open(client, "jobs", Codec.LONG).size());

            isFirstBatch.set(true);
            assertThrows(
                    SnapshotLostException.class,
                    () -> Backup.write(shards, OutputStream.nullOutputStream(), _ -> {
                        if (isFirstBatch.getAndSet(false)) {
                            holders.halt(1);
                        }
                    }));
        }
    }

    private static void restore(Path file, Cluster cluster) throws IOException {
        try (FileChannel channel = FileChannel.open(file)) {
            Restore.run(cluster, CheckedBackup.read(channel, "the backup", _ -> {}), _ -> {});
        }
    }

    private static void assertHomes(Pgas pgas) {
        for (int index = 0; index < HOMED_QUEUES; index++) {
            assertEquals(
                    index % 3 % pgas.size(),
                    GlobalQueue.open(pgas, "homed " + index, Codec.LONG).home());
        }
    }

    private static List<Long> upTo(long end) {
        return LongStream.range(0, end).boxed().toList();
    }
}
