package io.pgas.collections.function;

import static io.pgas.collections.Codec.BYTES;
import static io.pgas.collections.Codec.INTEGER;
import static io.pgas.collections.Codec.LONG;
import static io.pgas.collections.Codec.STRING;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.GlobalLongArray;
import io.pgas.LocalCluster;
import io.pgas.Pgas;
import io.pgas.PgasConfig;
import io.pgas.Reduction;
import io.pgas.RemoteFunctionException;
import io.pgas.RouteKind;
import io.pgas.collections.GlobalMap;
import io.pgas.collections.RemoteFunction;
import io.pgas.collections.RemoteFunctions;
import io.pgas.testing.Await;
import io.pgas.testing.Threads;
import java.lang.foreign.ValueLayout;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The shared cluster has all three routes. */
class RemoteFunctionsTest {
    private static final LocalCluster CLUSTER = LocalCluster.start(3, config -> config.hosts(2));

    @AfterAll
    static void stop() {
        CLUSTER.close();
    }

    @Test
    void callsReachARankOrTheOwnerOfAKeyOrAnIndex() {
        CLUSTER.run(pgas -> {
            GlobalMap<String, Long> map = GlobalMap.open(pgas, "owners", STRING, LONG);
            try (GlobalLongArray array = GlobalLongArray.create(pgas, 7);
                    RemoteFunctions functions = RemoteFunctions.create(pgas)) {
                RemoteFunction<String, String> greet =
                        functions.register("greet", STRING, STRING, name -> name.isEmpty() ? null : name + pgas.rank());
                RemoteFunction<Long, Void> count = functions.register("count", LONG, index -> {
                    assertEquals(pgas.rank(), array.rankOf(index));
                    assertTrue(Thread.currentThread().getName().startsWith("pgas-handler"));
                    array.getAndAdd(index, 1);
                });
                functions.start();
                for (int index = 0; index < 7; index++) {
                    assertEquals("a" + index % 3, greet.call(index % 3, "a").join());
                    assertEquals(
                            "b" + map.rankOf("k" + index),
                            greet.call(map, "k" + index, "b").join());
                    assertNull(greet.call(array, index, "").join());
                    count.send(array, index, (long) index);
                }
                functions.quiesce();
                LongStream.range(0, 7).forEach(index -> assertEquals(3, array.get(index)));
            }
        });
    }

    @Test
    void eachThreadsCallsRunOnceInOrderAndOneAtATime() {
        int calls = 30_000;
        CLUSTER.run(pgas -> {
            int[] next = new int[2 * pgas.size()];
            try (RemoteFunctions functions = RemoteFunctions.create(pgas)) {
                RemoteFunction<Integer, Void> step = functions.register(
                        "step", INTEGER, number -> assertEquals(next[number / calls]++, number % calls));
                functions.start();
                Threads.runAll(Thread.ofVirtual(), 2, thread -> {
                    for (int call = 0; call < 3 * calls; call++) {
                        step.send(call % 3, (2 * pgas.rank() + thread) * calls + call / 3);
                    }
                });
                functions.quiesce();
                assertArrayEquals(IntStream.of(next).map(_ -> calls).toArray(), next);
            }
        });
    }

    @Test
    void messagesOfAnyLengthArriveWhole() {
        CLUSTER.run(pgas -> {
            try (RemoteFunctions functions = RemoteFunctions.create(pgas)) {
                RemoteFunction<byte[], byte[]> echo = functions.register("echo", BYTES, BYTES, bytes -> bytes);
                functions.start();
                for (int length : List.of(0, 1, 61_423, 61_440, 65_536, 262_145, 3, pgas.rank() == 1 ? 16 << 20 : 9)) {
                    byte[] bytes = new byte[length];
                    new SplittableRandom(length).nextBytes(bytes);
                    assertArrayEquals(bytes, echo.call(after(pgas), bytes).join());
                }
                assertThrows(IllegalArgumentException.class, () -> echo.send(0, new byte[(16 << 20) + 1]));
                functions.quiesce();
            }
        });
    }

    /** One slow chain is what a single wave of counting would miss. */
    @Test
    void quiescingWaitsForAllThatCallsLeadTo() {
        CLUSTER.run(pgas -> {
            long[] ends = new long[1];
            try (RemoteFunctions functions = RemoteFunctions.create(pgas)) {
                RemoteFunction<Integer, Void> hop = functions.lookup("hop", INTEGER);
                RemoteFunction<Integer, Void> split = functions.lookup("split", INTEGER);
                functions.register("hop", INTEGER, left -> {
                    if (left == 0) {
                        ends[0]++;
                    } else {
                        var _ = split.call(after(pgas), 0).thenRun(() -> hop.send(after(pgas), left - 1));
                    }
                });
                functions.register("split", INTEGER, depth -> {
                    ends[0] += depth == 1 ? 1 : 0;
                    for (int rank = 0; depth > 1 && rank < 3; rank++) {
                        split.send(rank, depth - 1);
                    }
                });
                functions.start();
                for (int round = 1; round <= 10; round++) {
                    hop.send(0, pgas.rank() == 0 ? 8 : 0);
                    split.send(1, 6);
                    functions.quiesce();
                    assertEquals(3L * round * (1 + 243), pgas.allReduce(Reduction.SUM, ends[0]));
                }
            }
        });
    }

    @Test
    void handlersWaitForEachOtherAndStillRunOneAtATime() {
        CLUSTER.run(pgas -> {
            AtomicInteger running = new AtomicInteger();
            try (RemoteFunctions functions = RemoteFunctions.create(pgas)) {
                RemoteFunction<Integer, Integer> leaves = functions.lookup("leaves", INTEGER, INTEGER);
                functions.register("leaves", INTEGER, INTEGER, depth -> {
                    int sum = depth == 0 ? 1 : 0;
                    for (CompletableFuture<Integer> child : depth == 0
                            ? List.<CompletableFuture<Integer>>of()
                            : List.of(leaves.call(after(pgas), depth - 1), leaves.call(pgas.rank(), depth - 1))) {
                        sum += child.thenApply(count -> count).join();
                        assertEquals(1, running.incrementAndGet());
                        LockSupport.parkNanos(10_000);
                        running.decrementAndGet();
                    }
                    return sum;
                });
                functions.start();
                assertEquals(256, leaves.call(0, 8).join());
                functions.quiesce();
            }
        });
    }

    @Test
    void failuresReachTheCallerAndEverythingGoesOn() {
        CLUSTER.run(pgas -> {
            int target = after(pgas);
            RemoteFunctions functions = RemoteFunctions.create(pgas);
            RemoteFunction<Long, Long> invert = functions.register("invert", LONG, LONG, number -> 1 / number);
            RemoteFunction<Long, Void> impatient = functions.register("impatient", LONG, _ -> functions.quiesce());
            assertThrows(IllegalStateException.class, () -> functions.register("invert", LONG, _ -> {}));
            assertThrows(IllegalStateException.class, () -> invert.send(0, 1L));
            functions.start();

            RemoteFunctionException thrown = failureOf(invert.call(target, 0L));
            assertEquals(target, thrown.rank());
            assertContains("\"invert\", which threw java.lang.ArithmeticException", thrown);
            assertContains(
                    "no function named \"absent\"",
                    failureOf(functions.lookup("absent", LONG).call(target, 1L)));
            assertContains(
                    "(long) -> (long)",
                    failureOf(functions.lookup("invert", STRING, LONG).call(target, "1")));
            assertContains("a handler cannot call it", failureOf(impatient.call(target, 1L)));
            assertThrows(IllegalArgumentException.class, () -> invert.call(3, 1L));

            invert.send(target, 0L);
            assertContains("ArithmeticException", assertThrows(RemoteFunctionException.class, functions::quiesce));
            assertEquals(1, invert.call(target, 1L).join());
            functions.quiesce();
            functions.lookup("absent", LONG).send(target, 1L);
            assertThrows(RemoteFunctionException.class, () -> {
                functions.close();
                pgas.barrier();
            });
            assertThrows(IllegalStateException.class, () -> invert.send(0, 1L));
        });
    }

    /** Rank 0 calls rank 1, whose handler passes each call on to rank 2, whose handler is held up. */
    @Test
    void aSlowHandlerHoldsBackTheProgramThatFeedsItThroughAnotherRank() {
        int calls = 1000;
        byte[] payload = new byte[64 << 10];
        AtomicInteger sent = new AtomicInteger();
        AtomicInteger arrived = new AtomicInteger();
        AtomicInteger sentWhileHeld = new AtomicInteger();
        CLUSTER.run(pgas -> {
            try (RemoteFunctions functions = RemoteFunctions.create(pgas)) {
                RemoteFunction<byte[], Void> sink = functions.register("sink", BYTES, _ -> {
                    if (arrived.getAndIncrement() == 0) {
                        while (sentWhileHeld.getAndSet(sent.get()) != sentWhileHeld.get()) {
                            LockSupport.parkNanos(Duration.ofMillis(200).toNanos());
                        }
                    }
                });
                RemoteFunction<byte[], Void> relay = functions.register("relay", BYTES, bytes -> sink.send(2, bytes));
                functions.start();
                while (pgas.rank() == 0 && sent.getAndIncrement() < calls) {
                    relay.send(1, payload);
                }
                functions.quiesce();
            }
        });
        assertEquals(calls, arrived.get());
        assertTrue(sentWhileHeld.get() < calls, "every call was taken while the handler was held up");
    }

    @Test
    void aHandlerThatKeepsItsOwnAnswerFromArrivingIsToldSo() {
        Object monitor = new Object();
        try (LocalCluster cluster = LocalCluster.start(
                        1, config -> config.transport(PgasConfig.Transport.SHM).timeout(Duration.ofMillis(200)));
                RemoteFunctions functions = RemoteFunctions.create(cluster.rank(0))) {
            RemoteFunction<Long, Void> nothing = functions.register("nothing", LONG, _ -> {});
            RemoteFunction<Long, Void> all = functions.register(
                    "all",
                    LONG,
                    _ -> CompletableFuture.allOf(nothing.call(0, 1L)).join());
            RemoteFunction<Long, Void> locked = functions.lookup("locked", LONG);
            functions.register("locked", LONG, left -> {
                synchronized (monitor) {
                    if (left > 0) {
                        locked.call(0, left - 1).join();
                    }
                }
            });
            functions.start();
            assertContains("RemoteFunctions.join", failureOf(all.call(0, 1L)));
            assertContains("hold no lock", failureOf(locked.call(0, 1L)));
            assertNull(nothing.call(0, 1L).join());
        }
    }

    @Test
    void aHandlerThatWaitsForAnotherThreadsCallHangsNobody() {
        Object monitor = new Object();
        ReentrantLock lock = new ReentrantLock();
        try (LocalCluster cluster = LocalCluster.start(
                        1, config -> config.transport(PgasConfig.Transport.SHM).timeout(Duration.ofMillis(200)));
                RemoteFunctions functions = RemoteFunctions.create(cluster.rank(0))) {
            RemoteFunction<Long, Void> locking = functions.register("locking", LONG, _ -> {
                synchronized (monitor) {
                    lock.lock();
                    try {
                        assertTrue(lock.isHeldByCurrentThread());
                    } finally {
                        lock.unlock();
                    }
                }
            });
            RemoteFunction<Long, Void> pooled = functions.register(
                    "pooled",
                    LONG,
                    _ -> CompletableFuture.runAsync(() -> locking.call(0, 1L).join())
                            .join());
            functions.start();
            assertContains("RemoteFunctions.join", failureOf(pooled.call(0, 1L).orTimeout(20, SECONDS)));
            Runnable callInVain = () -> assertContains(
                    "hold no lock",
                    assertThrows(CompletionException.class, locking.call(0, 1L).orTimeout(20, SECONDS)::join));
            synchronized (monitor) {
                callInVain.run();
            }
            functions.quiesce();
            lock.lock();
            try {
                callInVain.run();
            } finally {
                lock.unlock();
            }
        }
    }

    @Test
    void handlersWaitForAllOfTheirCallsToEachOther() {
        CLUSTER.run(pgas -> {
            long[] leaves = new long[1];
            try (RemoteFunctions functions = RemoteFunctions.create(pgas)) {
                RemoteFunction<Integer, Void> fork = functions.lookup("fork", INTEGER);
                functions.register("fork", INTEGER, depth -> {
                    leaves[0] += depth == 0 ? 1 : 0;
                    functions.join(CompletableFuture.allOf(IntStream.range(0, depth == 0 ? 0 : 3)
                            .mapToObj(rank -> fork.call(rank, depth - 1))
                            .toArray(CompletableFuture<?>[]::new)));
                });
                functions.start();
                functions.join(fork.call(after(pgas), 4));
                pgas.barrier();
                assertEquals(81, leaves[0]);
            }
        });
    }

    /** So many handlers wait that programs are held back, and the thread that they all wait for counts as a program's. */
    @Test
    void backPressureDoesNotHoldUpTheThreadThatHandlersWaitFor() {
        int calls = 1500;
        AtomicInteger waiting = new AtomicInteger();
        AtomicInteger done = new AtomicInteger();
        CompletableFuture<Void> go = new CompletableFuture<>();
        try (LocalCluster cluster = LocalCluster.start(1, RouteKind.MAPPED)) {
            RemoteFunctions functions = RemoteFunctions.create(cluster.rank(0));
            RemoteFunction<Long, Void> inner = functions.register("inner", LONG, _ -> {});
            RemoteFunction<Long, Void> outer = functions.register("outer", LONG, _ -> {
                waiting.incrementAndGet();
                inner.call(0, 1L)
                        .thenCompose(_ -> go)
                        .thenComposeAsync(_ -> inner.call(0, 2L))
                        .join();
                done.incrementAndGet();
            });
            RemoteFunction<Long, Void> fan = functions.register(
                    "fan", LONG, count -> LongStream.range(0, count).forEach(at -> outer.send(0, at)));
            functions.start();
            fan.send(0, (long) calls);
            Await.until(() -> waiting.get() == calls, () -> "all handlers wait: " + waiting);
            go.complete(null);
            Await.until(() -> done.get() == calls, () -> "all handlers are done: " + done);
            functions.close();
        }
    }

    @Test
    @Tag("processes")
    @Tag("slow")
    void aRankThatHasClosedEverythingServesUntilTheOthersHave() {
        AtomicBoolean serverHasClosed = new AtomicBoolean();
        AtomicLong answer = new AtomicLong();
        try (LocalCluster cluster = LocalCluster.start(2, RouteKind.MAPPED)) {
            cluster.run(rank -> {
                try (Pgas pgas = rank;
                        GlobalLongArray array = GlobalLongArray.create(pgas, 2);
                        RemoteFunctions functions = RemoteFunctions.create(pgas)) {
                    RemoteFunction<Long, Long> add = functions.register("add", LONG, LONG, delta -> {
                        array.getAndAdd(1, delta);
                        return array.local().get(ValueLayout.JAVA_LONG, 0);
                    });
                    functions.start();
                    if (pgas.rank() == 0) {
                        Await.until(serverHasClosed::get, () -> "rank 1 has closed");
                        answer.set(add.call(1, 5L).join());
                    }
                }
                serverHasClosed.set(true);
            });
        }
        assertEquals(5, answer.get());
    }

    @Test
    void theThreadsEndWithTheirRankEvenIfTheFunctionsWereNotClosed() {
        try (LocalCluster cluster = LocalCluster.start(5, RouteKind.MAPPED)) {
            cluster.run(pgas -> RemoteFunctions.create(pgas).start());
            assertFalse(threadsOfRankFour().isEmpty());
        }
        Await.until(() -> threadsOfRankFour().isEmpty(), () -> "these have ended: " + threadsOfRankFour());
    }

    private static List<String> threadsOfRankFour() {
        return Thread.getAllStackTraces().keySet().stream()
                .map(Thread::getName)
                .filter(name -> name.matches("pgas-(handler|flusher)-4"))
                .toList();
    }

    private static int after(Pgas pgas) {
        return (pgas.rank() + 1) % pgas.size();
    }

    private static RemoteFunctionException failureOf(CompletableFuture<?> call) {
        return assertInstanceOf(
                RemoteFunctionException.class,
                assertThrows(CompletionException.class, call::join).getCause());
    }

    private static void assertContains(String text, Exception failure) {
        assertTrue(failure.getMessage().contains(text), failure.getMessage());
    }
}
