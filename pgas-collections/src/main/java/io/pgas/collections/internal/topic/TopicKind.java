package io.pgas.collections.internal.topic;

import io.pgas.collections.internal.events.EventBlocks;
import io.pgas.collections.internal.names.Contents;
import io.pgas.collections.internal.names.Counts;
import io.pgas.collections.internal.names.Descriptor;
import io.pgas.collections.internal.names.Kind;
import io.pgas.collections.internal.shard.OperationTable;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.pool.Relocator;
import io.pgas.internal.pool.Tracer;

/** Declares the topic: a {@link TopicLog} on one rank. The descriptor's parameter is the bytes that it retains. */
public final class TopicKind extends Kind {
    public static final Kind INSTANCE = new TopicKind();

    /** For {@link java.util.ServiceLoader}. */
    public TopicKind() {
        super(6, "topic", 1);
    }

    @Override
    protected OperationTable<?> operations() {
        return TopicOperations.TABLE;
    }

    @Override
    public Contents contents() {
        return new TopicContents();
    }

    @Override
    public Tracer tracer(Pool pool, Heap heap, Descriptor descriptor) {
        return new EventBlocks(pool, 0);
    }

    @Override
    public Relocator relocator(Pool pool, Heap heap) {
        return new EventBlocks(pool, 0);
    }

    @Override
    public Counts counts(Pool pool, Heap heap, Descriptor descriptor) {
        return Counts.ofEntries(TopicLog.of(pool, heap, 0).log().size());
    }
}
