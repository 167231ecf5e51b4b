package io.pgas.collections.internal.shard;

import io.pgas.collections.internal.shard.ShardHandler.Target;
import io.pgas.internal.route.Subscriber;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Something that {@link Waiters} can wait for in a shard, such as its having an element. Its request has no arguments. */
public record Condition<A>(int code, Function<A, Watch> watch) implements Entry<A> {
    @Override
    public ByteBuffer serve(A algorithm, ByteBuffer arguments) {
        throw new IllegalArgumentException("malformed message: a condition is subscribed to, and not called");
    }

    void ship(Target target, @Nullable Subscriber subscriber, Runnable onFailure) {
        ByteBuffer request = target.putHeader(Wire.allocate(ShardHandler.HEADER_BYTES), code);
        target.route().subscribe(target.handler(), request.flip(), subscriber, onFailure);
    }
}
