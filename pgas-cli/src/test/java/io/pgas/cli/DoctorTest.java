package io.pgas.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.Pgas;
import io.pgas.testing.Child;
import io.pgas.testing.Installation;
import io.pgas.testing.Layout;
import io.pgas.testing.Needs;
import io.pgas.testing.Network;
import io.pgas.testing.Ranks;
import io.pgas.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("processes")
class DoctorTest {
    static final class Holder {
        static void main() {
            try (Pgas pgas = Pgas.join()) {
                IO.println("joined " + pgas.rank());
                IO.readln();
            }
        }
    }

    @Test
    void aLiveJobIsInOrderAndADeadOnesFilesAreReportedAndKept() {
        try (Ranks ranks = new Ranks(1, Layout.SHM)) {
            Map<String, String> settings =
                    Map.of("PGAS_DIR", ranks.heaps().path().toString());
            Child rank = ranks.program(Holder.class).start(0);
            rank.awaitLine("joined");
            String healthy = examine(List.of(), settings, 0);
            for (String subject : List.of("JDK", "JVM options", "heap directory", "name resolution", "leftovers")) {
                assertTrue(healthy.contains("ok    " + subject), healthy);
            }
            assertTrue(healthy.contains("socket buffers"), healthy);

            rank.kill();

            assertFinds(examine(List.of(), settings, 0), "WARN", "leftovers", ranks.cluster(), "removes them");
            assertFalse(ranks.heaps().contents().isEmpty());
        }
    }

    @Test
    void aMisspeltSettingIsNamed() {
        assertFinds(examine(List.of(), Map.of("PGAS_SEED", "a:1"), 1), "FAIL", "settings", "PGAS_SEED ", "correct");
    }

    @Test
    void aMissingSecretFileIsNamed() {
        String report = examine(List.of(), Map.of("PGAS_SECRET_FILE", "/nowhere/secret"), 1);

        assertFinds(report, "FAIL", "settings", "/nowhere/secret", "correct");
    }

    @Test
    void aContainerWithLittleSharedMemoryAndNoLoopbackGetsRemedies() {
        Needs.root();
        String mount = "mount -t tmpfs -o size=64m none /dev/shm && exec \"$@\"";

        String report = examine(List.of("unshare", "--net", "--mount", "sh", "-c", mount, "sh"), Map.of(), 0);

        assertFinds(report, "WARN", "space", "64 MiB", "--shm-size");
        assertFinds(report, "WARN", "listening", "127.0.0.1", "ip link set lo up");
    }

    @Test
    void aDirectoryThatTheUserCannotWriteFails() {
        Needs.root();
        try (Scratch roots = Scratch.inSharedMemory()) {
            List<String> nobody = List.of("setpriv", "--reuid", "65534", "--regid", "65534", "--clear-groups");

            String report = examine(nobody, Map.of("PGAS_DIR", roots.path().toString()), 1);

            assertFinds(report, "FAIL", "heap directory", roots.path() + " cannot be written", "PGAS_DIR");
        }
    }

    @Test
    void namesAndAddressesThatPeersCouldNotUseAreFound(@TempDir Path directory) throws IOException {
        Path hosts = Files.writeString(directory.resolve("hosts"), "127.0.1.1 inward\n10.77.0.9 elsewhere\n");
        try (Network network = Network.of(1)) {
            String report = examine(
                    network.on(0),
                    Map.of(
                            "JAVA_OPTS", "-Djdk.net.hosts.file=" + hosts,
                            "PGAS_SEEDS", "elsewhere:7000,inward:7000,nowhere:7000",
                            "PGAS_ALLOW_INSECURE", "true"),
                    1);

            assertFinds(report, "WARN", "name resolution", "inward is 127.0.1.1", "/etc/hosts");
            assertFinds(report, "FAIL", "name resolution", "nowhere does not resolve", "DNS");
            assertFinds(report, "FAIL", "listening", "elsewhere:7000", "PGAS_BIND");
        }
    }

    private static String examine(List<String> prefix, Map<String, String> settings, int status) {
        ProcessBuilder builder = Installation.commandUnder(prefix, "doctor")
                .directory(Path.of("/").toFile());
        builder.environment().putAll(settings);
        try (Child doctor = Child.start("doctor", builder)) {
            assertEquals(status, doctor.awaitExit(), doctor.transcript());
            return String.join("\n", doctor.output());
        }
    }

    private static void assertFinds(String report, String severity, String subject, String observation, String remedy) {
        Pattern finding = Pattern.compile("%s +%s .*%s.*\n +remedy: .*%s"
                .formatted(severity, subject, Pattern.quote(observation), Pattern.quote(remedy)));
        assertTrue(finding.matcher(report).find(), report);
    }
}
