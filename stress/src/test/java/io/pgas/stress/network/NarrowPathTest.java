package io.pgas.stress.network;

import static io.pgas.stress.network.Copier.copy;
import static io.pgas.stress.network.Copier.start;

import io.pgas.testing.Hosts;
import io.pgas.testing.Needs;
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
}
