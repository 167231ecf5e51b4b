package io.pgas.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.Pgas;
import io.pgas.PgasConfig;
import io.pgas.cli.internal.PgasCommand;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalMap;
import io.pgas.testing.Child;
import io.pgas.testing.Layout;
import io.pgas.testing.Ports;
import io.pgas.testing.Program;
import io.pgas.testing.Ranks;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("processes")
class OperatorCommandsTest {
    @Test
    void anOperatorServesInspectsAndCleansAService() {
        String seed = "127.0.0.1:" + Ports.free();
        try (Ranks ranks = new Ranks(2, Layout.AUTO).env("PGAS_SEEDS", seed)) {
            Child near = command(ranks, "serve").start(0);
            Child far = command(
                            ranks,
                            "serve",
                            "--dir",
                            ranks.newHeapDirectory().path().toString())
                    .start(1);
            near.awaitLine("rank 1 is up (incarnation 1)");
            PgasConfig client = PgasConfig.builder()
                    .client()
                    .cluster(ranks.cluster())
                    .directory(ranks.heaps().path())
                    .seeds(List.of(seed))
                    .build();
            try (Pgas pgas = Pgas.join(client)) {
                GlobalMap.open(pgas, "caf\u00e9 \"menu\"", Codec.STRING, Codec.LONG)
                        .put("tea", 3L);
            }

            // With the settings of rank 0, as when it is run in that rank's container.
            String json = output(command(ranks, "status", "--json").start(0));
            assertContains(json, "{\"rank\": 0, \"state\": \"up\", \"route\": \"mapped\", \"address\": \"" + seed);
            assertContains(json, "{\"rank\": 1, \"state\": \"up\", \"route\": \"aeron\"");
            assertContains(json, "{\"name\": \"caf\\u00e9 \\u0022menu\\u0022\", \"kind\": \"map\"");
            assertContains(command(ranks, "clean", ranks.cluster()).start(0).awaitFailure(), "rank 0 is running");

            far.signal("TERM");
            far.awaitSuccess();
            near.awaitLine("rank 1 has closed");
            near.kill();
            String table = output(command(ranks, "status", "--timeout", "1s").start(0));
            assertContains(table, "0 of 2 ranks up");
            assertContains(table.replaceAll(" +", " "), "\n0 down mapped ");
            assertContains(table.replaceAll(" +", " "), "\n1 down - ");

            assertContains(output(command(ranks, "clean").start(0)), "kept the service '" + ranks.cluster());
            assertContains(
                    command(ranks, "clean", "../" + ranks.cluster()).start(0).awaitFailure(), "holds no service");
            assertContains(output(command(ranks, "clean", ranks.cluster()).start(0)), "removed");
            assertEquals(List.of(), ranks.heaps().contents());
        }
    }

    private static Program command(Ranks ranks, String... arguments) {
        return ranks.program(PgasCommand.class, arguments);
    }

    private static String output(Child command) {
        command.awaitSuccess();
        return String.join("\n", command.output());
    }

    private static void assertContains(String text, String part) {
        assertTrue(text.contains(part), text);
    }
}
