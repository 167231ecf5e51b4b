package io.pgas.stress.network;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.testing.Layout;
import io.pgas.testing.Needs;
import io.pgas.testing.Network;
import io.pgas.testing.Ranks;
import java.time.Duration;
import java.util.Collections;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Each add is applied once, whatever the network loses. Every rank is a process in a network namespace of its own. */
@Tag("processes")
@Tag("slow")
class LossyNetworkTest {
    private static final Duration PAST_THE_IMAGE_TIMEOUT = Duration.ofSeconds(11);
    private static final int PORT = 7400;

    @Test
    void aMillionAddsSumExactlyWithATenthOfThePacketsDropped() {
        try (Network network = Network.of(2);
                Ranks ranks = new Ranks(2, Layout.AERON)) {
            for (int host = 0; host < 2; host++) {
                network.losePackets(host, 10);
                countPackets(network, host, "arrived", -1);
                countPackets(network, host, "kept", 1);
            }
            start(ranks, network);
            ranks.rank(1).send("go on");
            assertExactSum(ranks);
            for (int host = 0; host < 2; host++) {
                long arrived = packets(network, host, "arrived");
                long dropped = arrived - packets(network, host, "kept");
                assertTrue(dropped > 100 && dropped > arrived / 15, dropped + " of " + arrived + " were dropped");
            }
        }
    }

    @Test
    void aMillionAddsSumExactlyAcrossAnOutageAndAPauseLongerThanTheImageTimeout() throws InterruptedException {
        Needs.programs("nft");
        try (Network network = Network.of(3);
                Ranks ranks = new Ranks(3, Layout.AERON)) {
            start(ranks, network);
            ranks.rank(1).awaitLine("under way");
            network.partition(0, 1);
            ranks.rank(2).pause();
            ranks.rank(1).send("go on");
            Thread.sleep(PAST_THE_IMAGE_TIMEOUT);
            network.heal();
            ranks.rank(2).resume();
            assertExactSum(ranks);
            // A stream is rejoined only after its image was lost.
            ranks.rank(0).awaitError("rejoined the stream from " + network.address(1));
            ranks.rank(1).awaitError("rejoined the stream from " + network.address(0));
        }
    }

    private static void start(Ranks ranks, Network network) {
        ranks.env("PGAS_SEEDS", network.address(0) + ":" + PORT).env("PGAS_ALLOW_INSECURE", "true");
        for (int rank = 0; rank < ranks.size(); rank++) {
            ranks.program(MillionAdds.class)
                    .prefix(network.on(rank))
                    .env("PGAS_DIR", ranks.newHeapDirectory().path().toString())
                    .env("PGAS_BIND", network.address(rank) + ":" + PORT)
                    .start(rank);
        }
    }

    private static void assertExactSum(Ranks ranks) {
        String million = Integer.toString(MillionAdds.ADDS);
        assertEquals(million, ranks.rank(1).awaitLine("distinct values"));
        assertEquals(Collections.nCopies(ranks.size(), million), ranks.awaitLineFromAll("sum"));
        ranks.awaitSuccess();
    }

    /** Counts UDP packets before (priority -1) or after (1) the rule that drops some. */
    private static void countPackets(Network network, int host, String chain, int priority) {
        network.run(
                host,
                "nft",
                "add table inet counts; add chain inet counts " + chain + " { type filter hook input priority "
                        + priority + "; }; add rule inet counts " + chain + " meta l4proto udp counter");
    }

    private static long packets(Network network, int host, String chain) {
        String listing = String.join("\n", network.run(host, "nft", "list chain inet counts " + chain));
        Matcher count = Pattern.compile("packets (\\d+)").matcher(listing);
        assertTrue(count.find(), listing);
        return Long.parseLong(count.group(1));
    }
}
