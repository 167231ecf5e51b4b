package io.pgas.aeron.internal;

import io.aeron.protocol.DataHeaderFlyweight;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;

/** Asks whether a transport listens at one of a name's addresses. A link that tried each in turn would take a log for each try. */
final class AddressProbe {
    /** A transport answers any datagram for this stream with a short one. */
    static final int STREAM_ID = EmbeddedDriver.STREAM_ID + 1;

    private static final int PATIENCE_MILLIS = 250;

    private AddressProbe() {}

    /** May block. */
    static boolean isAnswered(InetAddress address, int port) {
        byte[] bytes = new byte[DataHeaderFlyweight.HEADER_LENGTH];
        DataHeaderFlyweight.createDefaultHeader(0, STREAM_ID, 0).getBytes(0, bytes);
        try (DatagramSocket socket = new DatagramSocket()) {
            socket.connect(address, port);
            socket.setSoTimeout(PATIENCE_MILLIS);
            socket.send(new DatagramPacket(bytes, bytes.length));
            socket.receive(new DatagramPacket(bytes, bytes.length));
            return true;
        } catch (IOException | UncheckedIOException unreachable) {
            return false;
        }
    }
}
