package io.pgas.cli;

import static io.pgas.testing.Installation.TEST_CLASSES;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.Pgas;
import io.pgas.RankUnavailableException;
import io.pgas.Window;
import io.pgas.testing.Await;
import io.pgas.testing.Child;
import io.pgas.testing.Installation;
import io.pgas.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** However a job ends, the cause is named, and no process and no file is left. */
@Tag("processes")
class JobEndTest {
    private static final int SIZE = 3;
    private static final Duration FOREVER = Duration.ofHours(1);

    private final Scratch heaps = Scratch.inSharedMemory();
    private final Map<Integer, ProcessHandle> ranks = new TreeMap<>();
    private Child job;

    /** Once rank 0 has read a line, rank 2 does what the argument says, and the others wait for it in a barrier. */
    static final class Saboteur {
        static void main(String[] arguments) throws InterruptedException {
            String plan = arguments[0];
            try (Pgas pgas = Pgas.join()) {
                pgas.barrier();
                IO.println(
                        "ready " + pgas.rank() + " " + ProcessHandle.current().pid());
                IO.readln();
                pgas.barrier();
                if (pgas.rank() == 2) {
                    misbehave(plan);
                    return;
                }
                if (pgas.rank() == 1 && plan.equals("throw-unnoticed")) {
                    Thread.sleep(FOREVER);
                }
                try {
                    pgas.barrier();
                } catch (RankUnavailableException lost) {
                    if (plan.equals("throw-unnoticed")) {
                        lost.printStackTrace();
                        System.exit(1);
                    }
                    throw new IllegalStateException("wrapped", lost);
                }
            }
        }

        private static void misbehave(String plan) {
            switch (plan) {
                case "exit" -> System.exit(7);
                case "leave" -> {}
                default -> {
                    // The rank that began it all is the last to exit, and has a thread that would keep it alive.
                    Runtime.getRuntime().addShutdownHook(new Thread(() -> linger(Duration.ofMillis(500))));
                    new Thread(() -> linger(FOREVER)).start();
                    throw new ArithmeticException("the root cause");
                }
            }
        }

        private static void linger(Duration time) {
            try {
                Thread.sleep(time);
            } catch (InterruptedException interrupted) {
                throw new IllegalStateException(interrupted);
            }
        }
    }

    /** Rank 2 throws out of a window while the others are at its fence. */
    static final class WindowLeaver {
        static void main() {
            try (Pgas pgas = Pgas.join();
                    Window window = pgas.createWindow(8)) {
                if (pgas.rank() == 2) {
                    // It is the last to exit.
                    Runtime.getRuntime().addShutdownHook(new Thread(() -> Saboteur.linger(Duration.ofMillis(500))));
                    throw new ArithmeticException("the root cause");
                }
                window.fence();
            }
        }
    }

    @Test
    void theRankThatThrewOutOfAWindowIsNamed() {
        ProcessBuilder builder =
                Installation.command("run", "-n", "3", "-cp", TEST_CLASSES, WindowLeaver.class.getName());
        builder.environment().put("PGAS_DIR", heaps.path().toString());
        job = Child.start("pgas", builder);

        assertEnds(1, "pgas: rank 2 failed with exit status 1: java.lang.ArithmeticException: the root cause");
    }

    @AfterEach
    void killWhatAFailedTestLeft() {
        job.close();
        ranks.values().forEach(ProcessHandle::destroyForcibly);
        heaps.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"throw", "throw-unnoticed"})
    void theRankThatThrewIsNamedThoughOthersExitBeforeIt(String plan) {
        start(plan).send("go");

        assertEnds(1, "pgas: rank 2 failed with exit status 1: java.lang.ArithmeticException: the root cause");
    }

    @Test
    void aRanksExitStatusIsTheJobs() {
        start("exit").send("go");

        assertEnds(7, "pgas: rank 2 failed with exit status 7");
    }

    @Test
    void aRankThatLeftEarlyIsNamedByThoseThatNeededIt() {
        start("leave").send("go");

        assertTrue(job.awaitFailure().contains("RankUnavailableException: rank 2"), job.transcript());
        assertNothingIsLeft();
    }

    @Test
    void aKilledRankIsNamedWithItsSignal() {
        start("leave");
        ranks.get(1).destroyForcibly();

        assertEnds(137, "pgas: rank 1 was killed by SIGKILL (exit status 137)");
    }

    @Test
    void controlCEndsEveryRankAndBlamesNone() {
        start("leave");
        // A terminal signals the whole process group.
        Child.run(List.of("sh", "-c", "kill -s INT -- -$0", Long.toString(job.pid())));

        assertEquals(130, job.awaitExit());
        assertFalse(job.errors().contains("pgas: "), job.transcript());
        assertNothingIsLeft();
    }

    @Test
    @Tag("slow")
    void terminatingTheLauncherEndsEvenAStoppedRank() {
        start("leave");
        stopRank(1);
        job.signal("TERM");

        assertEquals(143, job.awaitExit());
        assertNothingIsLeft();
    }

    @Test
    void killingTheLauncherEndsEvenAStoppedRank() {
        start("leave");
        stopRank(1);
        job.kill();

        Await.until(() -> ranks.values().stream().noneMatch(JobEndTest::isRunning), () -> "the ranks are gone");
        Await.until(() -> heaps.path().toFile().list().length == 0, () -> "the files are gone");
    }

    private Child start(String plan) {
        // Its own process group, and SIGINT as a terminal leaves it, even if the tests run in the background.
        ProcessBuilder builder = Installation.commandUnder(
                List.of("setsid", "env", "--default-signal=INT"),
                "run",
                "-n",
                Integer.toString(SIZE),
                "-cp",
                TEST_CLASSES,
                Saboteur.class.getName(),
                plan);
        builder.environment().put("PGAS_DIR", heaps.path().toString());
        job = Child.start("pgas", builder);
        while (ranks.size() < SIZE) {
            String[] rankAndPid = job.awaitLine("ready").split(" ", 2);
            ranks.put(
                    Integer.parseInt(rankAndPid[0]),
                    ProcessHandle.of(Long.parseLong(rankAndPid[1])).orElseThrow());
        }
        assertFalse(heaps.contents().isEmpty());
        return job;
    }

    private void stopRank(int rank) {
        Child.run(List.of(
                "sh", "-c", "kill -s STOP $0", Long.toString(ranks.get(rank).pid())));
    }

    private void assertEnds(int status, String lastLine) {
        assertEquals(status, job.awaitExit(), job.transcript());
        assertEquals(lastLine, job.errors().lines().toList().getLast(), job.transcript());
        assertNothingIsLeft();
    }

    private void assertNothingIsLeft() {
        assertEquals(
                List.of(), ranks.values().stream().filter(JobEndTest::isRunning).toList());
        assertEquals(List.of(), heaps.contents());
    }

    /** An orphan stays a zombie where the first process reaps none, as in many containers. */
    private static boolean isRunning(ProcessHandle process) {
        try {
            return process.isAlive()
                    && !Files.readString(Path.of("/proc/" + process.pid() + "/stat"))
                            .contains(") Z ");
        } catch (IOException gone) {
            return false;
        }
    }
}
