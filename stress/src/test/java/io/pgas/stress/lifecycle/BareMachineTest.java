package io.pgas.stress.lifecycle;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.stress.peer.Peer;
import io.pgas.stress.peer.PeerProgram;
import io.pgas.testing.Installation;
import io.pgas.testing.Layout;
import io.pgas.testing.Needs;
import io.pgas.testing.Program;
import io.pgas.testing.Ranks;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Starting where something is missing: a network, a JVM option or a jar. */
@Tag("processes")
class BareMachineTest {
    private static final String LOADED_BY_ANY_LOOK_UP = "java.net.InetAddress$NameServiceAddresses";

    @Test
    void aJobOnOneHostNeedsNoInterfaceAndLooksUpNoName(@TempDir Path logs) throws IOException {
        Needs.root();
        String unresolvable = "hostname nowhere.invalid && exec \"$@\"";
        ProcessBuilder launch = Installation.commandUnder(
                List.of("unshare", "--net", "--uts", "sh", "-c", unresolvable, "sh"), "run", "-n", "2", "linked-list");
        launch.environment().put("JAVA_TOOL_OPTIONS", "-Xlog:class+load:file=" + logs.resolve("%p.log"));
        assertTrue(String.join("\n", Installation.outputOf(launch)).contains("MAPPED"));

        List<File> jvms = List.of(logs.toFile().listFiles());
        assertEquals(3, jvms.size(), "the launcher and two ranks");
        for (File log : jvms) {
            assertFalse(Files.readString(log.toPath()).contains(LOADED_BY_ANY_LOOK_UP), "a JVM looked up a name");
        }
    }

    @Test
    void aeronWithoutItsJvmOptionSaysWhatToAdd() {
        try (Ranks ranks = new Ranks(2, Layout.AERON)) {
            assertJoinFails(
                    ranks,
                    ranks.program(PeerProgram.class).withoutJvmOption("--add-opens"),
                    "add --add-opens java.base/jdk.internal.misc=ALL-UNNAMED");
        }
    }

    @Test
    void deniedNativeAccessSaysWhatToAdd() {
        try (Ranks ranks = new Ranks(1, Layout.SHM)) {
            assertJoinFails(
                    ranks,
                    ranks.program(PeerProgram.class)
                            .withoutJvmOption("--enable-native-access")
                            .jvmOptions("--illegal-native-access=deny"),
                    "add the JVM option --enable-native-access=ALL-UNNAMED");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "aeron-transport, io.pgas:aeron-transport",
        "aeron-driver, io.aeron:aeron-driver",
        "aeron-client, io.aeron:aeron-client",
        "agrona, org.agrona:agrona"
    })
    void aeronWithoutOneOfItsJarsSaysWhichToAdd(String jar, String coordinates) {
        try (Ranks ranks = new Ranks(2, Layout.AERON)) {
            assertJoinFails(ranks, ranks.program(PeerProgram.class).classPath(without(jar)), "add " + coordinates);
        }
    }

    @Test
    void sharedMemoryNeedsNeitherAeronNorItsOption() {
        try (Ranks ranks = new Ranks(2, Layout.AUTO)) {
            ranks.program(PeerProgram.class)
                    .withoutJvmOption("--add-opens")
                    .classPath(without("aeron-[a-z]+|agrona"))
                    .startAll();
            long word = new Peer(ranks.rank(0)).attach(8).bits();
            assertEquals("0", new Peer(ranks.rank(1)).ask("add", word, 1));
        }
    }

    private static void assertJoinFails(Ranks ranks, Program program, String remedy) {
        String first = program.start(0).awaitFailure().lines().findFirst().orElseThrow();
        assertTrue(first.contains("io.pgas.PgasException") && first.contains(remedy), ranks.transcript());
        assertEquals(List.of(), ranks.heaps().contents());
    }

    /** Drops the entries that lie in a directory whose name matches {@code artifact}. */
    private static String without(String artifact) {
        return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
                .filter(entry -> !entry.matches(".*/(" + artifact + ")/.*"))
                .collect(Collectors.joining(File.pathSeparator));
    }
}
