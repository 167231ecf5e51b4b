package io.pgas.collections.internal.shard;

import io.pgas.collections.internal.shard.Form.None;
import io.pgas.collections.internal.shard.ShardHandler.Target;
import io.pgas.internal.route.Deadline;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * An operation from an argument of any {@link Form} to a result of any, or to null. The reply is empty for null, and otherwise one
 * spare byte and the result.
 *
 * @param body what a caller runs on a shard that it has mapped
 * @param servedBody what the owner runs for other callers; the same, unless that blocks
 * @param undo takes a result that arrives after its caller has given up
 */
public record Operation<A, X, R>(
        int code,
        Form<X> argument,
        Form<R> result,
        Body<A, X, R> body,
        Body<A, X, R> servedBody,
        @Nullable Operation<A, R, None> undo)
        implements Entry<A> {
    @FunctionalInterface
    public interface Body<A, X, R> {
        @Nullable
        R apply(A algorithm, X argument);
    }

    @Override
    public ByteBuffer serve(A algorithm, ByteBuffer arguments) {
        R value = servedBody.apply(algorithm, argument.read(arguments));
        return value == null ? Wire.allocate(0) : result.encode(1, value);
    }

    @Nullable
    R ship(Target target, X value, @Nullable Deadline deadline) {
        ByteBuffer request = request(target, value);
        if (deadline == null) {
            return readResult(target.route().call(target.handler(), request));
        }
        Consumer<ByteBuffer> onLateReply = undo == null ? null : reply -> undoResult(target, reply);
        return readResult(target.route().call(target.handler(), request, deadline, onLateReply));
    }

    private void undoResult(Target target, ByteBuffer reply) {
        R late = readResult(reply);
        if (late != null && undo != null) {
            new Undo(target, undo.request(target, late)).send();
        }
    }

    private ByteBuffer request(Target target, X value) {
        return target.putHeader(argument.encode(ShardHandler.HEADER_BYTES, value), code)
                .rewind();
    }

    private @Nullable R readResult(ByteBuffer reply) {
        return reply.hasRemaining() ? result.read(reply.position(reply.position() + 1)) : null;
    }
}
