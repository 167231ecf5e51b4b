package io.pgas.collections.internal.shard;

import io.pgas.collections.internal.shard.ShardHandler.Target;
import io.pgas.internal.route.Subscriber;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Something that can be waited for in a shard, such as its having an element.
 *
 * <pre>
 * arguments   position:8 | reader:8
 * </pre>
 *
 * @param position how far a reader of a log has got; 0 for any other condition
 * @param reader tells apart the readers at one position, since of those who wait for equal conditions only one is woken at a time
 */
public record Condition<A>(int code, Body<A> body, long position, long reader) implements Entry<A> {
    @FunctionalInterface
    public interface Body<A> {
        Watch watch(A algorithm, long position);
    }

    /** Returns this condition for one reader of a log. */
    public Condition<A> at(long newPosition, long newReader) {
        return new Condition<>(code, body, newPosition, newReader);
    }

    public Function<A, Watch> watch() {
        return algorithm -> body.watch(algorithm, position);
    }

    @Override
    public ByteBuffer serve(A algorithm, ByteBuffer arguments) {
        throw new IllegalArgumentException("malformed message: a condition is subscribed to, and not called");
    }

    Condition<A> with(ByteBuffer arguments) {
        return at(Wire.getLong(arguments), Wire.getLong(arguments));
    }

    void ship(Target target, @Nullable Subscriber subscriber, Runnable onFailure) {
        ByteBuffer request = target.putHeader(Wire.allocate(ShardHandler.HEADER_BYTES + 2 * Long.BYTES), code)
                .putLong(position)
                .putLong(reader);
        target.route().subscribe(target.handler(), request.flip(), subscriber, onFailure);
    }
}
