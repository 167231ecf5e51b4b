package io.pgas.stress.lifecycle;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.GlobalMemory;
import io.pgas.GlobalPtr;
import io.pgas.Pgas;
import io.pgas.Segment;
import io.pgas.Window;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalQueue;
import io.pgas.testing.Child;
import io.pgas.testing.Layout;
import io.pgas.testing.Ranks;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** No launcher ends these ranks, and the timeout is an hour. */
@Tag("processes")
class FailedJobTest {
    private static final String CAUSE = "java.lang.ArithmeticException: the root cause";

    /** Rank 0 throws. Each other rank waits for something of its own, so that it has no reason to hear of that. */
    static final class Thrower {
        static void main(String[] arguments) throws InterruptedException {
            try (Pgas pgas = Pgas.join();
                    Window window = pgas.createWindow(8);
                    Window _ = pgas.createWindow(8)) {
                int rank = pgas.rank();
                GlobalMemory memory = pgas.memory();
                var queue =
                        GlobalQueue.builder(pgas, "empty", Codec.LONG).home(3).open();
                pgas.barrier();
                switch (rank) {
                    case 0 -> throw new ArithmeticException("the root cause");
                    case 1 -> queue.take();
                    case 2 -> memory.waitUntil(window.pointer(rank), word -> word != 0, Duration.ofHours(1));
                    default -> {
                        while (memory.getLong(window.pointer(rank)) == 0) {
                            Thread.sleep(1);
                        }
                    }
                }
            } catch (ArithmeticException failure) {
                if (arguments.length > 0) {
                    System.exit(Integer.parseInt(arguments[0]));
                }
                throw failure;
            }
        }
    }

    /** Rank 0 closes at once and exits. Rank 1 reads its memory when told to. */
    static final class EarlyLeaver {
        static void main(String[] arguments) {
            try (Pgas pgas = Pgas.join();
                    Window window = pgas.createWindow(8)) {
                pgas.memory().putLong(window.pointer(pgas.rank()), 40 + pgas.rank());
                if (pgas.rank() == 1) {
                    IO.readln();
                    IO.println("read " + pgas.memory().getLong(window.pointer(0)));
                }
            }
            IO.println("closed");
            if (arguments[0].equals("exit")) {
                System.exit(0);
            } else if (arguments[0].equals("rejoin")) {
                try (Pgas pgas = Pgas.join()) {
                    pgas.barrier();
                }
            }
        }
    }

    /** Relies on a window's close as a barrier, though rank 1 comes late to it. */
    static final class LateWriter {
        static void main(String[] arguments) throws Exception {
            try (Pgas pgas = Pgas.join();
                    Window results = pgas.createWindow(8)) {
                GlobalMemory memory = pgas.memory();
                try (Segment input = pgas.attach(8);
                        Window _ = pgas.createWindow(8)) {
                    memory.putLong(input.pointer(), 7);
                    GlobalPtr firstInput = pgas.broadcast(0, input.pointer());
                    if (pgas.rank() == 1) {
                        IO.readln();
                        memory.putLong(results.pointer(0), memory.getLong(firstInput));
                    }
                }
                Runnable read = () -> IO.println("read " + memory.getLong(results.pointer(0)));
                AutoCloseable report = new AutoCloseable() {
                    @Override
                    public void close() {
                        read.run();
                    }
                };
                IO.println("returned");
                switch (arguments[0]) {
                    case "in a close method" -> report.close();
                    case "on a new thread" -> Thread.ofVirtual().start(read).join();
                    default -> read.run();
                }
            }
        }
    }

    /** Rank 0 throws, and a resource of the program's own then makes a call, while rank 1 waits for its signal. */
    static final class CallerInClose {
        static void main() throws Exception {
            try (Pgas pgas = Pgas.join();
                    AutoCloseable _ = new AutoCloseable() {
                        @Override
                        public void close() {
                            pgas.attach(8);
                        }
                    };
                    Window window = pgas.createWindow(8)) {
                if (pgas.rank() == 0) {
                    throw new ArithmeticException("the root cause");
                }
                pgas.memory().waitUntil(window.pointer(1), word -> word != 0, Duration.ofHours(1));
            }
        }
    }

    /** Rank 0 swallows its exception, while rank 1 waits for its signal. */
    static final class Swallower {
        static void main() {
            try (Pgas pgas = Pgas.join();
                    Window window = pgas.createWindow(8)) {
                if (pgas.rank() == 0) {
                    throw new ArithmeticException();
                }
                pgas.memory().waitUntil(window.pointer(1), word -> word != 0, 0);
            } catch (ArithmeticException swallowed) {
                IO.println("swallowed");
            }
        }
    }

    @ParameterizedTest
    @MethodSource("io.pgas.testing.Layout#all")
    @Tag("slow")
    void anExceptionComesOutAndEndsEveryRankWhateverItWaitsIn(Layout layout) {
        try (Ranks ranks = start(4, layout, Thrower.class)) {
            assertTrue(ranks.rank(0).awaitFailure().contains("\"main\" " + CAUSE), ranks.transcript());
            assertOthersEndWith(ranks, CAUSE);
        }
    }

    @Test
    @Tag("slow")
    void soDoesAnExitWithAnError() {
        try (Ranks ranks = start(4, Layout.SHM, Thrower.class, "3")) {
            assertEquals(3, ranks.rank(0).awaitExit());
            assertOthersEndWith(ranks, "it exited with status 3");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"return", "exit", "rejoin"})
    @Tag("slow")
    void aRankThatHasClosedServesUntilAllHave(String ending) {
        try (Ranks ranks = start(2, Layout.AERON, EarlyLeaver.class, ending)) {
            ranks.rank(0).awaitLine("closed");
            ranks.rank(1).send("go");

            assertEquals("40", ranks.rank(1).awaitLine("read"));
            ranks.awaitSuccess();
            assertEquals(List.of(), ranks.heaps().contents());
        }
    }

    @Test
    void aSignalEndsARankThatIsOnlyWaitingToExit() {
        try (Ranks ranks = start(2, Layout.SHM, EarlyLeaver.class, "exit")) {
            Child leaver = ranks.rank(0);
            leaver.awaitLine("closed");
            leaver.signal("TERM");

            assertTrue(List.of(0, 143).contains(leaver.awaitExit()), ranks.transcript());
            assertTrue(ranks.rank(1).isAlive());
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"directly", "in a close method", "on a new thread"})
    void aWindowsCloseThatReturnedEarlyStillOrdersWhatFollows(String reading) {
        try (Ranks ranks = start(2, Layout.SHM, LateWriter.class, reading)) {
            ranks.rank(0).awaitLine("returned");
            // Gives a read that does not wait the time to come first.
            LockSupport.parkNanos(Duration.ofMillis(300).toNanos());
            ranks.rank(1).send("go");

            assertEquals("7", ranks.rank(0).awaitLine("read"));
            ranks.awaitSuccess();
        }
    }

    @Test
    @Tag("slow")
    void aCallInTheProgramsOwnCloseHoldsAnExceptionBackOnlyUntilTheTimeout() {
        try (Ranks ranks = new Ranks(2, Layout.SHM)) {
            ranks.program(CallerInClose.class).start(1);
            ranks.env("PGAS_TIMEOUT", "4s").program(CallerInClose.class).start(0);

            assertTrue(ranks.rank(0).awaitFailure().contains("\"main\" " + CAUSE), ranks.transcript());
            assertOthersEndWith(ranks, CAUSE);
        }
    }

    @Test
    void aWaiterLearnsThatItsWriterHasClosedThoughAWindowIsStillClosing() {
        try (Ranks ranks = start(2, Layout.AERON, Swallower.class)) {
            assertTrue(ranks.rank(1).awaitFailure().contains("rank 0 has closed"), ranks.transcript());
            ranks.awaitSuccess(0);
        }
    }

    private static Ranks start(int size, Layout layout, Class<?> program, String... arguments) {
        Ranks ranks = new Ranks(size, layout).env("PGAS_TIMEOUT", "1h");
        ranks.program(program, arguments).startAll();
        return ranks;
    }

    private static void assertOthersEndWith(Ranks ranks, String cause) {
        for (int rank = 1; rank < ranks.size(); rank++) {
            String errors = ranks.rank(rank).awaitFailure();
            assertTrue(errors.contains("rank 0 has failed, which ends the job: " + cause), ranks.transcript());
        }
        assertEquals(List.of(), ranks.heaps().contents());
    }
}
