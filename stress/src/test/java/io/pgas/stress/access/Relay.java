package io.pgas.stress.access;

import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** Stands on loopback between one rank and those that send to it, recording every datagram and altering some on request. */
final class Relay implements AutoCloseable {
    private final DatagramSocket front = socket();
    private final InetSocketAddress rank;
    private final Map<SocketAddress, DatagramSocket> backs = new ConcurrentHashMap<>();
    private final List<byte[]> captured = new CopyOnWriteArrayList<>();
    private volatile Consumer<byte[]> meddling = _ -> {};

    Relay() throws IOException {
        try (DatagramSocket probe = socket()) {
            rank = (InetSocketAddress) probe.getLocalSocketAddress();
        }
        pump(front, packet -> {
            byte[] datagram = Arrays.copyOf(packet.getData(), packet.getLength());
            captured.add(datagram.clone());
            meddling.accept(datagram);
            send(backs.computeIfAbsent(packet.getSocketAddress(), this::openBack), datagram, datagram.length, rank);
        });
    }

    String bind() {
        return "127.0.0.1:" + rank.getPort();
    }

    String advertise() {
        return "127.0.0.1:" + front.getLocalPort();
    }

    List<byte[]> captured() {
        return captured;
    }

    void meddle(Consumer<byte[]> change) {
        meddling = change;
    }

    /** Sends a datagram straight to the rank. */
    void inject(byte[] datagram) {
        send(front, datagram, datagram.length, rank);
    }

    @Override
    public void close() {
        front.close();
        backs.values().forEach(DatagramSocket::close);
    }

    private DatagramSocket openBack(SocketAddress sender) {
        try {
            DatagramSocket back = socket();
            pump(back, packet -> send(front, packet.getData(), packet.getLength(), sender));
            return back;
        } catch (IOException failure) {
            throw new AssertionError(failure);
        }
    }

    private void pump(DatagramSocket socket, Consumer<DatagramPacket> handler) {
        Thread.ofPlatform().daemon().start(() -> {
            byte[] buffer = new byte[1 << 16];
            try {
                while (true) {
                    DatagramPacket packet = new DatagramPacket(buffer, buffer.length);
                    socket.receive(packet);
                    // What the rank says to an injected datagram has nobody to go to.
                    if (!socket.equals(front) || packet.getPort() != rank.getPort()) {
                        handler.accept(packet);
                    }
                }
            } catch (IOException closed) {
                // The relay has ended.
            }
        });
    }

    private static void send(DatagramSocket socket, byte[] bytes, int length, SocketAddress to) {
        try {
            socket.send(new DatagramPacket(bytes, length, to));
        } catch (IOException closed) {
            // As good as a lost datagram.
        }
    }

    private static DatagramSocket socket() throws IOException {
        return new DatagramSocket(0, InetAddress.getLoopbackAddress());
    }
}
