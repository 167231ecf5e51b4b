package io.pgas.internal.linux;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.nio.channels.DatagramChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UdpSocketsTest {
    @ParameterizedTest
    @CsvSource({
        "INET, 127.0.0.2, 127.0.0.2",
        "INET, 0.0.0.0, 127.0.0.2",
        "INET6, 127.0.0.2, 127.0.0.2",
        "INET6, ::, 127.0.0.2",
        "INET6, ::1, ::1",
        "INET6, ::, ::1"
    })
    void theSocketThatAnAddressLeadsToIsFoundAndToldFromItsSuccessor(
            StandardProtocolFamily family, String bound, String target) throws IOException {
        int port;
        UdpSockets.Owner first;
        try (DatagramChannel socket = DatagramChannel.open(family).bind(address(bound, 0))) {
            port = ((InetSocketAddress) socket.getLocalAddress()).getPort();
            first = UdpSockets.at(address(target, port));
            assertEquals(CurrentUser.id(), first.user());
            assertEquals(first, UdpSockets.inTables(address(target, port)));
            assertNull(UdpSockets.at(address("192.0.2.1", port)), "another host's address");
        }
        try (DatagramChannel _ = DatagramChannel.open(family).bind(address(bound, port))) {
            assertNotEquals(first.inode(), UdpSockets.at(address(target, port)).inode());
        }
    }

    @Test
    void noSocketIsMissedWhileOthersComeAndGo() throws Exception {
        List<DatagramChannel> kept = new ArrayList<>();
        AtomicBoolean done = new AtomicBoolean();
        FutureTask<Void> churn = new FutureTask<>(() -> {
            while (!done.get()) {
                List<DatagramChannel> passing = new ArrayList<>();
                open(50, passing);
                close(passing);
            }
            return null;
        });
        try {
            open(400, kept);
            assumeTrue(
                    SocketDiagnostics.lookUp((InetSocketAddress) kept.getFirst().getLocalAddress()) != null,
                    "this kernel has no diagnostics for UDP sockets");
            Thread.ofPlatform().start(churn);
            for (int round = 0; round < 10; round++) {
                for (DatagramChannel socket : kept) {
                    assertNotNull(UdpSockets.at((InetSocketAddress) socket.getLocalAddress()));
                }
            }
        } finally {
            done.set(true);
            close(kept);
        }
        churn.get();
    }

    private static void open(int count, List<DatagramChannel> sockets) throws IOException {
        while (sockets.size() < count) {
            sockets.add(DatagramChannel.open(StandardProtocolFamily.INET).bind(address("127.0.0.1", 0)));
        }
    }

    private static void close(List<DatagramChannel> sockets) throws IOException {
        for (DatagramChannel socket : sockets) {
            socket.close();
        }
    }

    private static InetSocketAddress address(String host, int port) {
        return new InetSocketAddress(InetAddress.ofLiteral(host), port);
    }
}
