package io.pgas.stress.work;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.Pgas;
import io.pgas.PgasConfig;
import io.pgas.RankUnavailableException;
import io.pgas.RankUnavailableException.Outcome;
import io.pgas.cli.internal.PgasCommand;
import io.pgas.collections.Codec;
import io.pgas.collections.WorkQueue;
import io.pgas.collections.WorkQueue.Claim;
import io.pgas.testing.Await;
import io.pgas.testing.Child;
import io.pgas.testing.Layout;
import io.pgas.testing.Program;
import io.pgas.testing.Ranks;
import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A service of two holders, each a process. Clients map rank 0, and reach rank 1 over Aeron. */
@Tag("processes")
@Tag("slow")
class WorkProcessesTest {
    private static final Duration LONG = Duration.ofHours(1);
    private static final Duration TIMEOUT = Duration.ofSeconds(2);
    private static final int JOBS = 100;

    @AutoClose
    private final Ranks ranks = new Ranks(2, Layout.AUTO);

    private Program farHolder;
    private PgasConfig.Builder client;

    @BeforeEach
    void startHolders() throws IOException {
        String seed;
        try (DatagramSocket unused = new DatagramSocket(0, InetAddress.getLoopbackAddress())) {
            seed = "127.0.0.1:" + unused.getLocalPort();
        }
        ranks.env("PGAS_MODE", "service").env("PGAS_SEEDS", seed).env("PGAS_JMX", "false");
        farHolder = ranks.program(Worker.class)
                .env("PGAS_DIR", ranks.newHeapDirectory().path().toString());
        ranks.program(Worker.class).start(0);
        farHolder.start(1);
        ranks.awaitLineFromAll("joined");
        client = PgasConfig.builder()
                .client()
                .cluster(ranks.cluster())
                .directory(ranks.heaps().path())
                .seeds(List.of(seed));
    }

    @Test
    void killedWorkersAndKilledHoldersLoseNoJobAndNoClaim() throws InterruptedException {
        try (Pgas pgas = Pgas.join(client.build())) {
            WorkQueue<Long> jobs = WorkQueue.open(pgas, Worker.QUEUE, Codec.LONG);
            LongStream.range(0, JOBS).forEach(jobs::submit);
            List<Child> workers = List.of(
                    ranks.program(Worker.class).startClient("first"),
                    ranks.program(Worker.class).startClient("second"));
            List<Long> dropped = new ArrayList<>();
            for (Child worker : workers) {
                dropped.add(Long.valueOf(worker.awaitLine("dropped")));
                worker.awaitLine("busy");
                worker.kill();
            }
            Map<Long, Claim<Long>> claims = new HashMap<>();
            while (claims.size() < JOBS) {
                Claim<Long> claim = jobs.take(LONG);
                assertNull(claims.put(claim.job(), claim));
            }
            dropped.forEach(job -> assertTrue(claims.get(job).attempt() > 1));

            WorkQueue<Long> limited = WorkQueue.builder(pgas, "limited", Codec.LONG)
                    .maxAttempts(1)
                    .open();
            for (long job = 0; job < 2; job++) {
                limited.submit(job);
                var _ = limited.poll(Worker.LEASE);
            }
            limited.submit(2L, LONG);
            limited.submit(3L, Worker.LEASE);

            ranks.rank(0).kill();
            ranks.rank(1).kill();
            ranks.program(Worker.class).start(0);
            farHolder.start(1);
            Await.until(() -> sizeOrNone(jobs) == JOBS, () -> "both are back with their jobs");
            assertNull(jobs.poll(LONG));
            claims.values().forEach(claim -> assertTrue(claim.acknowledge()));
            assertEquals(0, jobs.size());
            assertEquals(3, limited.take(LONG).job());
            assertNull(limited.poll(LONG));
            assertEquals(
                    List.of(0L, 1L), limited.deadLetters().stream().sorted().toList());
            assertEquals(2, limited.size());
        }
        Child status = ranks.program(PgasCommand.class, "status").startClient("status");
        status.awaitSuccess();
        assertTrue(status.transcript().replaceAll(" +", " ").contains("jobs work queue 0-1"), status::transcript);
    }

    @Test
    void aSilentHolderCostsOneTimeoutAndItsReturnWakesAWaiter() throws Exception {
        // Under the long default timeout, this waits for the holders to accept each other.
        try (Pgas patient = Pgas.join(client.build())) {
            assertEquals(0, WorkQueue.open(patient, Worker.QUEUE, Codec.LONG).size());
        }
        try (Pgas pgas = Pgas.join(client.timeout(TIMEOUT).build())) {
            WorkQueue<Long> jobs = WorkQueue.open(pgas, Worker.QUEUE, Codec.LONG);
            jobs.submit(-1L);
            jobs.submit(-2L);
            long near = jobs.poll(LONG).job();
            ranks.rank(1).pause();
            assertThrows(RankUnavailableException.class, jobs::size);
            assertEquals(
                    Outcome.NOT_APPLIED,
                    assertThrows(RankUnavailableException.class, jobs::size).outcome());

            FutureTask<Claim<Long>> waiter = new FutureTask<>(() -> jobs.take(LONG));
            // A timeout for each of these would be minutes.
            long deadline = System.nanoTime() + Await.PATIENCE.toNanos();
            for (long job = 0; job < JOBS; job++) {
                jobs.submit(job);
                assertTrue(jobs.poll(LONG).acknowledge());
                assertNull(jobs.poll(LONG));
                assertTrue(System.nanoTime() - deadline < 0, "the calls wait for the silent rank");
            }
            Thread sleeper = Thread.ofVirtual().start(waiter);
            Await.until(() -> sleeper.getState() == Thread.State.TIMED_WAITING, () -> "it sleeps");
            ranks.rank(1).resume();
            assertEquals(-3 - near, waiter.get().job());
        }
    }

    private static long sizeOrNone(WorkQueue<Long> jobs) {
        try {
            return jobs.size();
        } catch (RankUnavailableException down) {
            return -1;
        }
    }
}
