package io.pgas.collections.internal.sweep;

import io.pgas.collections.internal.list.SlotTracer;
import io.pgas.collections.internal.names.Catalog;
import io.pgas.collections.internal.names.Descriptor;
import io.pgas.collections.internal.names.Kind;
import io.pgas.collections.internal.names.Registration;
import io.pgas.collections.internal.partition.BucketGeometry;
import io.pgas.collections.internal.partition.PartitionTracer;
import io.pgas.collections.internal.queue.Fifo;
import io.pgas.collections.internal.queue.LinkedFifo;
import io.pgas.collections.internal.work.LeasedJobs;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.pool.Pools;
import io.pgas.internal.pool.Sweep;
import io.pgas.internal.pool.Tally;
import io.pgas.internal.pool.Tracer;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The {@link Sweep} of one mapped heap, with a {@link Tracer} for each kind of structure whose blocks can be found. */
public final class HeapSweep implements Sweep.Structures {
    private final Heap heap;

    /** A tracer would miss the blocks of a layout that it does not know, and only a pool's name tells its layout. */
    private final Set<Long> readableTokens = new HashSet<>();

    private HeapSweep(Heap heap, Tally tally) {
        this.heap = heap;
        for (Registration registration : new Catalog(Pools.of(heap)).list()) {
            Descriptor descriptor = registration.descriptor();
            if (descriptor.isReadable()) {
                readableTokens.add(registration.token());
            } else {
                tally.addObstacle(descriptor + " is stored in format " + descriptor.format()
                        + ", which this release cannot read; sweep with the release that created it");
            }
        }
    }

    /** Needs no other rank. The patience is that of {@link Sweep#run}. */
    public static Tally run(Heap heap, Duration patience) {
        Tally tally = new Tally();
        Sweep.run(Pools.of(heap), new HeapSweep(heap, tally), patience, tally);
        return tally;
    }

    @Override
    public @Nullable Tracer tracer(Pool pool) {
        if (pool.kind() != Catalog.POOL_KIND && !readableTokens.contains(pool.token())) {
            return null;
        }
        if (pool.kind() == Catalog.POOL_KIND || pool.kind() == Kind.MAP.poolKind()) {
            return new PartitionTracer(pool, BucketGeometry.STANDARD);
        }
        if (pool.kind() == Kind.QUEUE.poolKind()) {
            return new LinkedFifo(pool, heap.bells(), Fifo.UNBOUNDED)::trace;
        }
        if (pool.kind() == Kind.LIST.poolKind()) {
            return new SlotTracer(pool, heap.rank());
        }
        if (pool.kind() == Kind.WORK_QUEUE.poolKind()) {
            return new LeasedJobs(pool, heap)::trace;
        }
        return null;
    }

    @Override
    public Set<Long> namedTokens() {
        return new Catalog(Pools.of(heap))
                .list().stream().map(Registration::token).collect(Collectors.toSet());
    }
}
