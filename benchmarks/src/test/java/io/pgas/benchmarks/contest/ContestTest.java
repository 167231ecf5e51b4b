package io.pgas.benchmarks.contest;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.benchmarks.contest.Contest.Pace;
import io.pgas.benchmarks.contest.Deployment.Need;
import io.pgas.benchmarks.contest.Row.Entrant;
import io.pgas.benchmarks.report.RowResult;
import io.pgas.benchmarks.report.Sample;
import io.pgas.benchmarks.report.Score.Absence;
import io.pgas.benchmarks.report.Score.Cause;
import io.pgas.benchmarks.report.Unit;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The workers are shell scripts. */
@Tag("processes")
class ContestTest {
    private static final String ANSWERS = "while read -r line; do echo round took 7 9 NaN; done";

    private final List<Child> started = new ArrayList<>();

    @TempDir
    Path parent;

    private Site site;
    private Contest contest;

    @BeforeEach
    void open() throws IOException {
        site = new Site(parent);
        contest = new Contest(
                site, new Pace(3, Duration.ofMillis(1), Duration.ZERO), name -> !name.equals("unwanted"), _ -> {});
    }

    @AfterEach
    void close() {
        site.close();
    }

    @Test
    void contestantsTakeTurnsInAnOrderThatReverses() throws Exception {
        Path log = parent.resolve("log");
        String logs = "while read -r name _; do echo $name >>'" + log + "'; echo round took 1 1 1; done";
        contest.play(row(entrant("a", deployment(logs)), entrant("b", deployment(logs))), List.of());
        assertEquals("ab" + "ab" + "ba" + "ab", String.join("", Files.readAllLines(log)));
    }

    @Test
    void aDeploymentLastsUntilItsLastRow() throws Exception {
        Row row = row(entrant("a", deployment(ANSWERS)));
        RowResult result = contest.play(row, List.of(row));
        assertEquals(
                Collections.nCopies(3, new Sample(7, 9, Double.NaN)),
                result.scores().getFirst().rounds());
        assertTrue(started.getFirst().isAlive());
        contest.play(row, List.of());
        assertEquals(1, started.size());
        assertFalse(started.getFirst().isAlive());
    }

    @Test
    void aWrongResultIsReportedWithoutFiguresAndTheOthersGoOn() throws Exception {
        Deployment wrong =
                deployment("for round in 1 2; do read -r line; echo round took 1 1 1; done; read -r line; echo 2+2=5");
        RowResult result = contest.play(row(entrant("a", wrong), entrant("b", deployment(ANSWERS))), List.of());
        assertEquals(
                new Absence(Cause.FAILED, "it ended before it said round took: 2+2=5"),
                result.scores().getFirst().absence());
        assertEquals(List.of(), result.scores().getFirst().rounds());
        assertEquals(3, result.scores().getLast().rounds().size());
    }

    @Test
    void aMissingPeerIsNotStartedAndItsPackageIsNamed() throws Exception {
        Deployment missing = new Deployment("a", List.of(new Need("no-such-server", "some-package")), launch(ANSWERS));
        Deployment unwanted = new Deployment("unwanted", List.of(), launch(ANSWERS));
        RowResult result = contest.play(row(entrant("a", missing), entrant("b", unwanted)), List.of());
        assertTrue(result.scores().getFirst().absence().detail().endsWith("apt-get install some-package"));
        assertEquals(Cause.NOT_CHOSEN, result.scores().getLast().absence().cause());
        assertEquals(List.of(), started);
    }

    @Test
    void anInterruptedRunLeavesNoStoppedProcessAndNoFile() throws Exception {
        Row row = row(entrant("a", new Deployment("a", List.of(), group -> {
            launch("touch file; " + ANSWERS).into(group);
            group.stopBetweenTurns();
        })));
        contest.play(row, List.of(row));
        site.close();
        assertFalse(started.getFirst().isAlive());
        try (Stream<Path> left = Files.list(parent)) {
            assertEquals(List.of(), left.toList());
        }
        assertThrows(CancellationException.class, () -> contest.play(row, List.of()));
    }

    @Test
    void theNextRunRemovesAKilledRunsFilesButNotALiveOnes() throws IOException {
        Path live = site.newProcessGroup().directory();
        Path killed = Files.createDirectories(parent.resolve("pgas-benchmarks-999999999-1/heaps"));
        new Site(parent).close();
        assertFalse(Files.exists(killed.getParent()));
        assertTrue(Files.exists(live));
    }

    private Deployment deployment(String script) {
        return new Deployment("deployment", List.of(), launch(script));
    }

    private Deployment.Launch launch(String script) {
        return group -> started.add(group.addWorker(List.of("sh", "-c", script), Map.of()));
    }

    private static Entrant entrant(String name, Deployment deployment) {
        return new Entrant(name, deployment, AskedWork.named(name));
    }

    private static Row row(Entrant... entrants) {
        return new Row("row", "", Unit.TIME, List.of(entrants), List.of());
    }
}
