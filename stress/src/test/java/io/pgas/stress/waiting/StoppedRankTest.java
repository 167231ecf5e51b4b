package io.pgas.stress.waiting;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.GlobalPtr;
import io.pgas.Pgas;
import io.pgas.PgasConfig;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalMap;
import io.pgas.collections.GlobalQueue;
import io.pgas.collections.WorkQueue;
import io.pgas.collections.WorkQueue.Claim;
import io.pgas.internal.runtime.RunningRank;
import io.pgas.testing.Layout;
import io.pgas.testing.Ports;
import io.pgas.testing.Ranks;
import io.pgas.testing.Running;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeoutException;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A client over Aeron, while rank 1 of a service is stopped. The cluster's timeout is far longer than a test is willing to wait. */
@Tag("processes")
@Tag("slow")
class StoppedRankTest {
    private static final Duration HOUR = Duration.ofHours(1);
    private static final Duration BRIEFLY = Duration.ofMillis(20);

    private final String seed = "127.0.0.1:" + Ports.free();
    private final Ranks ranks =
            new Ranks(2, Layout.AERON).env("PGAS_MODE", "service").env("PGAS_SEEDS", seed);
    private final List<Pgas> clients = new ArrayList<>();
    private Pgas client;
    private GlobalPtr word;

    @BeforeEach
    void start() {
        ranks.program(Holder.class).startAll();
        word = new GlobalPtr(Long.parseLong(ranks.awaitLineFromAll("word").getLast()));
        client = join();
    }

    @AfterEach
    void stop() {
        clients.forEach(each -> ((RunningRank) each).halt());
        ranks.close();
    }

    @Test
    void timedAndInterruptedCallsEndAndLeaveTheQueueAsItWas() throws Exception {
        GlobalQueue<Long> queue = queueOf(client);
        queue.addAll(List.of(1L, 2L, 3L));
        GlobalQueue<Long> unopened = queueOf(client);
        ranks.rank(1).pause();

        // The first round finds the rank silent, and the second knows that it is.
        for (int round = 0; round < 2; round++) {
            var poll = Running.start(() -> queue.poll(20, MILLISECONDS));
            var opening = Running.start(() -> unopened.poll(20, MILLISECONDS));
            var offer = Running.start(() -> queue.offer(4L, 20, MILLISECONDS));
            var look = Running.start(() -> client.memory().waitUntil(word, _ -> true, BRIEFLY));
            var future = Running.start(
                    () -> client.memory().nonBlocking().getLong(word).get(20, MILLISECONDS));
            var take = Running.start(Thread.ofVirtual(), queue::take);
            var put = Running.start(() -> {
                queue.put(5L);
                return 0;
            });
            assertInstanceOf(InterruptedException.class, take.parked().interrupt());
            assertInstanceOf(InterruptedException.class, put.parked().interrupt());
            assertNull(poll.result());
            assertNull(opening.result());
            assertFalse(offer.result());
            assertEquals(OptionalLong.empty(), look.result());
            assertInstanceOf(TimeoutException.class, future.failure());
        }

        var patient = Running.start(queue::take).parked();
        ranks.rank(1).resume();
        assertEquals(1, patient.result());
        assertEquals(List.of(2L, 3L), List.copyOf(queue));
    }

    @Test
    void aRequestBehindABacklogIsWithdrawn() throws Exception {
        GlobalQueue<Long> queue = queueOf(client);
        queue.add(1L);
        GlobalMap<Long, byte[]> map = GlobalMap.open(client, "bulk", Codec.LONG, Codec.BYTES);
        long key = LongStream.range(0, 1000)
                .filter(each -> map.rankOf(each) == 1)
                .findFirst()
                .orElseThrow();
        ranks.rank(1).pause();
        var backlog = map.putAsync(key, new byte[4 << 20]);

        assertNull(Running.start(() -> queue.poll(20, MILLISECONDS)).result());

        ranks.rank(1).resume();
        assertNull(backlog.join());
        assertEquals(List.of(1L), List.copyOf(queue));
    }

    @Test
    void aPollThatWasGivenUpTakesNothingAfterItsProcessHasDied() throws Exception {
        GlobalQueue<Long> queue = queueOf(client);
        queue.addAll(List.of(1L, 2L));
        ranks.rank(1).pause();
        assertNull(Running.start(() -> queue.poll(20, MILLISECONDS)).result());
        ((RunningRank) client).halt();

        ranks.rank(1).resume();

        assertEquals(List.of(1L, 2L), List.copyOf(queueOf(join())));
    }

    @Test
    void workersAndSubmittersCarryOnWithTheOtherPartition() throws Exception {
        WorkQueue<Long> jobs = WorkQueue.open(client, "jobs", Codec.LONG);
        LongStream.range(0, 100).forEach(jobs::submit);
        WorkQueue<Long> unopened = WorkQueue.open(client, "jobs", Codec.LONG);
        ranks.rank(1).pause();
        Set<Long> done = ConcurrentHashMap.newKeySet();

        Running.start(() -> finish(50, done, () -> jobs.poll(HOUR, HOUR))).result();
        Running.start(() -> {
                    LongStream.range(100, 120).forEach(jobs::submit);
                    finish(10, done, () -> jobs.poll(HOUR));
                    return finish(10, done, () -> unopened.take(HOUR));
                })
                .result();
        assertNull(Running.start(() -> jobs.poll(HOUR, BRIEFLY)).result());
        assertInstanceOf(
                InterruptedException.class,
                Running.start(() -> jobs.take(HOUR)).parked().interrupt());

        var rest = Running.start(() -> finish(50, done, () -> jobs.take(HOUR))).parked();
        ranks.rank(1).resume();
        rest.result();
        assertEquals(120, done.size());
        assertEquals(0, jobs.size());
    }

    @Test
    void anUntimedPollWaitsForASilentRankAndMeanwhileServesTheOthers() throws Exception {
        WorkQueue<Long> jobs = WorkQueue.open(client, "jobs", Codec.LONG);
        LongStream.range(0, 2).forEach(jobs::submit);
        ranks.rank(1).pause();
        Set<Long> done = ConcurrentHashMap.newKeySet();
        finish(1, done, () -> jobs.poll(HOUR));
        assertNull(jobs.poll(HOUR, BRIEFLY));
        // One of these passes over the rank, and from then on every call knows that it is silent.
        LongStream.range(2, 5).forEach(jobs::submit);
        Running.start(() -> finish(3, done, () -> jobs.poll(HOUR))).result();

        var served = Running.start(() -> finish(1, done, () -> jobs.poll(HOUR))).parked();
        jobs.submit(5L);
        served.result();
        var last = Running.start(() -> finish(1, done, () -> jobs.poll(HOUR))).parked();
        ranks.rank(1).resume();
        last.result();
        assertNull(jobs.poll(HOUR));
    }

    private static int finish(int count, Set<Long> done, Callable<Claim<Long>> next) throws Exception {
        for (int left = count; left > 0; left--) {
            Claim<Long> claim = next.call();
            assertEquals(1, claim.attempt());
            assertTrue(done.add(claim.job()) && claim.acknowledge());
        }
        return count;
    }

    private static GlobalQueue<Long> queueOf(Pgas member) {
        return GlobalQueue.builder(member, "queue", Codec.LONG).home(1).open();
    }

    private Pgas join() {
        clients.add(Pgas.join(PgasConfig.builder()
                .cluster(ranks.cluster())
                .directory(ranks.newHeapDirectory().path())
                .seeds(List.of(seed))
                .timeout(HOUR)
                .client()
                .build()));
        return clients.getLast();
    }

    static final class Holder {
        static void main() {
            try (Pgas pgas = Pgas.join()) {
                IO.println("word " + pgas.attach(Long.BYTES).pointer().bits());
                IO.readln();
            }
        }
    }
}
