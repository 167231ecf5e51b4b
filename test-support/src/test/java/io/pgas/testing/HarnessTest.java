package io.pgas.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Other tests pass vacuously if the harness does not notice failures or cause faults. */
@Tag("processes")
class HarnessTest {
    static final class Obedient {
        static void main() throws IOException {
            IO.println("uid " + Files.getAttribute(Path.of("/proc/self"), "unix:uid"));
            IO.println("rank " + System.getenv("PGAS_RANK"));
            System.exit(Integer.parseInt(IO.readln()));
        }
    }

    /** Prints each datagram that it receives, and sends "ADDRESS TEXT" lines from its input. */
    static final class Postbox {
        static void main() throws IOException {
            try (DatagramSocket socket = new DatagramSocket(7000)) {
                Thread.ofPlatform().daemon().start(() -> receive(socket));
                IO.println("ready");
                for (String line = IO.readln(); line != null; line = IO.readln()) {
                    String[] words = line.split(" ", 2);
                    byte[] text = words[1].getBytes(UTF_8);
                    socket.send(new DatagramPacket(text, text.length, new InetSocketAddress(words[0], 7000)));
                    IO.println("sent");
                }
            }
        }

        private static void receive(DatagramSocket socket) {
            DatagramPacket packet = new DatagramPacket(new byte[100], 100);
            try {
                while (true) {
                    socket.receive(packet);
                    IO.println("got " + new String(packet.getData(), 0, packet.getLength(), UTF_8));
                }
            } catch (IOException closed) {
                IO.println("closed");
            }
        }
    }

    @Test
    void oneFailedRankFailsTheWaitWithEveryRanksOutputAndCloseLeavesNothing() {
        Ranks ranks = new Ranks(2, Layout.SHM);
        try (ranks) {
            ranks.program(Obedient.class).startAll();
            ranks.awaitLineFromAll("rank");
            ranks.rank(0).pause();
            ranks.rank(1).send("3");

            String message =
                    assertThrows(AssertionError.class, ranks::awaitSuccess).getMessage();

            assertTrue(message.contains("exit status 3") && message.contains("out| rank 0"), message);
        }
        assertFalse(ranks.rank(0).isAlive());
        assertFalse(Files.exists(ranks.heaps().path()));
    }

    @Test
    void aKilledRankStartsAgainAsAnotherUser() {
        Needs.root();
        try (Ranks ranks = new Ranks(1, Layout.SHM)) {
            ranks.program(Obedient.class).start(0).kill();
            assertEquals(137, ranks.rank(0).awaitExit());

            Child again = ranks.program(Obedient.class).asAnotherUser().start(0);

            assertEquals("65534", again.awaitLine("uid"));
            again.send("0");
            ranks.awaitSuccess();
        }
    }

    @Test
    void aPartitionOrTotalLossDropsPacketsUntilHealed() {
        try (Network network = Network.of(2);
                Ranks ranks = new Ranks(2, Layout.AUTO)) {
            Child sender = ranks.program(Postbox.class).prefix(network.on(0)).start(0);
            Child receiver = ranks.program(Postbox.class).prefix(network.on(1)).start(1);
            ranks.awaitLineFromAll("ready");
            sender.send(network.address(1) + " before");
            assertEquals("before", receiver.awaitLine("got"));
            sender.awaitLine("sent");

            network.partition(0, 1);
            sender.send(network.address(1) + " partitioned");
            sender.awaitLine("sent");
            network.heal();
            network.losePackets(1, 100);
            sender.send(network.address(1) + " lost");
            sender.awaitLine("sent");
            network.heal();

            sender.send(network.address6(1) + " after");
            assertEquals("after", receiver.awaitLine("got"));
        }
    }
}
