package io.pgas.collections.format;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.PgasException;
import io.pgas.internal.heap.HeapHeader;
import io.pgas.testing.Child;
import io.pgas.testing.Layout;
import io.pgas.testing.PageArchive;
import io.pgas.testing.Program;
import io.pgas.testing.Ranks;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Runs the release of format 1 itself, whose classes are in {@code pgas.release.classes}. The layer {@code stored} starts this. */
class ReleasedFormatRuns {
    private static final long LONGEST_WRITING_MILLIS = 600;

    /** With {@code pgas.release.fixture}, the last round is saved in that directory, in the form of {@link KilledFixture}. */
    @Test
    void aKilledServiceHoldsAfterTheMigrationWhatThatReleaseFindsInIt() throws IOException, InterruptedException {
        for (int round = Integer.getInteger("pgas.release.rounds", 1); round > 0; round--) {
            try (Ranks ranks = new Ranks(ChurnedService.SIZE, Layout.SHM)) {
                Path base = ranks.heaps().path();
                writeAndKill(ranks);
                Path copy = ranks.newHeapDirectory().path();
                Child.run(List.of(
                        "cp",
                        "-a",
                        "--sparse=always",
                        KilledFixture.directory(base).toString(),
                        copy.toString()));
                Child lister = released(ranks, copy, "list").startClient("lister");
                lister.awaitSuccess();
                saveIfAsked(base, lister.output());
                KilledFixture.assertOpensAs(lister.output(), base);
            }
        }
    }

    @Test
    void aClientOfThatReleaseHoldsTheMigrationUpAndIsRefusedAfterIt() throws IOException, InterruptedException {
        try (Ranks ranks = new Ranks(ChurnedService.SIZE, Layout.SHM)) {
            Path base = ranks.heaps().path();
            KilledFixture.unpack(base);
            Child client = released(ranks, base, "client").startClient("client");
            client.awaitLine("mapped");
            String refusal = assertThrows(PgasException.class, () -> ChurnedService.start(base, 0))
                    .getMessage();
            assertTrue(refusal.contains("mapped by a process of an earlier release"), refusal);
            client.kill();

            KilledFixture.assertOpensWhole(base);
            refusal = released(ranks, base, "client").startClient("late client").awaitFailure();
            assertTrue(refusal.contains("has heap format " + HeapHeader.FORMAT), refusal);
        }
    }

    private static void writeAndKill(Ranks ranks) throws InterruptedException {
        for (int rank = 0; rank < ranks.size(); rank++) {
            released(ranks, ranks.heaps().path(), Integer.toString(rank)).start(rank);
        }
        ranks.awaitLineFromAll("writing");
        Thread.sleep(ThreadLocalRandom.current().nextLong(LONGEST_WRITING_MILLIS / 2, LONGEST_WRITING_MILLIS));
        IntStream.range(0, ranks.size()).forEach(rank -> ranks.rank(rank).kill());
    }

    private static Program released(Ranks ranks, Path base, String role) {
        return ranks.program(ChurnedService.class, base.toString(), role)
                .classPath(System.getProperty("pgas.release.classes")
                        + File.pathSeparator
                        + Path.of("target", "test-classes"));
    }

    private static void saveIfAsked(Path base, List<String> listing) throws IOException {
        String directory = System.getProperty("pgas.release.fixture");
        if (directory != null) {
            PageArchive.write(
                    KilledFixture.directory(base), Files.newOutputStream(Path.of(directory, KilledFixture.PAGES)));
            Files.write(Path.of(directory, KilledFixture.LISTING), listing);
        }
    }
}
