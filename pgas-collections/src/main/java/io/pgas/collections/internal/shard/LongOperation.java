package io.pgas.collections.internal.shard;

import io.pgas.collections.internal.shard.ShardHandler.Target;
import io.pgas.internal.route.Exchange;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;

/**
 * An operation whose numbers are not boxed, so that it allocates nothing on a mapped shard.
 *
 * <pre>
 * arguments   first:8 | second:8 | bytes        reply   the result:8
 * </pre>
 */
public record LongOperation<A>(int code, Body<A> body) implements Entry<A> {
    @FunctionalInterface
    public interface Body<A> {
        long apply(A algorithm, long first, long second, byte[] bytes);
    }

    @Override
    public ByteBuffer serve(A algorithm, ByteBuffer arguments) {
        return Wire.ofLong(
                body.apply(algorithm, Wire.getLong(arguments), Wire.getLong(arguments), Form.BYTES.read(arguments)));
    }

    long ship(Target target, long first, long second, byte[] bytes) {
        try (Exchange exchange =
                target.route().exchange(ShardHandler.HEADER_BYTES + 2 * Long.BYTES + Wire.sizeOf(bytes))) {
            Wire.putBytes(
                    target.putHeader(exchange.request(), code).putLong(first).putLong(second), bytes);
            return Wire.getLong(exchange.call(target.handler()));
        }
    }
}
