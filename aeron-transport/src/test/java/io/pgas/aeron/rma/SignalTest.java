package io.pgas.aeron.rma;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.GlobalMemory;
import io.pgas.GlobalPtr;
import io.pgas.InvalidPointerException;
import io.pgas.LocalCluster;
import io.pgas.RankUnavailableException;
import io.pgas.Reduction;
import io.pgas.RouteKind;
import io.pgas.Segment;
import io.pgas.Span;
import io.pgas.internal.memory.EventCounts;
import io.pgas.internal.route.Cluster;
import io.pgas.internal.runtime.RunningRank;
import io.pgas.testing.Await;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongPredicate;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
final class SignalTest {
    private static LocalCluster cluster;

    private final Segment segment = cluster.rank(0).attach(8);
    private final GlobalPtr word = segment.pointer();
    private final GlobalMemory owner = cluster.rank(0).memory();

    @BeforeAll
    static void start() {
        cluster = Clusters.mixed();
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @ParameterizedTest
    @EnumSource
    void whoeverSeesTheSignalSeesAllTheData(RouteKind route) {
        int rounds = 100;
        int length = 30_000;
        int sender = Clusters.rankUsing(route);
        GlobalPtr data = cluster.rank(0).attach(8L * length).pointer();
        GlobalPtr checked = cluster.rank(sender).attach(8).pointer();
        CompletableFuture<Void> sending = CompletableFuture.runAsync(
                () -> {
                    long[] values = new long[length];
                    for (int round = 1; round <= rounds; round++) {
                        Arrays.fill(values, round);
                        (round % 2 == 0 ? memory(route) : memory(route).nonBlocking())
                                .putSignal(data, Span.of(values), word, Reduction.SUM, 1);
                        memory(route).waitUntil(checked, is(round), 0);
                    }
                },
                Thread::startVirtualThread);
        long[] expected = new long[length];
        long[] seen = new long[length];
        for (int round = 1; round <= rounds; round++) {
            assertEquals(round, owner.waitUntil(word, is(round), sender));
            assertEquals(round, owner.getLong(data.plus(8L * (length - 1))));
            owner.get(data, seen);
            Arrays.fill(expected, round);
            assertArrayEquals(expected, seen);
            owner.nonBlocking().signal(checked, Reduction.REPLACE, round);
        }
        sending.join();
    }

    @ParameterizedTest
    @EnumSource
    void aSignalAdvancesTheEventCountThatWaitersSleepOn(RouteKind route) {
        EventCounts events = ((Cluster) cluster.rank(0)).route(0).heap().events();
        int event = EventCounts.of(word.bits());
        for (Runnable signal : List.<Runnable>of(
                () -> memory(route).signal(word, Reduction.MAX, 1),
                () -> memory(route).putSignal(word, Span.of(new byte[0]), word, Reduction.SUM, 1))) {
            int ticket = events.arm(event);
            signal.run();
            assertTrue(events.hasAdvanced(event, ticket));
        }
    }

    @ParameterizedTest
    @EnumSource
    void aSleeperNoticesAPlainWriteAndKeepsItsInterrupt(RouteKind route) {
        CompletableFuture<Long> waiting = asleep(condition -> {
            Thread.currentThread().interrupt();
            long value =
                    memory(route).waitUntil(word, condition, Await.PATIENCE).orElseThrow();
            assertTrue(Thread.interrupted());
            return value;
        });
        owner.getAndAddLong(word, 7);
        assertEquals(7, waiting.join());
    }

    @ParameterizedTest
    @EnumSource
    void aWaitEndsAtItsDeadline(RouteKind route) {
        long start = System.nanoTime();
        assertEquals(OptionalLong.empty(), memory(route).waitUntil(word, is(1), Duration.ofMillis(30)));
        assertTrue(System.nanoTime() - start >= 30_000_000);
        assertEquals(OptionalLong.empty(), memory(route).waitUntil(word, is(1), Duration.ZERO));
        assertEquals(OptionalLong.of(0), memory(route).waitUntil(word, is(0), Duration.ofSeconds(Long.MAX_VALUE)));
    }

    @ParameterizedTest
    @EnumSource
    void aWaitEndsWhenItsWordIsDetached(RouteKind route) {
        CompletableFuture<Long> waiting = asleep(condition -> memory(route).waitUntil(word, condition, 3));
        segment.close();
        assertInstanceOf(InvalidPointerException.class, failureOf(waiting));
    }

    @ParameterizedTest
    @EnumSource(names = {"MAPPED", "AERON"})
    void aWaitEndsWhenItsWriterIsLostOrCloses(RouteKind route) {
        try (LocalCluster three = LocalCluster.start(3, route)) {
            GlobalMemory memory = three.rank(0).memory();
            GlobalPtr flag = three.rank(0).attach(8).pointer();
            CompletableFuture<Long> forLost = asleep(condition -> memory.waitUntil(flag, condition, 1));
            CompletableFuture<Long> forClosed = asleep(condition -> memory.waitUntil(flag, condition, 2));
            ((RunningRank) three.rank(1)).halt();
            assertEquals(1, ((RankUnavailableException) failureOf(forLost)).rank());
            Thread.ofPlatform().start(three.rank(2)::close);
            assertEquals(2, ((RankUnavailableException) failureOf(forClosed)).rank());
        }
    }

    private interface Wait {
        long until(LongPredicate condition);
    }

    /** Starts a wait for a word to leave zero, and returns once that has gone on for long enough to be sleeping. */
    private static CompletableFuture<Long> asleep(Wait wait) {
        AtomicInteger lateLooks = new AtomicInteger();
        long late = System.nanoTime() + 10_000_000;
        CompletableFuture<Long> waiting = CompletableFuture.supplyAsync(
                () -> wait.until(value -> {
                    lateLooks.addAndGet(System.nanoTime() - late > 0 ? 1 : 0);
                    return value != 0;
                }),
                Thread.ofPlatform().daemon()::start);
        Await.until(() -> lateLooks.get() > 1, () -> "the waiter looks again");
        return waiting;
    }

    private static Throwable failureOf(CompletableFuture<?> future) {
        return assertThrows(CompletionException.class, future::join).getCause();
    }

    private static LongPredicate is(long expected) {
        return value -> value == expected;
    }

    private static GlobalMemory memory(RouteKind route) {
        return cluster.rank(Clusters.rankUsing(route)).memory();
    }
}
