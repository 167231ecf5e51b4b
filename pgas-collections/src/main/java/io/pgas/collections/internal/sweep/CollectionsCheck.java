package io.pgas.collections.internal.sweep;

import io.pgas.collections.internal.names.Catalog;
import io.pgas.collections.internal.names.Descriptor;
import io.pgas.collections.internal.names.Registration;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.heap.HeapCheck;
import io.pgas.internal.memory.Damage;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.pool.Pools;
import io.pgas.internal.pool.StructureCheck;
import java.util.List;

/** Checks a stored heap's catalog, and then each structure that it names, with the tracers that a sweep uses. */
public final class CollectionsCheck implements HeapCheck {
    private static final String CATALOG = "the catalog";

    /** For {@link java.util.ServiceLoader}. */
    public CollectionsCheck() {}

    @Override
    public List<String> problems(Heap heap) {
        Pools pools = Pools.of(heap);
        StructureCheck check = new StructureCheck(pools);
        Pool anchor = pools.anchor();
        if (anchor != null && check.check(CATALOG, anchor, Catalog.tracer(anchor))) {
            check.attempt(CATALOG, () -> new Catalog(pools).list().forEach(part -> checkPart(heap, check, part)));
        }
        return check.finish();
    }

    private static void checkPart(Heap heap, StructureCheck check, Registration part) {
        Descriptor descriptor = part.descriptor();
        if (!descriptor.isReadable()) {
            throw Damage.found(descriptor + " has format " + descriptor.format() + ", which this release cannot read");
        }
        Pool pool = Pools.of(heap).open(part.token(), descriptor.kind().poolKind());
        check.check(descriptor.toString(), pool, descriptor.kind().tracer(pool, heap, descriptor));
    }
}
