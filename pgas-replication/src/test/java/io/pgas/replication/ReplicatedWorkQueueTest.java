package io.pgas.replication;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.Pgas;
import io.pgas.collections.Codec;
import io.pgas.collections.WorkQueue;
import io.pgas.collections.WorkQueue.Claim;
import io.pgas.collections.internal.backup.Backup;
import io.pgas.collections.internal.backup.CheckedBackup;
import io.pgas.collections.internal.backup.Restore;
import io.pgas.internal.route.Cluster;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class ReplicatedWorkQueueTest {
    private static final Duration LONG = Duration.ofHours(1);
    private static final Duration DELAY = Duration.ofMillis(1500);

    @Test
    void delaysAndDeadLettersSurviveARestoreAndAFailover(@TempDir Path directory) throws Exception {
        try (Holders holders = new Holders(3)) {
            Pgas client = holders.client();
            WorkQueue<Long> jobs = open(client);
            List<Long> failing = LongStream.range(0, 6).boxed().toList();
            for (long job : failing) {
                jobs.submit(job);
                assertTrue(jobs.poll(LONG).release());
                assertTrue(jobs.poll(LONG).release());
            }
            jobs.submit(100L);
            assertTrue(jobs.poll(LONG).release(LONG));
            jobs.submit(101L, LONG);
            long start = System.nanoTime();
            jobs.submit(102L, DELAY);

            Cluster shards = ((Cluster) client).structures();
            Path file = directory.resolve("backup");
            try (OutputStream out = Files.newOutputStream(file)) {
                Backup.write(shards, out, _ -> {});
            }
            jobs.destroy();
            try (FileChannel channel = FileChannel.open(file)) {
                Restore.run(shards, CheckedBackup.read(channel, "the backup", _ -> {}), _ -> {});
            }
            jobs = open(client);
            holders.halt(1);

            Claim<Long> due = jobs.take(LONG);
            assertTrue(System.nanoTime() - start >= DELAY.toNanos());
            assertEquals(List.of(102L, 1), List.of(due.job(), due.attempt()));
            assertNull(jobs.poll(LONG));
            assertEquals(3, jobs.size());
            assertEquals(failing, jobs.deadLetters().stream().sorted().toList());

            for (long _ : failing) {
                var _ = jobs.deadLetters().poll(LONG);
            }
            assertTrue(due.release(Duration.ofMillis(20)));
            Claim<Long> last = jobs.take(Duration.ofMillis(20));
            Claim<Long> letter = jobs.deadLetters().take(LONG);
            assertFalse(last.acknowledge());
            assertEquals(7, jobs.deadLetters().size());
            assertTrue(letter.resubmit());
            Claim<Long> again = jobs.take(LONG);
            assertEquals(List.of(102L, 1), List.of(again.job(), again.attempt()));
        }
    }

    private static WorkQueue<Long> open(Pgas client) {
        return WorkQueue.builder(client, "jobs", Codec.LONG).maxAttempts(2).open();
    }
}
