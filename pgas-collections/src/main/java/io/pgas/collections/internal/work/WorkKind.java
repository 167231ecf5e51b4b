package io.pgas.collections.internal.work;

import io.pgas.collections.internal.names.Contents;
import io.pgas.collections.internal.names.Counts;
import io.pgas.collections.internal.names.Descriptor;
import io.pgas.collections.internal.names.Kind;
import io.pgas.collections.internal.shard.OperationTable;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.pool.Relocator;
import io.pgas.internal.pool.Tracer;

/** Declares the work queue: {@link LeasedJobs} on every rank. */
public final class WorkKind extends Kind {
    public static final Kind INSTANCE = new WorkKind();

    /** For {@link java.util.ServiceLoader}. */
    public WorkKind() {
        super(3, "work queue", 2);
    }

    @Override
    protected OperationTable<?> operations() {
        return WorkOperations.TABLE;
    }

    @Override
    public Contents contents() {
        return new WorkContents();
    }

    @Override
    public Counts counts(Pool pool, Heap heap, Descriptor descriptor) {
        return Counts.ofEntries(new LeasedJobs(pool, heap).size());
    }

    @Override
    public Tracer tracer(Pool pool, Heap heap, Descriptor descriptor) {
        return new LeasedJobs(pool, heap);
    }

    @Override
    public Relocator relocator(Pool pool, Heap heap) {
        return new LeasedJobs(pool, heap).relocator();
    }
}
