package io.pgas.collections.internal.map;

import io.pgas.internal.heap.Heap;
import io.pgas.internal.pool.Pools;
import io.pgas.internal.route.Service;
import io.pgas.internal.route.ServiceProvider;

/** Lets a rank serve its partitions of maps that it has never opened. */
public final class MapServiceProvider implements ServiceProvider {
    /** For {@link java.util.ServiceLoader}. */
    public MapServiceProvider() {}

    @Override
    public int id() {
        return MapService.ID;
    }

    @Override
    public Service create(Heap heap) {
        return new MapService(Pools.of(heap));
    }
}
