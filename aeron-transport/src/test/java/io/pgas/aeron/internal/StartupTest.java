package io.pgas.aeron.internal;

import static io.pgas.aeron.internal.Node.NO_NAMES;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.pgas.PgasException;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("processes")
class StartupTest {
    private static final String CLASS_PATH = System.getProperty("java.class.path");
    private static final String OPENS = "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED";
    private static final String LOOPBACK = "127.0.0.1";

    @TempDir
    Path directory;

    @TempDir
    Path logs;

    @Test
    void startingAndConnectingPrintNothing() throws Exception {
        assertEquals("connected\n", run(java(OPENS, CLASS_PATH, LOOPBACK)));
    }

    @Test
    void aMissingJvmOptionIsNamed() throws Exception {
        assertContains(
                "add --add-opens java.base/jdk.internal.misc=ALL-UNNAMED", run(java("-ea", CLASS_PATH, LOOPBACK)));
    }

    @ParameterizedTest
    @CsvSource({"aeron-driver, io.aeron", "aeron-client, io.aeron", "agrona, org.agrona"})
    void aMissingJarIsNamedWithItsVersion(String artifact, String group) throws Exception {
        var entries = Stream.of(CLASS_PATH.split(File.pathSeparator))
                .collect(Collectors.partitioningBy(
                        entry -> Path.of(entry).getFileName().toString().startsWith(artifact)));
        Path version = Path.of(entries.get(true).getFirst()).getParent().getFileName();
        String output = run(java(OPENS, String.join(File.pathSeparator, entries.get(false)), LOOPBACK));
        assertContains("add " + group + ":" + artifact + ":" + version + " to the class path", output);
    }

    @Test
    void aBusyPortIsNamed() {
        try (Node first = new Node(directory.resolve("first"))) {
            int port = first.transport.port();
            assertRefused(LOOPBACK, port, 0, "port " + port + " is in use");
        }
    }

    @Test
    void badSettingsAreNamed() {
        assertRefused("nowhere", 0, 0, "nowhere:0: the name does not resolve; set PGAS_BIND");
        assertRefused(LOOPBACK, 70_000, 0, "a port up to 65535");
        assertRefused(LOOPBACK, 0, 1184, "set PGAS_MTU to between 1216 and 65504");
    }

    @Test
    void anAddressThatThisHostLacksIsNamed() throws Exception {
        assertContains(
                "no interface that is up has that address", runIsolated("4m", java(OPENS, CLASS_PATH, "10.0.0.1")));
    }

    @Test
    void itNeedsNoRoomInItsFileSystem() throws Exception {
        assertContains("connected\n", runIsolated("4k", java(OPENS, CLASS_PATH, LOOPBACK)));
    }

    @Test
    void aLinkWaitsOutALackOfRoomForItsLog() throws Exception {
        String output = runIsolated("1m", java(OPENS, CLASS_PATH, LOOPBACK, "100000"));
        assertContains("trouble: the link to", output);
        assertContains("cannot reserve 200704 bytes", output);
        assertContains("connected\n", output);
    }

    private void assertRefused(String host, int port, int mtu, String expected) {
        Path parent = directory.resolve("refused");
        PgasException refusal =
                assertThrows(PgasException.class, () -> new Node(parent, host, port, mtu, 2, NO_NAMES).close());
        assertContains(expected, refusal.getMessage());
        assertTrue(!Files.exists(parent) || parent.toFile().list().length == 0, "nothing is left behind");
    }

    private static void assertContains(String expected, String actual) {
        assertTrue(actual.contains(expected), actual);
    }

    private List<String> java(String option, String classPath, String... arguments) {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "--enable-native-access=ALL-UNNAMED",
                option,
                "-cp",
                classPath,
                StartupProgram.class.getName(),
                directory.toString()));
        command.addAll(List.of(arguments));
        return command;
    }

    /** Runs a command with a network of its own and a tmpfs of the given size on the directory. */
    private String runIsolated(String size, List<String> program) throws Exception {
        String script = "ip link set lo up && mount -t tmpfs -o size=\"$1\" tmpfs \"$2\" && shift 2 && echo isolated"
                + " && exec \"$@\"";
        List<String> command = new ArrayList<>(
                List.of("env", "unshare", "-rmn", "sh", "-c", script, "sh", size, directory.toString()));
        command.addAll(program);
        String output = run(command);
        assumeTrue(
                output.startsWith("isolated") || Boolean.parseBoolean(System.getenv("CI")),
                "needs unshare, ip and user namespaces: " + output);
        return output;
    }

    private String run(List<String> command) throws IOException, InterruptedException {
        Path log = logs.resolve("output");
        Process process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            assertTrue(process.waitFor(30, TimeUnit.SECONDS), "the program never ended");
            return Files.readString(log);
        } finally {
            process.destroyForcibly();
        }
    }
}
