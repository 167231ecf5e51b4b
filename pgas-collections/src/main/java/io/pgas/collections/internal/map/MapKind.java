package io.pgas.collections.internal.map;

import io.pgas.collections.internal.names.Contents;
import io.pgas.collections.internal.names.Descriptor;
import io.pgas.collections.internal.names.Kind;
import io.pgas.collections.internal.partition.BucketGeometry;
import io.pgas.collections.internal.partition.Partition;
import io.pgas.collections.internal.partition.PartitionRelocator;
import io.pgas.collections.internal.partition.PartitionTracer;
import io.pgas.collections.internal.shard.OperationTable;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.pool.Relocator;
import io.pgas.internal.pool.Tracer;

/** Declares the map: a {@link Partition} on every rank. The descriptor's id seeds its hash. */
public final class MapKind extends Kind {
    public static final Kind INSTANCE = new MapKind();

    /** For {@link java.util.ServiceLoader}. */
    public MapKind() {
        super(0, "map", 1);
    }

    @Override
    protected OperationTable<?> operations() {
        return MapOperations.TABLE;
    }

    @Override
    public Contents contents() {
        return new MapContents();
    }

    @Override
    public Tracer tracer(Pool pool, Heap heap, Descriptor descriptor) {
        return new PartitionTracer(pool, BucketGeometry.STANDARD, descriptor.id());
    }

    @Override
    public Relocator relocator(Pool pool, Heap heap) {
        return new PartitionRelocator(pool, BucketGeometry.STANDARD);
    }
}
