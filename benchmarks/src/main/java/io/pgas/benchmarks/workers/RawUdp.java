package io.pgas.benchmarks.workers;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;

/**
 * One end of an echo on a connected socket, with both ends spinning: the floor for anything over the kernel's network.
 */
final class RawUdp {
    private final DatagramChannel channel = DatagramChannel.open(StandardProtocolFamily.INET);
    private final ByteBuffer message = ByteBuffer.allocateDirect(BareAeron.MESSAGE_BYTES);
    private long sent;

    private RawUdp(Assignment assignment) throws IOException {
        int own = assignment.index();
        channel.bind(new InetSocketAddress(Assignment.address(own), assignment.setting(own)))
                .connect(new InetSocketAddress(Assignment.address(1 - own), assignment.setting(1 - own)))
                .configureBlocking(false);
    }

    static RawUdp open(Assignment assignment) throws IOException {
        RawUdp end = new RawUdp(assignment);
        if (assignment.index() != 0) {
            Worker.serve(end::echo);
        }
        return end;
    }

    void roundTrip() throws IOException {
        channel.write(message.clear().putLong(0, ++sent));
        message.clear().putLong(0, 0);
        while (channel.read(message) == 0) {
            Thread.onSpinWait();
        }
        Worker.check(message.getLong(0) == sent, "the echo differs");
    }

    private void echo() {
        try (Selector selector = Selector.open()) {
            channel.register(selector, SelectionKey.OP_READ);
            while (true) {
                selector.select(_ -> {});
                echoUntilQuiet();
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private void echoUntilQuiet() throws IOException {
        long lastHeard = System.nanoTime();
        while (System.nanoTime() - lastHeard < BareAeron.LONG_SPIN_NANOS) {
            if (channel.read(message.clear()) > 0) {
                channel.write(message.flip());
                lastHeard = System.nanoTime();
            }
        }
    }
}
