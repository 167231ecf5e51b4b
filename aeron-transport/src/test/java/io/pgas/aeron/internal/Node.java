package io.pgas.aeron.internal;

import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.internal.transport.Transport;
import io.pgas.internal.transport.TransportProvider.Settings;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** A transport that the test's thread drives, with the frames that it has received. */
final class Node implements AutoCloseable {
    /** Keeps tests away from the machine's name servers. */
    static final Resolver NO_NAMES = name -> {
        throw new UnknownHostException(name);
    };

    final Transport transport;
    final Path directory;
    final List<byte[]> frames = new ArrayList<>();
    private final String host;

    Node(Path parent) {
        this(parent, "127.0.0.1", 0, 0, 2, NO_NAMES);
    }

    Node(Path parent, String host, int port, int mtu, int clusterSize, Resolver resolver) {
        this.host = host;
        directory = parent.resolve(UUID.randomUUID().toString());
        transport = AeronTransport.start(new Settings(host, port, directory, mtu, clusterSize), resolver);
    }

    static void driveUntil(BooleanSupplier condition, Node... nodes) {
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(20);
        while (!condition.getAsBoolean()) {
            assertTrue(System.nanoTime() - deadline < 0, "the condition never held");
            for (Node node : nodes) {
                node.exchange();
                node.transport.maintain();
            }
        }
    }

    /** Returns a frame that starts with its number and is otherwise filled with it. */
    static byte[] frame(int number, int length) {
        byte[] bytes = new byte[length];
        Arrays.fill(bytes, (byte) number);
        ByteBuffer.wrap(bytes).putInt(number);
        return bytes;
    }

    static boolean offer(Transport.Link link, byte[] frame) {
        return link.offer(frame, 0, frame.length);
    }

    String address() {
        return host + ":" + transport.port();
    }

    Transport.Link connect(String address, Node peer) {
        Transport.Link link = transport.open(address);
        driveUntil(() -> link.trouble().isEmpty(), this, peer);
        return link;
    }

    /** Does what an application thread does. */
    int exchange() {
        return transport.receive(
                        (bytes, offset, length) -> frames.add(Arrays.copyOfRange(bytes, offset, offset + length)))
                + transport.transmit();
    }

    @Override
    public void close() {
        transport.close();
    }
}
