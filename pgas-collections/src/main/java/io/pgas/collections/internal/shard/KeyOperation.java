package io.pgas.collections.internal.shard;

import io.pgas.collections.internal.codec.Encodings;
import io.pgas.collections.internal.shard.ShardHandler.Target;
import io.pgas.internal.route.Completion;
import io.pgas.internal.route.Exchange;
import io.pgas.internal.route.Route;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * An operation on one key. It allocates nothing of its own on a mapped shard. Elsewhere it can be pipelined, and the owner then
 * prefetches several keys together.
 *
 * <pre>
 * arguments   hash:8 | key | value | expected value        reply   nothing for null, or the result's bytes
 * </pre>
 *
 * A result that is empty or starts with {@link #ESCAPE} gets that byte in front. Any other is sent without being copied.
 *
 * @param peek for an operation that only reads: does so without writing anything, so that it can run on a replicated shard's copy
 */
public record KeyOperation<A>(
        int code, Body<A> body, @Nullable Body<A> peek) implements Entry<A> {
    /** What a {@link #peek} returns if it cannot tell the result. */
    @SuppressWarnings("MutablePublicArray") // Empty.
    public static final byte[] UNSURE = new byte[0];

    private static final byte ESCAPE = (byte) 0xF5;

    /** How much a request counts towards filling a datagram; see {@link Route#dispatch}. */
    private static final int WEIGHT = 2;

    /** A longer request gains nothing by waiting to share a datagram. */
    private static final int MOST_SMALL_BYTES = 4 << 10;

    /** An operation may put a word of its own in front of the expected value. */
    private static final Form<byte[]> EXPECTED = new Form<byte[]>(Output::putBytes, Wire::getBytes)
            .checked(bytes -> bytes.length <= Long.BYTES + Encodings.MAX_BYTES, "the length of an expected value");

    @FunctionalInterface
    public interface Body<A> {
        byte @Nullable [] apply(A algorithm, long hash, byte[] key, byte[] value, byte[] expected);
    }

    @Override
    public ByteBuffer serve(A algorithm, ByteBuffer arguments) {
        byte[] result = body.apply(
                algorithm,
                readHash(arguments),
                Form.BYTES.read(arguments),
                Form.BYTES.read(arguments),
                EXPECTED.read(arguments));
        if (result != null && (result.length == 0 || result[0] == ESCAPE)) {
            return Wire.allocate(1 + result.length).put(ESCAPE).put(result).flip();
        }
        return Wire.wrap(result == null ? Shard.NO_BYTES : result);
    }

    static long readHash(ByteBuffer arguments) {
        return Wire.getLong(arguments);
    }

    static byte @Nullable [] readResult(ByteBuffer reply) {
        if (!reply.hasRemaining()) {
            return null;
        }
        int start = reply.position() + (reply.get(reply.position()) == ESCAPE ? 1 : 0);
        byte[] result = new byte[reply.limit() - start];
        reply.get(start, result);
        return result;
    }

    byte @Nullable [] ship(Target target, long hash, byte[] key, byte[] value, byte[] expected) {
        try (Exchange exchange = target.route().exchange(requestBytes(key, value, expected))) {
            putRequest(exchange.request(), target, hash, key, value, expected);
            return readResult(exchange.call(target.handler()));
        }
    }

    /** Ships the operation without waiting for its reply. */
    void submit(Target target, long hash, byte[] key, byte[] value, Completion completion) {
        int bytes = requestBytes(key, value, Shard.NO_BYTES);
        ByteBuffer request = putRequest(Wire.allocate(bytes), target, hash, key, value, Shard.NO_BYTES);
        target.route().queue(target.handler(), request.flip(), completion);
        target.route().dispatch(bytes > MOST_SMALL_BYTES ? Route.URGENT : WEIGHT);
    }

    private static int requestBytes(byte[] key, byte[] value, byte[] expected) {
        return ShardHandler.HEADER_BYTES + Long.BYTES + Wire.sizeOf(key) + Wire.sizeOf(value) + Wire.sizeOf(expected);
    }

    private ByteBuffer putRequest(
            ByteBuffer into, Target target, long hash, byte[] key, byte[] value, byte[] expected) {
        Wire.putBytes(target.putHeader(into, code).putLong(hash), key);
        return Wire.putBytes(Wire.putBytes(into, value), expected);
    }
}
