package io.pgas.benchmarks;

import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;

/** Ports that nobody uses on loopback. Each is held until the rest are found, so that they differ. */
final class FreePorts {
    private FreePorts() {}

    static List<Integer> tcp(int count) throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            List<Integer> ports = count == 1 ? new ArrayList<>() : tcp(count - 1);
            ports.add(socket.getLocalPort());
            return ports;
        }
    }

    static List<Integer> udp(int count) throws IOException {
        try (DatagramSocket socket = new DatagramSocket(0, InetAddress.getLoopbackAddress())) {
            List<Integer> ports = count == 1 ? new ArrayList<>() : udp(count - 1);
            ports.add(socket.getLocalPort());
            return ports;
        }
    }
}
