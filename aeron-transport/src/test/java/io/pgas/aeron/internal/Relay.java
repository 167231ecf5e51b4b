package io.pgas.aeron.internal;

import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.IntPredicate;

/** Passes datagrams between one sender and a node on loopback, dropping those that it is told to. */
final class Relay implements AutoCloseable {
    final AtomicInteger dropped = new AtomicInteger();
    volatile BooleanSupplier drop = () -> false;
    volatile IntPredicate dropLength = _ -> false;
    volatile byte[] lastDropped = new byte[0];

    private final DatagramSocket socket = new DatagramSocket(0, InetAddress.ofLiteral("127.0.0.1"));
    private final SocketAddress target;

    Relay(Node node) throws IOException {
        target = new InetSocketAddress(socket.getLocalAddress(), node.transport.port());
        socket.setReceiveBufferSize(4 << 20);
        Thread.ofPlatform().daemon().start(this::run);
    }

    String address() {
        return "127.0.0.1:" + socket.getLocalPort();
    }

    /** Sends the node a datagram from another socket than the relay's own. */
    void sendAsStranger(byte[] bytes) throws IOException {
        try (DatagramSocket stranger = new DatagramSocket(0, socket.getLocalAddress())) {
            stranger.send(new DatagramPacket(bytes, bytes.length, target));
        }
    }

    @Override
    public void close() {
        socket.close();
    }

    private void run() {
        SocketAddress sender = target;
        byte[] bytes = new byte[Sizing.MAX_MTU];
        try {
            while (true) {
                DatagramPacket packet = new DatagramPacket(bytes, bytes.length);
                socket.receive(packet);
                boolean forward = !packet.getSocketAddress().equals(target);
                if (forward) {
                    sender = packet.getSocketAddress();
                }
                if (dropLength.test(packet.getLength()) || drop.getAsBoolean()) {
                    lastDropped = Arrays.copyOf(bytes, packet.getLength());
                    dropped.incrementAndGet();
                } else {
                    packet.setSocketAddress(forward ? target : sender);
                    socket.send(packet);
                }
            }
        } catch (IOException _) {
            // Closing the socket ends the relay.
        }
    }
}
