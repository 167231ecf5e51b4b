package io.pgas.replication;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.Pgas;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalLock;
import io.pgas.collections.GlobalQueue;
import io.pgas.collections.internal.backup.Backup;
import io.pgas.collections.internal.backup.CheckedBackup;
import io.pgas.collections.internal.backup.Restore;
import io.pgas.collections.internal.lock.OpenLocks;
import io.pgas.internal.route.Attachments;
import io.pgas.internal.route.Cluster;
import io.pgas.testing.Await;
import io.pgas.testing.Running;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
@SuppressWarnings("LockNotBeforeTry") // The service ends with the test.
class ReplicatedLockTest {
    private static final Duration LEASE = Duration.ofMinutes(10);

    @Test
    void aTimedCallIsRefusedOnceItsMemberHasBegunToClose() throws Exception {
        try (Holders holders = new Holders(3)) {
            Pgas client = holders.client();
            GlobalQueue<Long> queue = GlobalQueue.open(client, "queue", Codec.LONG);
            queue.offer(7L);
            Running<Object> closing;
            // This stops the closing while the locks are given up, when the network still serves.
            synchronized (OpenLocks.of((Attachments.Owner) client)) {
                closing = Running.start(Executors.callable(client::close));
                Await.until(() -> isRefused(queue::peek), () -> "close has begun");
                assertThrows(IllegalStateException.class, () -> queue.poll(1, MILLISECONDS));
            }
            closing.result();

            assertEquals(
                    7L, GlobalQueue.open(holders.holder(0), "queue", Codec.LONG).poll());
        }
    }

    private static boolean isRefused(Runnable call) {
        try {
            call.run();
            return false;
        } catch (IllegalStateException closed) {
            return true;
        }
    }

    @Test
    void itIsHandedOnAndIsRestoredFreeWithAGreaterToken(@TempDir Path directory) throws Exception {
        try (Holders holders = new Holders(3)) {
            Pgas client = holders.client();
            Cluster shards = ((Cluster) client).structures();
            GlobalLock lock = GlobalLock.open(client, "lock", LEASE);
            GlobalLock rival = GlobalLock.open(holders.holder(0), "lock");
            lock.lock();
            long first = lock.fencingToken();
            assertFalse(rival.tryLock(20, MILLISECONDS));
            Running<Long> waiter = Running.start(() -> {
                rival.lock();
                long token = rival.fencingToken();
                rival.unlock();
                return token;
            });
            Path file = directory.resolve("backup");
            try (OutputStream out = Files.newOutputStream(file)) {
                Backup.write(shards, out, _ -> {});
            }
            lock.unlock();
            long second = waiter.result();

            lock.destroy();
            try (FileChannel channel = FileChannel.open(file)) {
                Restore.run(shards, CheckedBackup.read(channel, "the backup", _ -> {}), _ -> {});
            }
            GlobalLock restored = GlobalLock.open(client, "lock");
            assertEquals(LEASE, restored.lease());
            assertTrue(restored.tryLock());
            assertTrue(first < second && second < restored.fencingToken());
        }
    }
}
