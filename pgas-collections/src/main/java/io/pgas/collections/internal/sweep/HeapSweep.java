package io.pgas.collections.internal.sweep;

import io.pgas.collections.internal.names.Catalog;
import io.pgas.collections.internal.names.Descriptor;
import io.pgas.collections.internal.names.Registration;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.pool.Pools;
import io.pgas.internal.pool.Sweep;
import io.pgas.internal.pool.Tally;
import io.pgas.internal.pool.Tracer;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The {@link Sweep} of one mapped heap, with a {@link Tracer} for each kind of structure whose blocks can be found. */
public final class HeapSweep implements Sweep.Structures {
    private final Heap heap;

    /** A tracer would miss the blocks of a layout that it does not know, and only a pool's name tells its layout. */
    private final Map<Long, Descriptor> readable = new HashMap<>();

    private HeapSweep(Heap heap, Tally tally) {
        this.heap = heap;
        for (Registration registration : new Catalog(Pools.of(heap)).list()) {
            Descriptor descriptor = registration.descriptor();
            if (descriptor.isReadable()) {
                readable.put(registration.token(), descriptor);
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

    /** Does the same as far as {@link Sweep#runIfNeeded} finds necessary. */
    static Tally runIfNeeded(Heap heap, Duration patience) {
        Tally tally = new Tally();
        // No later sweep by this release could do more for a format that it cannot read.
        Sweep.runIfNeeded(Pools.of(heap), new HeapSweep(heap, new Tally()), patience, tally);
        return tally;
    }

    @Override
    public @Nullable Tracer tracer(Pool pool) {
        if (pool.kind() == Catalog.POOL_KIND) {
            return Catalog.tracer(pool);
        }
        Descriptor descriptor = readable.get(pool.token());
        return descriptor == null ? null : descriptor.kind().tracer(pool, heap, descriptor);
    }

    @Override
    public Set<Long> namedTokens() {
        return new Catalog(Pools.of(heap))
                .list().stream().map(Registration::token).collect(Collectors.toSet());
    }
}
