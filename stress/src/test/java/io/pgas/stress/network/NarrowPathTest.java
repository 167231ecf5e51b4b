package io.pgas.stress.network;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import io.pgas.GlobalPtr;
import io.pgas.Pgas;
import io.pgas.testing.Hosts;
import io.pgas.testing.Needs;
import java.lang.foreign.MemorySegment;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Long copies between hosts, on a path that carries 1,280 bytes to a packet. */
@Tag("processes")
@Tag("slow")
class NarrowPathTest {
    @Test
    void copiesCrossAPathThatStartsToDropLongPacketsInSilence() {
        try (Hosts hosts = new Hosts(2, 2)) {
            start(hosts);
            copy(hosts);
            drop(hosts, "meta length > 1280");
            copy(hosts);
        }
    }

    @Test
    void copiesCrossANarrowLinkThatDropsFragments() {
        try (Hosts hosts = new Hosts(2, 2)) {
            for (int host = 0; host < 2; host++) {
                hosts.network().run(host, "ip", "link", "set", "eth0", "mtu", "1280");
            }
            drop(hosts, "ip frag-off & 0x3fff != 0");
            start(hosts);
            copy(hosts);
        }
    }

    private static void start(Hosts hosts) {
        hosts.startAll(Copier.class);
        hosts.ranks().awaitLineFromAll("ready");
    }

    private static void copy(Hosts hosts) {
        hosts.ranks().rank(1).send("copy");
        hosts.ranks().rank(1).awaitLine("copied");
    }

    /** Drops packets as they arrive, before fragments are put together. */
    private static void drop(Hosts hosts, String match) {
        Needs.programs("nft");
        for (int host = 0; host < 2; host++) {
            hosts.network()
                    .run(
                            host,
                            "nft",
                            "add table ip narrow; add chain ip narrow wire { type filter hook prerouting priority -450; };"
                                    + " add rule ip narrow wire " + match + " drop");
        }
    }

    static final class Copier {
        private static final int BYTES = 1 << 20;

        static void main() {
            try (Pgas pgas = Pgas.join()) {
                GlobalPtr remote = pgas.broadcast(0, pgas.attach(BYTES).pointer());
                IO.println("ready");
                Random random = new Random(1);
                while (IO.readln() != null) {
                    byte[] sent = new byte[BYTES];
                    byte[] fetched = new byte[BYTES];
                    random.nextBytes(sent);
                    pgas.memory().put(remote, MemorySegment.ofArray(sent));
                    pgas.memory().get(remote, MemorySegment.ofArray(fetched));
                    assertArrayEquals(sent, fetched);
                    IO.println("copied");
                }
            }
        }
    }
}
