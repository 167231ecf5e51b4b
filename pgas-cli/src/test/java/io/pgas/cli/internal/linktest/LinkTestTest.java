package io.pgas.cli.internal.linktest;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.Pgas;
import io.pgas.testing.Await;
import io.pgas.testing.Child;
import io.pgas.testing.Hosts;
import io.pgas.testing.Installation;
import io.pgas.testing.Layout;
import io.pgas.testing.Ranks;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("processes")
class LinkTestTest {
    private static final Pattern LINK =
            Pattern.compile("\"from\": (\\d+), \"to\": (\\d+), \"state\": \"(\\w+)\"(?:, \"route\": \"(\\w+)\")?");

    @TempDir
    Path directory;

    /** Starts on a signal, so that a short timeout need not cover the others' JVMs starting. */
    static final class Gated {
        static void main(String[] arguments) throws InterruptedException {
            IO.println("ready");
            IO.readln();
            LinkTest.main(arguments);
        }
    }

    /** Takes part until another rank has begun to use its memory. */
    static final class Victim {
        static void main() {
            try (Pgas pgas = Pgas.join()) {
                Boards boards = new Boards(pgas, 65_536);
                IO.println("ready");
                Await.until(() -> pgas.memory().getLong(boards.counter(pgas.rank())) > 0, () -> "a peer adds");
                IO.println("in use");
                IO.readln();
                IO.readln();
            }
        }
    }

    @Test
    void anOddNumberOfRanksMeasureEveryLinkAndRetestTheSlowest() throws IOException {
        Path html = directory.resolve("report.html");

        List<String> output = Installation.outputOf(
                "run", "-n", "3", "linktest", "--retest", "6", "--json", json(), "--html", html.toString());

        assertEquals("All 6 links work", output.getLast());
        assertEquals("01=mapped 02=mapped 10=mapped 12=mapped 20=mapped 21=mapped", links());
        assertEquals(
                6,
                Files.readAllLines(Path.of(json())).stream()
                        .filter(line -> line.matches(".*\"retest\": \\{.*\"bytesPerSecond\": [1-9].*"))
                        .count());
        assertTrue(Files.readString(html).contains("<title>2 to 1: "));
    }

    @Test
    @Tag("slow")
    void aDeadLinkOfRankZeroIsShownAndTheRestAreMeasuredAcrossHosts() throws IOException {
        try (Hosts hosts = new Hosts(3, 3)) {
            Ranks ranks = hosts.ranks();
            ranks.env("PGAS_TIMEOUT", "4s")
                    .env(
                            "PGAS_SEEDS",
                            IntStream.range(0, 3)
                                    .mapToObj(host -> hosts.network().address(host) + ":" + Hosts.PORT)
                                    .collect(Collectors.joining(",")));
            hosts.network().partition(0, 2);
            hosts.startAll(Gated.class, "--warmup", "0", "--messages", "5", "--json", json());
            ranks.awaitLineFromAll("ready");
            ranks.sendToAll("go");

            assertEquals(1, ranks.rank(0).awaitExit(), ranks.transcript());
            assertEquals("01=aeron 02=dead 10=aeron 12=aeron 20=dead 21=aeron", links(), ranks.transcript());
            assertEquals("2 of 6 links are dead", ranks.rank(0).output().getLast());
            ranks.awaitSuccess(1, 2);
        }
    }

    @Test
    void linksAreMeasuredOneAtATimeWithinAndBetweenHosts() throws IOException {
        try (Hosts hosts = new Hosts(3, 2)) {
            hosts.startAll(LinkTest.class, "--serial", "--warmup", "0", "--messages", "5", "--json", json());
            hosts.ranks().awaitSuccess();

            assertEquals("01=mapped 02=aeron 10=mapped 12=aeron 20=aeron 21=aeron", links());
        }
    }

    @Test
    void whenRankZeroIsKilledTheNextReports() throws IOException {
        try (Ranks ranks = new Ranks(3, Layout.SHM)) {
            startWithVictim(ranks).kill();

            assertEquals("", ranks.rank(1).awaitLine("rank 0 is down or cut off"));
            assertEquals(1, ranks.rank(1).awaitExit());
            assertEquals("01=dead 02=dead 10=dead 12=mapped 20=dead 21=mapped", links());
            ranks.awaitSuccess(2);
        }
    }

    @Test
    @Tag("slow")
    void aStoppedRankWhoseMemoryStillAnswersHoldsNobodyUp() {
        try (Ranks ranks = new Ranks(3, Layout.SHM).env("PGAS_TIMEOUT", "2s")) {
            startWithVictim(ranks).pause();

            ranks.rank(1).awaitLine("4 of 6 links are dead");
            assertTrue(ranks.rank(1).errors().contains("rank 0 has shown no sign of life"), ranks.transcript());
        }
    }

    private Child startWithVictim(Ranks ranks) {
        Child victim = ranks.program(Victim.class).start(0);
        ranks.program(Gated.class, "--json", json()).start(1);
        ranks.program(Gated.class, "--json", json()).start(2);
        ranks.awaitLineFromAll("ready");
        ranks.sendToAll("go");
        victim.awaitLine("in use");
        return victim;
    }

    private String json() {
        return directory.resolve("links.json").toString();
    }

    private String links() throws IOException {
        return LINK.matcher(Files.readString(Path.of(json())))
                .results()
                .map(link -> link.group(1) + link.group(2) + "=" + link.group(link.group(4) == null ? 3 : 4))
                .collect(Collectors.joining(" "));
    }
}
