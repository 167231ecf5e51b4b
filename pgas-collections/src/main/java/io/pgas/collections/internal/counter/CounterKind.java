package io.pgas.collections.internal.counter;

import io.pgas.collections.internal.names.Contents;
import io.pgas.collections.internal.names.Counts;
import io.pgas.collections.internal.names.Descriptor;
import io.pgas.collections.internal.names.Kind;
import io.pgas.collections.internal.shard.OperationTable;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.pool.Tracer;

/** Declares the counter: a {@link CounterWord} on one rank. */
public final class CounterKind extends Kind {
    public static final Kind INSTANCE = new CounterKind();

    /** For {@link java.util.ServiceLoader}. */
    public CounterKind() {
        super(4, "counter", 1);
    }

    @Override
    protected OperationTable<?> operations() {
        return CounterOperations.TABLE;
    }

    /** Its one entry is its value. */
    @Override
    public Counts counts(Pool pool, Heap heap, Descriptor descriptor) {
        return Counts.ofEntries(1);
    }

    @Override
    public Contents contents() {
        return new CounterContents();
    }

    @Override
    public Tracer tracer(Pool pool, Heap heap, Descriptor descriptor) {
        return new CounterWord(pool);
    }
}
