package io.pgas.collections.internal.lock;

import io.pgas.collections.internal.names.Contents;
import io.pgas.collections.internal.names.Counts;
import io.pgas.collections.internal.names.Descriptor;
import io.pgas.collections.internal.names.Kind;
import io.pgas.collections.internal.shard.OperationTable;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.pool.Pool;

/** Declares the lock: a {@link LeasedLock} on one rank. */
public final class LockKind extends Kind {
    public static final Kind INSTANCE = new LockKind();

    /** For {@link java.util.ServiceLoader}. */
    public LockKind() {
        super(5, "lock", LockRoot.FORMAT);
    }

    @Override
    protected OperationTable<?> operations() {
        return LockOperations.TABLE;
    }

    @Override
    public Contents contents() {
        return new LockContents();
    }

    @Override
    public LeasedLock tracer(Pool pool, Heap heap, Descriptor descriptor) {
        return new LeasedLock(pool, heap, descriptor.parameter());
    }

    /** A lock has one entry while it is held. */
    @Override
    public Counts counts(Pool pool, Heap heap, Descriptor descriptor) {
        return Counts.ofEntries(tracer(pool, heap, descriptor).isHeld() ? 1 : 0);
    }
}
