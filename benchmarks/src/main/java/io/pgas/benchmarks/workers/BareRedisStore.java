package io.pgas.benchmarks.workers;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;

/**
 * The least that a client of Redis can do, so that the server is measured and not a library: it knows only these three
 * commands and sizes, allocates nothing, and spins on its socket as a pgas caller does.
 */
final class BareRedisStore implements Store {
    private static final byte[] GET = ascii("*2\r\n$3\r\nGET\r\n$8\r\n");
    private static final byte[] SET = ascii("*3\r\n$3\r\nSET\r\n$8\r\n");
    private static final byte[] VALUE = ascii("$" + Dataset.VALUE_BYTES + "\r\n");
    private static final byte[] LINE_END = ascii("\r\n");
    private static final byte[] DONE = ascii("+OK\r\n");
    private static final byte[] INTEGER = ascii(":");
    private static final int BUFFER_BYTES = 64 << 10;

    private final int replicas;
    private final byte[] wait;
    private final SocketChannel channel;
    private final ByteBuffer requests = ByteBuffer.allocateDirect(BUFFER_BYTES);
    private final ByteBuffer replies = ByteBuffer.allocateDirect(BUFFER_BYTES).flip();
    private final byte[] reused = Dataset.newValue();

    /** Takes how many replicas must have a write before it counts, which is one digit. */
    BareRedisStore(int port, int replicas) throws IOException {
        this.replicas = replicas;
        wait = ascii(replicas == 0 ? "" : "*3\r\n$4\r\nWAIT\r\n$1\r\n" + replicas + "\r\n$1\r\n0\r\n");
        channel = SocketChannel.open(new InetSocketAddress(Assignment.address(Assignment.SERVER), port));
        channel.setOption(StandardSocketOptions.TCP_NODELAY, true).configureBlocking(false);
    }

    /** Fails on an absent key, which no row asks Redis for. */
    @Override
    public byte @Nullable [] get(long key) {
        addGet(key);
        send();
        return readValue();
    }

    @Override
    public void put(long key, byte[] value) {
        addSet(key, value);
        sendWrites(1);
    }

    @Override
    public void checkWindow(long[] keys) {
        for (long key : keys) {
            addGet(key);
        }
        send();
        for (long key : keys) {
            Dataset.check(key, readValue());
        }
    }

    @Override
    public void putWindow(long[] keys, byte[][] values) {
        for (int index = 0; index < keys.length; index++) {
            addSet(keys[index], values[index]);
        }
        sendWrites(keys.length);
    }

    /** One WAIT covers all the writes before it. */
    private void sendWrites(int count) {
        requests.put(wait);
        send();
        for (int index = 0; index < count; index++) {
            expect(DONE);
        }
        if (replicas > 0) {
            expect(INTEGER);
            receive(1);
            Worker.check(replies.get() - '0' >= replicas, "too few replicas have the puts");
            expect(LINE_END);
        }
    }

    private void addGet(long key) {
        requests.put(GET).putLong(key).put(LINE_END);
    }

    private void addSet(long key, byte[] value) {
        requests.put(SET).putLong(key).put(LINE_END).put(VALUE).put(value).put(LINE_END);
    }

    private void send() {
        try {
            for (requests.flip(); requests.hasRemaining(); ) {
                channel.write(requests);
            }
            requests.clear();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private byte[] readValue() {
        expect(VALUE);
        receive(reused.length);
        replies.get(reused);
        expect(LINE_END);
        return reused;
    }

    private void expect(byte[] bytes) {
        for (byte expected : bytes) {
            receive(1);
            Worker.check(replies.get() == expected, "Redis gave another reply");
        }
    }

    private void receive(int bytes) {
        try {
            while (replies.remaining() < bytes) {
                Worker.check(channel.read(replies.compact()) >= 0, "Redis closed the connection");
                replies.flip();
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private static byte[] ascii(String text) {
        return text.getBytes(US_ASCII);
    }
}
