package io.pgas.collections.internal.map;

import io.pgas.collections.internal.names.Contents;
import io.pgas.collections.internal.names.Counts;
import io.pgas.collections.internal.names.Descriptor;
import io.pgas.collections.internal.names.Kind;
import io.pgas.collections.internal.names.PeriodicWork;
import io.pgas.collections.internal.partition.BucketGeometry;
import io.pgas.collections.internal.partition.Partition;
import io.pgas.collections.internal.partition.PartitionRelocator;
import io.pgas.collections.internal.partition.PartitionTracer;
import io.pgas.collections.internal.partition.Statistics;
import io.pgas.collections.internal.shard.OperationTable;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.pool.Relocator;
import io.pgas.internal.pool.Tracer;

/** Declares the map: a {@link Partition} on every rank. The descriptor's id seeds its hash, and its parameter holds flags. */
public final class MapKind extends Kind {
    public static final Kind INSTANCE = new MapKind();

    /** The flag of a map that was created with a policy, so that handles which were opened without one count their reads too. */
    static final long COUNTS_READS = 1;

    static final long HAS_FEED = 2;

    /** All the flags, which are fixed when a map is created. */
    static final long FLAGS = COUNTS_READS | HAS_FEED;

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
        return new MapContents(System::currentTimeMillis);
    }

    @Override
    public Tracer tracer(Pool pool, Heap heap, Descriptor descriptor) {
        return new PartitionTracer(pool, BucketGeometry.STANDARD, descriptor.id());
    }

    @Override
    public Relocator relocator(Pool pool, Heap heap) {
        return new PartitionRelocator(pool, BucketGeometry.STANDARD);
    }

    @Override
    public PeriodicWork periodicWork(Pool pool, Heap heap, Descriptor descriptor) {
        return new MapUpkeep(partition(pool, heap, descriptor.parameter()));
    }

    @Override
    public Counts counts(Pool pool, Heap heap, Descriptor descriptor) {
        Statistics part = partition(pool, heap, descriptor.parameter()).statistics();
        return new Counts(part.entries(), part.hits(), part.misses(), part.evictions(), part.expirations());
    }

    static Partition partition(Pool pool, Heap heap, long flags) {
        return new Partition(pool, BucketGeometry.STANDARD, heap, (flags & HAS_FEED) != 0);
    }
}
