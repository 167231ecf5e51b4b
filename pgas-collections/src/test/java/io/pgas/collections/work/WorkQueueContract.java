package io.pgas.collections.work;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.LocalCluster;
import io.pgas.OutOfGlobalMemoryException;
import io.pgas.Pgas;
import io.pgas.PgasConfig.Transport;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalQueue;
import io.pgas.collections.WorkQueue;
import io.pgas.collections.WorkQueue.Claim;
import io.pgas.collections.WorkQueue.DeadLetters;
import io.pgas.internal.route.Cluster;
import io.pgas.testing.Await;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a work queue does on any route. Two ranks each have a handle on it. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class WorkQueueContract {
    private static final Duration LONG = Duration.ofHours(1);
    private static final Duration SHORT = Duration.ofMillis(1);

    private final Transport transport;
    private LocalCluster cluster;
    private String name;
    private WorkQueue<Long> here;
    private WorkQueue<Long> there;

    WorkQueueContract(Transport transport) {
        this.transport = transport;
    }

    @BeforeAll
    void start() {
        cluster = LocalCluster.start(2, config -> config.transport(transport).heapLimit(24 << 20));
    }

    @AfterAll
    void stop() {
        cluster.close();
    }

    @BeforeEach
    void open() {
        name = UUID.randomUUID().toString();
        here = WorkQueue.open(cluster.rank(0), name, Codec.LONG);
        there = WorkQueue.open(cluster.rank(1), name, Codec.LONG);
    }

    @AfterEach
    void destroy() {
        here.destroy();
    }

    @Test
    void aClaimedJobIsHiddenAndCountedUntilItIsAcknowledgedOnce() {
        assertNull(here.poll(LONG));
        here.submit(7L);
        Claim<Long> claim = there.poll(LONG);
        assertEquals(7, claim.job());
        assertEquals(1, claim.attempt());
        assertNull(here.poll(LONG));
        assertEquals(1, here.size());
        assertTrue(claim.acknowledge());
        assertStale(claim);
        assertEquals(0, here.size());
    }

    @Test
    void aJobComesBackNoSoonerThanItsLeaseEndsAndTheOldClaimIsStale() throws InterruptedException {
        Duration lease = Duration.ofMillis(30);
        here.submit(7L);
        long start = System.nanoTime();
        Claim<Long> first = here.poll(lease);
        Claim<Long> second = there.take(LONG);
        assertTrue(System.nanoTime() - start >= lease.toNanos());
        assertEquals(List.of(7L, 2), List.of(second.job(), second.attempt()));
        assertStale(first);
        assertTrue(second.acknowledge());
    }

    @Test
    void aLeaseCanBeLengthenedShortenedAndGivenUp() throws InterruptedException {
        here.submit(7L);
        Claim<Long> first = here.poll(SHORT);
        assertTrue(first.extend(LONG));
        assertNull(there.poll(LONG, Duration.ofMillis(10)));
        assertTrue(first.extend(SHORT));
        Claim<Long> second = there.take(LONG);
        assertTrue(second.release());
        assertStale(second);
        assertEquals(3, here.poll(LONG).attempt());
    }

    @Test
    void aDelayedJobWakesAWaiterNoSoonerThanItIsDue() throws Exception {
        Duration delay = Duration.ofMillis(40);
        here.submit(1L, LONG);
        Waiter waiter = new Waiter(false);
        long start = System.nanoTime();
        here.submit(7L, delay);
        Claim<Long> first = waiter.result.get();
        assertTrue(System.nanoTime() - start >= delay.toNanos());
        assertEquals(List.of(7L, 1, 2L), List.of(first.job(), first.attempt(), here.size()));

        start = System.nanoTime();
        assertTrue(first.release(delay));
        assertStale(first);
        Claim<Long> second = here.take(LONG);
        assertTrue(System.nanoTime() - start >= delay.toNanos());
        assertEquals(List.of(7L, 2), List.of(second.job(), second.attempt()));
        assertNull(there.poll(LONG));
    }

    @Test
    void aDelayInThePastIsNoneAndBadOptionsAreRefused() {
        here.submit(7L, Duration.ofSeconds(Long.MIN_VALUE));
        Claim<Long> claim = there.poll(LONG);
        assertRefused("at most 365 days", () -> claim.release(Duration.ofSeconds(Long.MAX_VALUE)));
        assertRefused("at least 1", () -> limitedTo(0));
        assertTrue(claim.release(Duration.ZERO));
        assertEquals(2, here.poll(LONG).attempt());
    }

    @Test
    void aJobThatUsesUpItsAttemptsIsADeadLetterUntilItIsResubmitted() throws InterruptedException {
        WorkQueue<Long> worker = limitedTo(2);
        DeadLetters<Long> dead = here.deadLetters();
        here.submit(7L);
        for (int round = 0; round < 2; round++) {
            Claim<Long> first = worker.poll(LONG);
            assertEquals(1, first.attempt());
            assertTrue(first.release());
            assertNull(dead.poll(LONG));
            Claim<Long> last = worker.poll(LONG);
            assertTrue(last.release(LONG));
            assertStale(last);
            assertNull(here.poll(LONG));
            assertEquals(List.of(0L, 1L), List.of(here.size(), dead.size()));

            assertTrue(dead.poll(LONG).release());
            Claim<Long> expired = dead.poll(SHORT);
            Claim<Long> letter = there.deadLetters().take(LONG);
            assertStale(expired);
            assertNull(dead.poll(LONG, Duration.ofMillis(5)));
            assertEquals(List.of(7L), dead.stream().toList());
            assertTrue(letter.resubmit());
            assertStale(letter);
            assertStale(first);
            assertEquals(List.of(1L, 0L), List.of(here.size(), dead.size()));
        }
    }

    @Test
    void theEndOfALastLeaseWakesWhoeverWaitsForADeadLetterThoughNoWorkerIsLeft() throws Exception {
        FutureTask<Claim<Long>> waiter =
                new FutureTask<>(() -> here.deadLetters().take(LONG));
        Thread thread = Thread.ofPlatform().start(waiter);
        Await.until(() -> thread.getState() == Thread.State.TIMED_WAITING, () -> "it sleeps");
        here.submit(7L, SHORT);
        Claim<Long> last = limitedTo(1).take(Duration.ofMillis(20));
        assertEquals(7, waiter.get().job());
        assertStale(last);
        assertTrue(waiter.get().acknowledge());
        assertEquals(List.of(0L, 0L), List.of(here.size(), here.deadLetters().size()));
    }

    @Test
    void aRedeployCanRaiseAndLowerTheLimit() {
        here.submit(7L);
        assertTrue(limitedTo(2).poll(LONG).release());
        assertTrue(limitedTo(9).poll(LONG).release());
        assertTrue(limitedTo(9).poll(LONG).release());
        assertNull(limitedTo(3).poll(LONG));
        assertNull(limitedTo(9).poll(LONG));
        assertEquals(List.of(7L), here.deadLetters().stream().toList());
    }

    @Test
    void manyDeadLettersAreEachCountedReadAndResubmittedOnce() throws InterruptedException {
        List<Long> all = LongStream.range(0, 300).boxed().toList();
        all.forEach(job -> here.submit(job, Duration.ofMillis(job % 3)));
        WorkQueue<Long> worker = limitedTo(1);
        for (int left = all.size(); left > 0; left--) {
            var _ = worker.take(SHORT);
        }
        Await.until(() -> here.size() == 0, () -> "the leases end");
        assertEquals(all.size(), here.deadLetters().size());
        assertEquals(all, here.deadLetters().stream().sorted().toList());
        assertEquals(all.size(), here.deadLetters().resubmitAll());
        assertEquals(
                all, all.stream().map(_ -> worker.poll(LONG).job()).sorted().toList());
        assertEquals(0, here.deadLetters().size());
    }

    @Test
    void aStaleClaimNeverHitsTheJobsThatReuseItsSlotAndItsMemory() {
        here.submit(0L);
        Claim<Long> stale = here.poll(LONG);
        assertTrue(stale.acknowledge());
        for (long job = 1; job <= 200; job++) {
            here.submit(job);
            Claim<Long> claim = there.poll(LONG);
            assertStale(stale);
            assertTrue(claim.acknowledge());
        }
    }

    @Test
    void jobsAreSpreadAndAWorkerTakesItsOwnRanksInOrderBeforeItSteals() {
        LongStream.range(0, 20).forEach(here::submit);
        List<Long> taken =
                Stream.generate(() -> there.poll(LONG).job()).limit(20).toList();
        long own = taken.getFirst();
        assertEquals(LongStream.range(0, 10).map(turn -> own + 2 * turn).boxed().toList(), taken.subList(0, 10));
        assertEquals(
                LongStream.range(0, 10).map(turn -> 1 - own + 2 * turn).boxed().toList(), taken.subList(10, 20));
    }

    @Test
    void aBusyOwnRankDoesNotStarveTheOthers() {
        here.submit(0L);
        here.submit(1L);
        List<Long> seen = new ArrayList<>();
        for (int turn = 0; turn < 128; turn++) {
            Claim<Long> claim = here.poll(LONG);
            seen.add(claim.job());
            assertTrue(claim.release());
        }
        assertTrue(seen.containsAll(List.of(0L, 1L)));
    }

    @Test
    void eachOperationTakesOneTripOrNone() {
        assertEquals(0, there.size());
        long before = requestsToRankZero();
        there.submit(1L);
        there.submit(2L);
        Claim<Long> own = there.poll(LONG);
        Claim<Long> stolen = there.poll(LONG);
        assertTrue(own.acknowledge() && stolen.extend(LONG) && stolen.acknowledge());
        assertEquals(transport == Transport.AERON ? 4 : 0, requestsToRankZero() - before);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void waitersWakeForNewJobsOnEitherRankAndForAReleaseAndAnEndedLease(boolean virtual) throws Exception {
        List<Waiter> waiters = List.of(new Waiter(virtual), new Waiter(virtual));
        here.submit(1L);
        here.submit(2L);
        Claim<Long> first = waiters.getFirst().result.get();
        Claim<Long> second = waiters.getLast().result.get();
        assertEquals(3, first.job() + second.job());

        Waiter forRelease = new Waiter(virtual);
        assertTrue(first.release());
        assertEquals(first.job(), forRelease.result.get().job());
        Waiter forLease = new Waiter(virtual);
        assertTrue(second.extend(Duration.ofMillis(20)));
        assertEquals(second.job(), forLease.result.get().job());
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aWaiterThatGivesUpSwallowsNothingAndDestroyingEndsAWait(boolean virtual) throws Exception {
        assertNull(there.poll(LONG, Duration.ofMillis(5)));
        assertNull(there.poll(LONG, Duration.ofSeconds(Long.MIN_VALUE)));
        Waiter interrupted = new Waiter(virtual);
        Waiter patient = new Waiter(virtual);
        interrupted.thread.interrupt();
        assertInstanceOf(InterruptedException.class, interrupted.failure());
        here.submit(1L);
        Claim<Long> claim = patient.result.get();
        assertEquals(1, claim.attempt());

        List<Waiter> last = List.of(new Waiter(virtual), new Waiter(virtual));
        here.destroy();
        last.forEach(waiter -> assertInstanceOf(IllegalStateException.class, waiter.failure()));
        assertThrows(IllegalStateException.class, claim::acknowledge);
    }

    @Test
    void racingWorkersWhoDropAndReleaseJobsFinishEachExactlyOnce() throws Exception {
        int jobs = transport == Transport.AERON ? 1000 : 10_000;
        Queue<Long> finished = new ConcurrentLinkedQueue<>();
        List<FutureTask<Long>> workers = new ArrayList<>();
        for (WorkQueue<Long> queue : List.of(here, there, here, there)) {
            workers.add(started(Thread.ofPlatform(), () -> work(queue, finished)));
        }
        LongStream.range(0, jobs).forEach(here::submit);
        Await.until(() -> finished.size() >= jobs, () -> "all are finished, not " + finished.size());
        workers.forEach(worker -> assertTrue(worker.cancel(true)));
        assertEquals(
                LongStream.range(0, jobs).boxed().toList(),
                finished.stream().sorted().toList());
        assertEquals(0, there.size());
    }

    @Test
    void aFullQueueRefusesJobsAndCanBeClaimedWholeAndDrained() {
        WorkQueue<byte[]> bulky = WorkQueue.open(cluster.rank(0), name + " of bytes", Codec.BYTES);
        byte[] job = new byte[100_000];
        job[job.length - 1] = 1;
        assertThrows(OutOfGlobalMemoryException.class, () -> {
            for (int left = 1000; left > 0; left--) {
                bulky.submit(job);
            }
        });
        List<Claim<byte[]>> claims =
                Stream.generate(() -> bulky.poll(LONG)).limit(bulky.size()).toList();
        assertTrue(claims.size() > 300, "both ranks were filled: " + claims.size());
        assertArrayEquals(job, claims.getLast().job());
        claims.forEach(claim -> assertTrue(claim.acknowledge()));
        bulky.submit(job);
        assertEquals(1, bulky.size());
        bulky.destroy();
    }

    @Test
    void badLeasesJobsAndNamesAreRefusedWithNothingChanged() {
        here.submit(7L);
        for (Duration lease : List.of(Duration.ZERO, Duration.ofNanos(-1), Duration.ofSeconds(Long.MAX_VALUE))) {
            assertRefused("at most 365 days, not " + lease, () -> here.poll(lease));
            assertRefused("at most 365 days", () -> here.take(lease));
        }
        assertThrows(NullPointerException.class, () -> here.poll(null));
        assertThrows(NullPointerException.class, () -> here.poll(LONG, null));
        assertThrows(NullPointerException.class, () -> here.submit(null));
        Claim<Long> claim = here.poll(Duration.ofDays(365));
        assertEquals(1, claim.attempt());
        assertRefused("is positive", () -> claim.extend(Duration.ZERO));
        assertTrue(claim.acknowledge());

        Pgas pgas = cluster.rank(1);
        assertRefused("is a work queue, not a queue", () -> GlobalQueue.open(pgas, name, Codec.LONG));
        WorkQueue<byte[]> bytes = WorkQueue.open(pgas, name + " of bytes", Codec.BYTES);
        assertRefused("this job encodes to 16777217 bytes", () -> {
            bytes.submit(new byte[(16 << 20) + 1]);
            return bytes;
        });
        bytes.submit(new byte[0]);
        assertEquals(0, bytes.poll(LONG).job().length);
        bytes.destroy();
    }

    /** Lets every tenth job's first lease run out, and releases every seventh. */
    private static long work(WorkQueue<Long> queue, Queue<Long> finished) throws InterruptedException {
        while (true) {
            Claim<Long> claim = queue.take(SHORT);
            long job = claim.job();
            if (claim.attempt() == 1 && job % 7 == 0) {
                var _ = claim.release();
            } else if ((claim.attempt() > 1 || job % 10 != 0) && claim.acknowledge()) {
                finished.add(job);
            }
        }
    }

    private WorkQueue<Long> limitedTo(int attempts) {
        return WorkQueue.builder(cluster.rank(1), name, Codec.LONG)
                .maxAttempts(attempts)
                .open();
    }

    private long requestsToRankZero() {
        return ((Cluster) cluster.rank(1)).route(0).requestsSent();
    }

    private static void assertStale(Claim<Long> claim) {
        assertFalse(claim.acknowledge() || claim.extend(LONG) || claim.release() || claim.resubmit());
    }

    private static void assertRefused(String reason, Callable<?> call) {
        String message =
                assertThrows(IllegalArgumentException.class, call::call).getMessage();
        assertTrue(message.contains(reason), message);
    }

    private static <T> FutureTask<T> started(Thread.Builder threads, Callable<T> body) {
        FutureTask<T> task = new FutureTask<>(body);
        threads.start(task);
        return task;
    }

    /** A thread that has gone to sleep in {@code take}. */
    private final class Waiter {
        final FutureTask<Claim<Long>> result = new FutureTask<>(() -> there.take(LONG));
        final Thread thread;

        Waiter(boolean virtual) {
            thread = (virtual ? Thread.ofVirtual() : Thread.ofPlatform()).start(result);
            Await.until(() -> thread.getState() == Thread.State.TIMED_WAITING, () -> "it sleeps");
        }

        Throwable failure() {
            return assertThrows(ExecutionException.class, result::get).getCause();
        }
    }
}
