package io.pgas.collections.internal.counter;

import io.pgas.collections.internal.shard.LongOperation;
import io.pgas.collections.internal.shard.OperationTable;

/** What can be done to a counter's shard. */
public final class CounterOperations {
    public static final OperationTable<CounterWord> TABLE =
            CounterKind.INSTANCE.newTable((pool, _, _) -> new CounterWord(pool));

    public static final LongOperation<CounterWord> GET = TABLE.addLong((word, _, _, _) -> word.get());
    public static final LongOperation<CounterWord> GET_AND_SET =
            TABLE.addLong((word, value, _, _) -> word.getAndSet(value));
    public static final LongOperation<CounterWord> GET_AND_ADD =
            TABLE.addLong((word, delta, _, _) -> word.getAndAdd(delta));
    public static final LongOperation<CounterWord> COMPARE_AND_EXCHANGE =
            TABLE.addLong((word, expected, value, _) -> word.compareAndExchange(expected, value));

    private CounterOperations() {}
}
