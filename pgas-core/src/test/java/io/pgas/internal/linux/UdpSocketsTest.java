package io.pgas.internal.linux;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.nio.channels.DatagramChannel;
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
            assertNull(UdpSockets.at(address("192.0.2.1", port)), "another host's address");
        }
        try (DatagramChannel _ = DatagramChannel.open(family).bind(address(bound, port))) {
            assertNotEquals(first.inode(), UdpSockets.at(address(target, port)).inode());
        }
    }

    private static InetSocketAddress address(String host, int port) {
        return new InetSocketAddress(InetAddress.ofLiteral(host), port);
    }
}
