package io.pgas.stress.launch;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.testing.Hosts;
import io.pgas.testing.Network;
import io.pgas.testing.transport.ForwardingTransport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Ranks whose address records differ in length, in their fields, or in their version. */
@Tag("processes")
class UnlikeRanksTest {
    @TempDir
    Path directory;

    @Test
    void ranksWithIpv4Ipv6ALongNameAndUnknownFieldsConnect() throws IOException {
        try (Hosts hosts = new Hosts(4, 4)) {
            Network network = hosts.network();
            String longName = ("n".repeat(60) + ".").repeat(4) + "test";
            Path names = Files.writeString(directory.resolve("hosts"), network.address(2) + " " + longName + "\n");
            String resolver = "-Djdk.net.hosts.file=" + names;

            hosts.program(0, Neighbour.class).jvmOptions(resolver).start(0);
            hosts.program(1, Neighbour.class)
                    .jvmOptions(resolver, "-Djava.net.preferIPv6Addresses=true")
                    .env("PGAS_BIND", network.address6(1))
                    .start(1);
            hosts.program(2, Neighbour.class)
                    .jvmOptions(resolver)
                    .env("PGAS_ADVERTISE", longName)
                    .start(2);
            hosts.program(3, LaterNeighbour.class)
                    .jvmOptions(resolver)
                    .classPath(ForwardingTransport.classPathWith(OtherRelease.class, directory))
                    .start(3);

            hosts.ranks().awaitSuccess();
            assertEquals(Collections.nCopies(4, "AERON"), hosts.ranks().output());
        }
    }

    @Test
    void aVersionMismatchNamesBothVersions() throws IOException {
        try (Hosts hosts = new Hosts(2, 2)) {
            hosts.program(0, Neighbour.class).start(0);
            hosts.program(1, Neighbour.class)
                    .jvmOptions("-Dversion=7")
                    .classPath(ForwardingTransport.classPathWith(OtherRelease.class, directory))
                    .start(1);

            String errors = hosts.ranks().rank(1).awaitFailure();

            assertTrue(errors.contains("protocol version 7 and the other version 2"), errors);
        }
    }

    static final class LaterNeighbour {
        private LaterNeighbour() {}

        static void main() {
            Neighbour.main();
            assertTrue(OtherRelease.REWRITTEN.get() > 0, "no record had unknown fields");
        }
    }
}
