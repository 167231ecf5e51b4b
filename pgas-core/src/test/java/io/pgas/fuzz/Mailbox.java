package io.pgas.fuzz;

import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.internal.config.HostAndPort;
import io.pgas.testing.transport.SocketlessTransport;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Queue;
import java.util.function.BiConsumer;

/** A transport without a network: it receives what is put in its queue, and hands what it sends to a callback. */
final class Mailbox extends SocketlessTransport {
    private static final int MAX_FRAME_BYTES = 1024;

    final Queue<byte[]> arrived = new ArrayDeque<>();
    boolean full;

    private final BiConsumer<String, byte[]> sent;

    Mailbox(BiConsumer<String, byte[]> sent) {
        this.sent = sent;
    }

    @Override
    public Link open(String address) {
        assertTrue(HostAndPort.parse(address).port() > 0, "a link to an address without a port");
        return new Link() {
            @Override
            public int maxFrameLength() {
                return MAX_FRAME_BYTES;
            }

            @Override
            public boolean offer(byte[] bytes, int offset, int length) {
                assertTrue(length <= MAX_FRAME_BYTES, "a frame is too long for its link");
                if (!full) {
                    sent.accept(address, Arrays.copyOfRange(bytes, offset, offset + length));
                }
                return !full;
            }

            @Override
            public String trouble() {
                return "";
            }

            @Override
            public void close() {}
        };
    }

    @Override
    public int receive(Receiver receiver) {
        int frames = arrived.size();
        for (int index = 0; index < frames; index++) {
            byte[] frame = arrived.remove();
            // A real transport hands over part of a larger buffer.
            byte[] buffer = new byte[frame.length + 2];
            System.arraycopy(frame, 0, buffer, 1, frame.length);
            receiver.onFrame(buffer, 1, frame.length);
        }
        return frames;
    }
}
