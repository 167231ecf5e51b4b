package io.pgas.collections.internal.events;

import io.pgas.collections.internal.shard.Condition;
import io.pgas.collections.internal.shard.Form;
import io.pgas.collections.internal.shard.Form.None;
import io.pgas.collections.internal.shard.Operation;
import io.pgas.collections.internal.shard.OperationTable;
import java.util.function.Function;

/**
 * The entries by which the {@link EventLog} in a kind's shard is read.
 *
 * @param <A> the algorithm that works on the shard
 */
public record LogOperations<A>(
        Operation<A, None, Position> end, Operation<A, Position, Batch> read, Condition<A> isReadable) {
    public static <A> LogOperations<A> addTo(OperationTable<A> table, Function<A, EventLog> log) {
        return new LogOperations<>(
                table.add(
                        Form.NONE, Position.FORM, (shard, _) -> log.apply(shard).end()),
                table.add(
                        Position.FORM,
                        Batch.FORM,
                        (shard, from) -> log.apply(shard).read(from)),
                table.addLogCondition((shard, awaited) -> log.apply(shard).watch(awaited)));
    }
}
