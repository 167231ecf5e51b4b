package io.pgas.collections.internal.names;

import io.pgas.internal.heap.Heap;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.pool.Relocator;
import io.pgas.internal.pool.Relocators;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gives compaction the relocator of a pool's {@link Kind}, unless the pool is in a layout that this release cannot read. */
public final class KindRelocators implements Relocators {
    private final List<Kind> kinds = Kind.all();

    /** For {@link java.util.ServiceLoader}. */
    public KindRelocators() {}

    @Override
    public @Nullable Relocator of(Pool pool, Heap heap) {
        if (pool.kind() == Catalog.POOL_KIND) {
            return Catalog.relocator(pool);
        }
        long layout = pool.memory().getLongVolatile(pool.layoutAddress());
        for (Kind kind : kinds) {
            if (kind.poolKind() == pool.kind() && layout == kind.format()) {
                return kind.relocator(pool, heap);
            }
        }
        return null;
    }
}
