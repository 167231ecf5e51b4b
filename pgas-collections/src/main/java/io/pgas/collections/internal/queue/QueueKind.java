package io.pgas.collections.internal.queue;

import io.pgas.collections.internal.names.Contents;
import io.pgas.collections.internal.names.Counts;
import io.pgas.collections.internal.names.Descriptor;
import io.pgas.collections.internal.names.Kind;
import io.pgas.collections.internal.shard.OperationTable;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.pool.Relocator;
import io.pgas.internal.pool.Tracer;

/** Declares the queue: a {@link Fifo} on one rank. The descriptor's parameter is its capacity. */
public final class QueueKind extends Kind {
    public static final Kind INSTANCE = new QueueKind();

    /** For {@link java.util.ServiceLoader}. */
    public QueueKind() {
        super(1, "queue", 1);
    }

    @Override
    protected OperationTable<?> operations() {
        return QueueOperations.TABLE;
    }

    @Override
    public Counts counts(Pool pool, Heap heap, Descriptor descriptor) {
        return Counts.ofEntries(new Fifo(pool, heap.events(), Fifo.UNBOUNDED).size());
    }

    @Override
    public Contents contents() {
        return new QueueContents();
    }

    @Override
    public Tracer tracer(Pool pool, Heap heap, Descriptor descriptor) {
        return new Fifo(pool, heap.events(), Fifo.UNBOUNDED);
    }

    @Override
    public Relocator relocator(Pool pool, Heap heap) {
        return new Fifo(pool, heap.events(), Fifo.UNBOUNDED);
    }
}
