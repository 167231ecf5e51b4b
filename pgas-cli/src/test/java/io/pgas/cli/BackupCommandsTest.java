package io.pgas.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.Pgas;
import io.pgas.PgasConfig;
import io.pgas.PgasException;
import io.pgas.cli.internal.PgasCommand;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalList;
import io.pgas.testing.Await;
import io.pgas.testing.Child;
import io.pgas.testing.Layout;
import io.pgas.testing.Needs;
import io.pgas.testing.Ports;
import io.pgas.testing.Program;
import io.pgas.testing.Ranks;
import io.pgas.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The commands in processes of their own, on a host that maps no heap. */
@Tag("processes")
class BackupCommandsTest {
    private static final int ELEMENTS = 3000;

    @Test
    void aBackupIsPrivateAndWholeAndItsRestoreCanBeKilledAndRunAgain() throws IOException {
        Needs.programs("script");
        String seed = "127.0.0.1:" + Ports.free();
        try (Ranks ranks = new Ranks(1, Layout.AUTO).env("PGAS_SEEDS", seed);
                Scratch files = Scratch.onDisk();
                Pgas pgas = Pgas.join(PgasConfig.builder()
                        .mode(PgasConfig.Mode.SERVICE)
                        .rank(0)
                        .size(1)
                        .cluster(ranks.cluster())
                        .seeds(List.of(seed))
                        .directory(ranks.newHeapDirectory().path())
                        .build())) {
            List<Long> elements = LongStream.range(0, ELEMENTS).boxed().toList();
            GlobalList<Long> list = GlobalList.open(pgas, "list", Codec.LONG);
            list.addAll(elements);
            Path file = Files.writeString(files.path().resolve("last night"), "an earlier backup");

            // Without a service that answers, it waits with its file begun.
            Child killed = command(
                            ranks,
                            "backup",
                            file.toString(),
                            "--seeds",
                            "127.0.0.1:" + Ports.free(),
                            "--timeout",
                            "60s")
                    .startClient("killed backup");
            Await.until(() -> files.contents().size() == 2, killed::transcript);
            killed.kill();
            assertEquals("an earlier backup", Files.readString(file));

            Child backup = command(ranks, "backup", file.toString()).startClient("backup");
            backup.awaitLine("wrote 1 structure with 3,000 items");
            backup.awaitSuccess();
            assertEquals("", backup.errors());
            assertEquals(List.of(file), files.contents());
            assertEquals("rw-------", PosixFilePermissions.toString(Files.getPosixFilePermissions(file)));

            list.destroy();
            long served = pgas.metrics().getRequestsServed();
            killed = command(ranks, "restore", file.toString()).startClient("killed restore");
            Await.until(() -> pgas.metrics().getRequestsServed() > served + 100, killed::transcript);
            killed.kill();
            String refusal = assertThrows(PgasException.class, () -> GlobalList.open(pgas, "list", Codec.LONG))
                    .getMessage();
            assertTrue(refusal.contains("is being restored"), refusal);

            Child restore = command(ranks, "restore", file.toString())
                    .prefix(onTerminal())
                    .startClient("restore");
            restore.awaitSuccess();
            String screen = String.join("\n", restore.output());
            assertTrue(screen.contains("restoring: ") && screen.contains(" items of 3,000 ("), screen);
            assertTrue(screen.contains("restored 1 structure with 3,000 items"), screen);
            assertEquals(elements, List.copyOf(GlobalList.open(pgas, "list", Codec.LONG)));
        }
    }

    private static Program command(Ranks ranks, String... arguments) {
        return ranks.program(PgasCommand.class, arguments);
    }

    private static List<String> onTerminal() {
        return List.of("env", "SHELL=/bin/bash", "bash", "-c", "exec script -qec \"${*@Q}\" /dev/null", "bash");
    }
}
