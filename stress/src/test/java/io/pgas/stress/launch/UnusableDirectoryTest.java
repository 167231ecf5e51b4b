package io.pgas.stress.launch;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.testing.Layout;
import io.pgas.testing.Needs;
import io.pgas.testing.Program;
import io.pgas.testing.Ranks;
import io.pgas.testing.Scratch;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** An ordinary user on a machine whose /dev/shm only root may write. */
@Tag("processes")
class UnusableDirectoryTest {
    @BeforeEach
    void needsRootToBecomeAnotherUser() {
        Needs.root();
    }

    @Test
    void eightRanksAsFourHostsFallBackWithOneWarningEach() {
        try (Scratch temporary = Scratch.onDisk();
                Ranks ranks = new Ranks(8, Layout.hosts(4))) {
            temporary.share();
            lockedOut(ranks).jvmOptions("-Djava.io.tmpdir=" + temporary.path()).startAll();
            ranks.awaitSuccess();

            for (int rank = 0; rank < ranks.size(); rank++) {
                assertEquals(
                        List.of(rank % 2 == 0 ? "MAPPED" : "AERON"),
                        ranks.rank(rank).output());
                List<String> warnings = ranks.rank(rank)
                        .errors()
                        .lines()
                        .filter(line -> line.contains("WARNING"))
                        .toList();
                assertEquals(1, warnings.size(), ranks.transcript());
                assertMentions(warnings.getFirst(), "/dev/shm", temporary.path().toString(), "PGAS_DIR");
            }
            assertEquals(List.of(), temporary.contents());
        }
    }

    @Test
    void aDirectoryThatTheUserChoseFailsNamingThePathTheCauseAndTheSetting() {
        try (Ranks ranks = new Ranks(2, Layout.AUTO)) {
            String errors =
                    lockedOut(ranks).env("PGAS_DIR", "/dev/shm").start(0).awaitFailure();

            assertMentions(errors, "/dev/shm", "permission denied", "PGAS_DIR");
        }
    }

    @Test
    void aTransportThatTheUserChoseFailsNamingThePathTheCauseAndTheSetting() {
        try (Ranks ranks = new Ranks(2, Layout.SHM)) {
            String errors = lockedOut(ranks).start(0).awaitFailure();

            assertMentions(errors, "/dev/shm", "permission denied", "PGAS_TRANSPORT");
        }
    }

    private static Program lockedOut(Ranks ranks) {
        String mount = "mount -t tmpfs -o mode=755 none /dev/shm && exec \"$@\"";
        return ranks.program(Neighbour.class)
                .without("PGAS_DIR")
                .prefix(List.of("unshare", "--mount", "sh", "-c", mount, "sh"))
                .asAnotherUser();
    }

    private static void assertMentions(String message, String... parts) {
        Stream.of(parts).forEach(part -> assertTrue(message.contains(part), "no " + part + " in: " + message));
    }
}
