package io.pgas.stress.network;

import static io.pgas.stress.network.Copier.copy;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.testing.Hosts;
import io.pgas.testing.Network;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.UUID;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Long copies between hosts are exact, whatever the path is like. */
@Tag("processes")
@Tag("slow")
class ImpairedPathTest {
    private static final String GROWN = "has a long delay";
    private static final int MOST_COPIES_TO_GROW = 10;

    @Test
    void copiesShareSystemCallsAndAreNotRepeatedAtABottleneck() {
        try (Hosts hosts = new Hosts(2, 2)) {
            Network network = hosts.network();
            Copier.start(hosts);
            copy(hosts);
            long packets = sent(network, "packets");
            assertTrue(packets < Copier.BYTES_PUT / 1408 / 2, packets + " packets went through the kernel");

            network.limitRate(0, "200mbit", "32kb");
            long before = sent(network, "bytes");
            copy(hosts);
            copy(hosts);
            double ratio = (sent(network, "bytes") - before) / (2.0 * Copier.BYTES_PUT);
            assertTrue(ratio < 1.25, ratio + " times the payload was sent");

            crossEachImpairment(hosts);
        }
    }

    @Test
    void sealedCopiesAreExactToo(@TempDir Path directory) throws IOException {
        Path secret =
                Files.writeString(directory.resolve("secret"), UUID.randomUUID().toString());
        Files.setPosixFilePermissions(secret, PosixFilePermissions.fromString("rw-------"));
        try (Hosts hosts = new Hosts(2, 2)) {
            hosts.ranks().env("PGAS_ALLOW_INSECURE", "false").env("PGAS_SECRET_FILE", secret.toString());
            Copier.start(hosts);
            copy(hosts);
            crossEachImpairment(hosts);
        }
    }

    @Test
    void aLinkWithALongDelayGetsLongerTerms() {
        try (Hosts hosts = new Hosts(2, 2)) {
            hosts.network().delay(1, 10);
            Copier.start(hosts);
            for (int round = 0;
                    round < MOST_COPIES_TO_GROW
                            && !hosts.ranks().rank(1).errors().contains(GROWN);
                    round++) {
                copy(hosts);
            }
            hosts.ranks().rank(1).awaitError(GROWN);
            copy(hosts);
        }
    }

    /** Each impairment adds to those before it. */
    private static void crossEachImpairment(Hosts hosts) {
        Network network = hosts.network();
        network.disableOffloads();
        copy(hosts);
        network.losePackets(0, 1);
        network.losePackets(1, 1);
        copy(hosts);
        network.delay(1, 1);
        copy(hosts);
        for (int host = 0; host < 2; host++) {
            network.run(host, "ip", "link", "set", "eth0", "mtu", "1280");
        }
        copy(hosts);
    }

    private static long sent(Network network, String counter) {
        return Long.parseLong(network.run(1, "cat", "/sys/class/net/eth0/statistics/tx_" + counter)
                .getFirst());
    }
}
