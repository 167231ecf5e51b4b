package io.pgas.stress.rma;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.GlobalMemory;
import io.pgas.GlobalPtr;
import io.pgas.Pgas;
import io.pgas.RankUnavailableException;
import io.pgas.Reduction;
import io.pgas.Span;
import io.pgas.Window;
import io.pgas.samples.Fence;
import io.pgas.samples.Gups;
import io.pgas.samples.McsLock;
import io.pgas.testing.Await;
import io.pgas.testing.Child;
import io.pgas.testing.Layout;
import io.pgas.testing.Ranks;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each rank is a JVM of its own. */
@Tag("processes")
final class ProcessesTest {
    /** Closes while another thread is still starting operations on every rank. */
    static final class CloseInFlight {
        static void main() throws InterruptedException {
            Pgas pgas = Pgas.join();
            Window window = pgas.createWindow(1 << 18);
            List<CompletableFuture<?>> futures = Collections.synchronizedList(new ArrayList<>());
            Thread starter = Thread.ofPlatform().start(() -> {
                try {
                    for (int index = 0; ; index++) {
                        GlobalPtr target = window.pointer(index % pgas.size());
                        futures.add(
                                index % 1_001 == 0
                                        ? pgas.memory().nonBlocking().track(some -> some.get(target, new byte[1 << 18]))
                                        : pgas.memory().nonBlocking().getAndAddLong(target, 1));
                    }
                } catch (IllegalStateException closed) {
                    IO.println("refused");
                }
            });
            int enough = 100 + new Random().nextInt(30_000);
            Await.until(() -> futures.size() > enough, () -> "operations are in flight");
            List<CompletableFuture<?>> before = List.copyOf(futures);
            pgas.close();
            before.forEach(CompletableFuture::resultNow);
            starter.join();
            for (CompletableFuture<?> future : futures) {
                Await.until(future::isDone, () -> "a future that raced with closing resolves");
                if (future.isCompletedExceptionally()) {
                    assertInstanceOf(IllegalStateException.class, future.exceptionNow());
                }
            }
        }
    }

    /** Rank 0 floods rank 1, which the test stops and then kills. */
    static final class Flood {
        static void main() {
            try (Pgas pgas = Pgas.join()) {
                GlobalMemory memory = pgas.memory();
                Window window = pgas.createWindow(1 << 20);
                GlobalPtr target = window.pointer(1);
                window.fence();
                IO.println("ready");
                IO.readln();

                CompletableFuture<Long> future = memory.nonBlocking().getLong(target);
                AtomicLong started = new AtomicLong();
                Thread flooder = Thread.ofPlatform().start(() -> {
                    // Far more than the Java heap holds.
                    for (Span data = Span.of(new byte[1 << 19]); started.incrementAndGet() < 2_000; ) {
                        memory.nonBlocking().putSignal(target.plus(8), data, target, Reduction.SUM, 1);
                    }
                });
                Await.until(() -> flooder.getState() == Thread.State.WAITING, () -> "the flood is held back");
                assertFalse(future.isDone());
                IO.println("held back after " + started.get());
                Await.until(() -> !flooder.isAlive(), () -> "the flood ends");

                assertEquals(2_000, started.get());
                assertEquals(
                        1,
                        assertThrows(RankUnavailableException.class, memory::flush)
                                .rank());
                assertInstanceOf(RankUnavailableException.class, future.exceptionNow());
                memory.flush();
            }
        }
    }

    /** Locks and unlocks rank 0's part as it is told to. */
    static final class Locker {
        static void main() {
            try (Pgas pgas = Pgas.join()) {
                Window window = pgas.createWindow(8);
                Thread main = Thread.currentThread();
                window.fence();
                IO.println("ready");
                for (String command = IO.readln(); !command.equals("exit"); command = IO.readln()) {
                    try {
                        if (command.equals("unlock")) {
                            window.unlock(0);
                        } else {
                            Thread.ofPlatform().daemon().start(() -> announceWaiting(main));
                            window.lock(0);
                        }
                        IO.println("result: " + command + "ed");
                    } catch (RankUnavailableException report) {
                        IO.println("result: " + report.getMessage());
                    }
                }
            }
        }

        private static void announceWaiting(Thread locker) {
            while (List.of(locker.getStackTrace()).stream()
                    .noneMatch(frame -> frame.getMethodName().equals("awaitEvent"))) {
                LockSupport.parkNanos(10_000_000);
            }
            IO.println("waiting");
        }
    }

    /** Prints how many heaps it has mapped once it has a window. */
    static final class CountMappings {
        static void main() throws IOException {
            try (Pgas pgas = Pgas.join();
                    Window window = pgas.createWindow(8)) {
                window.fence();
                IO.println(Files.readAllLines(Path.of("/proc/self/maps")).stream()
                        .filter(line -> line.contains(System.getenv("PGAS_DIR")) && !line.endsWith("roster"))
                        .map(line -> line.substring(line.lastIndexOf('/')))
                        .distinct()
                        .count());
            }
        }
    }

    static List<Layout> oneRouteEach() {
        return List.of(Layout.SHM, Layout.AERON);
    }

    @Test
    void theSamplesPassTheirOwnChecksOnBothRoutes() {
        assertEquals("fence: OK", Ranks.run(3, Layout.hosts(2), Fence.class).getLast());
        assertEquals(
                "gups: OK",
                Ranks.run(3, Layout.hosts(2), Gups.class, "--log-size", "16").getLast());
        assertEquals(
                "mcs-lock: OK",
                Ranks.run(3, Layout.hosts(2), McsLock.class, "--rounds", "300").getLast());
    }

    @ParameterizedTest
    @MethodSource("io.pgas.testing.Layout#all")
    void closingWithOperationsInFlightResolvesEveryFuture(Layout layout) {
        assertEquals(Collections.nCopies(3, "refused"), Ranks.run(3, layout, CloseInFlight.class));
    }

    @Test
    void aStoppedTargetHoldsTheSenderBackAndItsDeathFailsWhatIsInFlight() {
        try (Ranks ranks = new Ranks(2, Layout.AERON)) {
            ranks.program(Flood.class).jvmOptions("-Xmx96m").startAll();
            ranks.awaitLineFromAll("ready");
            ranks.rank(1).pause();
            ranks.rank(0).send("flood");
            assertTrue(Long.parseLong(ranks.rank(0).awaitLine("held back after")) < 100);
            ranks.rank(1).kill();
            ranks.awaitSuccess(0);
        }
    }

    @ParameterizedTest
    @MethodSource("oneRouteEach")
    void aKilledWaiterAndAKilledHolderAreReportedAndTheRestGoOn(Layout layout) {
        try (Ranks ranks = new Ranks(4, layout)) {
            ranks.program(Locker.class).startAll();
            ranks.awaitLineFromAll("ready");
            assertEquals("locked", tell(ranks.rank(1), "lock"));
            for (int waiter : new int[] {2, 3}) {
                ranks.rank(waiter).send("lock");
                ranks.rank(waiter).awaitLine("waiting");
            }
            ranks.rank(2).kill();
            assertReport(2, "awaited", ranks.rank(3).awaitLine("result:"));

            ranks.rank(3).send("lock");
            ranks.rank(1).kill();
            assertReport(1, "held", ranks.rank(3).awaitLine("result:"));
            assertEquals("locked", tell(ranks.rank(3), "lock"));

            assertReport(1, "held", tell(ranks.rank(0), "lock"));
            assertReport(2, "awaited", tell(ranks.rank(0), "lock"));
            assertEquals("unlocked", tell(ranks.rank(3), "unlock"));
            assertEquals("locked", tell(ranks.rank(0), "lock"));
            ranks.sendToAll("exit");
            ranks.awaitSuccess(0, 3);
        }
    }

    @Test
    void creatingAWindowMapsOnlyThePartnersInACollective() {
        // Its own heap, and those of the ranks 1, 2 and 4 ahead.
        assertEquals(Collections.nCopies(7, "4"), Ranks.run(7, Layout.SHM, CountMappings.class));
    }

    private static String tell(Child rank, String command) {
        rank.send(command);
        return rank.awaitLine("result:");
    }

    private static void assertReport(int lost, String state, String report) {
        assertTrue(report.startsWith("rank " + lost + " has died") && report.contains("it " + state), report);
    }
}
