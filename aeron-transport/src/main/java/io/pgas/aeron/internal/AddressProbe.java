package io.pgas.aeron.internal;

import io.aeron.protocol.DataHeaderFlyweight;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.PortUnreachableException;
import java.net.UnknownHostException;
import java.util.Arrays;

/** Asks whether a transport listens at an address, without the log that a link would take. Each call may block. */
final class AddressProbe {
    /** A transport answers any datagram for this stream with a short one. */
    static final int STREAM_ID = EmbeddedDriver.STREAM_ID + 1;

    private static final int TIMEOUT_MILLIS = 250;

    private enum Outcome {
        ANSWERED,
        PORT_CLOSED,
        SILENT
    }

    private AddressProbe() {}

    static boolean isAnswered(InetAddress address, int port) {
        return probe(address, port) == Outcome.ANSWERED;
    }

    /** Tells whether every address of the host reports that nothing listens on the port. */
    static boolean isPortClosed(String hostAndPort, Resolver resolver) {
        try {
            UdpEndpoint endpoint = UdpEndpoint.parse(hostAndPort);
            return Arrays.stream(resolver.resolve(endpoint.host()))
                    .allMatch(address -> probe(address, endpoint.port()) == Outcome.PORT_CLOSED);
        } catch (UnknownHostException | IllegalArgumentException unknown) {
            return false;
        }
    }

    private static Outcome probe(InetAddress address, int port) {
        byte[] bytes = new byte[DataHeaderFlyweight.HEADER_LENGTH];
        DataHeaderFlyweight.createDefaultHeader(0, STREAM_ID, 0).getBytes(0, bytes);
        try (DatagramSocket socket = new DatagramSocket()) {
            socket.connect(address, port);
            socket.setSoTimeout(TIMEOUT_MILLIS);
            socket.send(new DatagramPacket(bytes, bytes.length));
            socket.receive(new DatagramPacket(bytes, bytes.length));
            return Outcome.ANSWERED;
        } catch (PortUnreachableException closed) {
            return Outcome.PORT_CLOSED;
        } catch (IOException | UncheckedIOException unreachable) {
            return Outcome.SILENT;
        }
    }
}
