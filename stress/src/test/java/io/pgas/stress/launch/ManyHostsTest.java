package io.pgas.stress.launch;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.samples.KmerCount;
import io.pgas.samples.LinkedList;
import io.pgas.testing.Child;
import io.pgas.testing.Hosts;
import io.pgas.testing.Layout;
import io.pgas.testing.Needs;
import io.pgas.testing.Network;
import io.pgas.testing.Ranks;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Ranks on hosts that share nothing but a network, and in containers that share more or less than they seem to. */
@Tag("processes")
class ManyHostsTest {
    @Test
    void theLinkedListSpansHosts() {
        try (Hosts hosts = new Hosts(4, 2)) {
            hosts.startAll(LinkedList.class);
            hosts.ranks().awaitSuccess();

            Child first = hosts.ranks().rank(0);
            assertEquals("[32, 32, 32, 32]", first.awaitLine("nodes per rank:"));
            assertEquals("{OWN=1, MAPPED=1, AERON=2}", first.awaitLine("routes from rank 0:"));
        }
    }

    @Test
    void kmersCountedAcrossHostsAreThoseOfOneRank(@TempDir Path directory) throws IOException {
        StringBuilder fasta = new StringBuilder(">random\n");
        new Random(1).ints(20_000, 0, 4).forEach(base -> fasta.append("ACGT".charAt(base)));
        String file = Files.writeString(directory.resolve("random.fa"), fasta).toString();
        try (Hosts hosts = new Hosts(4, 2)) {
            hosts.startAll(KmerCount.class, "-k", "7", file);
            hosts.ranks().awaitSuccess();

            List<String> counted = hosts.ranks().output();
            assertTrue(counted.toString().contains("19994"), counted.toString());
            assertEquals(Ranks.run(1, Layout.SHM, KmerCount.class, "-k", "7", file), counted);
        }
    }

    @Test
    void containersWithOneNameButTheirOwnSharedMemoryUseAeron() {
        assertEquals(List.of("AERON", "AERON"), runContainers("hostname twin && mount -t tmpfs none \"$PGAS_DIR\""));
    }

    @Test
    void containersWithTwoNamesButOneDirectoryMapEachOther() {
        assertEquals(List.of("MAPPED", "MAPPED"), runContainers("hostname \"box-$PGAS_RANK\""));
    }

    @Test
    void bindAndAdvertiseWinOverAnInterfaceThatLeadsNowhere() {
        try (Hosts hosts = new Hosts(2, 2)) {
            Network network = hosts.network();
            // Each host's first addresses are useless, and only a second network joins them.
            network.partition(0, 1);
            network.run(0, "ip", "address", "add", "10.78.0.1/24", "dev", "eth0");
            network.run(1, "ip", "address", "add", "10.78.0.2/24", "dev", "eth0");
            hosts.ranks().env("PGAS_SEEDS", "10.78.0.1:" + Hosts.PORT);

            hosts.program(0, Neighbour.class).env("PGAS_BIND", "10.78.0.1").start(0);
            hosts.program(1, Neighbour.class)
                    .env("PGAS_BIND", "0.0.0.0")
                    .env("PGAS_ADVERTISE", "10.78.0.2")
                    .start(1);

            hosts.ranks().awaitSuccess();
            assertEquals(List.of("AERON", "AERON"), hosts.ranks().output());
        }
    }

    @Test
    void anUnreachablePeerFailsByTheDeadlineNamingItsAddress() {
        try (Hosts hosts = new Hosts(2, 2)) {
            hosts.network().partition(0, 1);
            hosts.ranks().env("PGAS_TIMEOUT", "1s");
            hosts.startAll(Neighbour.class);

            String errors = hosts.ranks().rank(1).awaitFailure();

            assertTrue(errors.contains("RankUnavailableException: rank 0"), errors);
            assertTrue(errors.contains(hosts.network().address(0) + ":" + Hosts.PORT), errors);
        }
    }

    private static List<String> runContainers(String setUp) {
        Needs.programs("hostname");
        try (Network network = Network.of(1);
                Ranks ranks = new Ranks(2, Layout.AUTO).env("PGAS_SEEDS", "127.0.0.1:" + Hosts.PORT)) {
            ranks.program(Neighbour.class)
                    .prefix(network.on(0))
                    .prefix(List.of("unshare", "--uts", "--mount", "sh", "-c", setUp + " && exec \"$@\"", "sh"))
                    .startAll();
            ranks.awaitSuccess();
            return ranks.output();
        }
    }
}
