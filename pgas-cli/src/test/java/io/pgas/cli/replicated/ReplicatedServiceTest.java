package io.pgas.cli.replicated;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.internal.ordered.Survey;
import io.pgas.testing.Child;
import io.pgas.testing.Installation;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The life of a replicated service, as its operator leads it. {@link ReplicatedServiceRuns} has the rarer and longer days. */
@Tag("processes")
@Tag("slow")
class ReplicatedServiceTest {
    @Test
    void aServiceRestartsRefillsGrowsAndShrinksUnderLoadWithNoError() {
        try (Holders holders = new Holders()) {
            holders.awaitReady();
            Load load = new Load(holders.clientBeside(2));

            // A holder that leaves in good order runs no update twice.
            holders.stop(0);
            load.awaitProgress();
            Child unready = holders.run("status", "--ready");
            assertEquals(1, unready.awaitExit());
            assertContains(unready.output().toString(), "rank 0 does not answer");
            holders.start(0);
            holders.awaitReady();

            // An empty copy is never a source, though it comes as the primary of a third of the shards.
            holders.kill(1);
            holders.wipe(1);
            holders.start(1);
            load.awaitProgress();
            holders.awaitReady();

            holders.start(3);
            Survey grown = holders.awaitReady();
            assertTrue(grown.shards().stream()
                    .anyMatch(shard -> shard.members().getFirst().rank() == 3));
            load.awaitProgress();
            String status = holders.output("status");
            assertContains(status, "4 of 4 holders up, three copies, ready");
            assertContains(status, "map map 0-31");
            assertContains(holders.output("drain", "3"), "rank 3 holds nothing");
            Child drained = holders.holder(3);
            drained.awaitError("rank 3 has been drained");
            holders.kill(3);
            holders.awaitReady();

            load.stop();
            load.verify(holders.client());
            holders.stop(0, 1, 2);
            assertEquals(drained.errors(), holders.errors());
            assertEquals(
                    1,
                    drained.errors()
                            .lines()
                            .filter(line -> line.startsWith("WARNING"))
                            .count(),
                    drained::errors);
        }
    }

    @Test
    void programsHaveNothingOfReplicationOnTheirClassPath() {
        String path = Installation.outputOf("classpath").getFirst();
        assertContains(path, "pgas-core.jar");
        assertFalse(path.matches(".*/(ratis-|slf4j-|pgas-replication).*"), path);
    }

    private static void assertContains(String text, String part) {
        assertTrue(text.replaceAll(" +", " ").contains(part), text);
    }
}
