import org.jspecify.annotations.NullMarked;

/** Lock-free distributed map, queue and list, and the codecs of their contents. */
@NullMarked
module io.pgas.collections {
    requires transitive io.pgas;
    requires static transitive org.jspecify;
    requires static chronicle.bytes;
    requires static chronicle.core;

    exports io.pgas.collections;
    exports io.pgas.collections.chronicle;

    provides io.pgas.internal.heap.HeapCheck with
            io.pgas.collections.internal.sweep.CollectionsCheck;
    provides io.pgas.internal.route.Recovery with
            io.pgas.collections.internal.sweep.SweepAfterDeaths;
    provides io.pgas.internal.route.ServiceProvider with
            io.pgas.collections.internal.list.ListService,
            io.pgas.collections.internal.names.InventoryService,
            io.pgas.collections.internal.map.MapServiceProvider,
            io.pgas.collections.internal.queue.QueueService,
            io.pgas.collections.internal.work.WorkService,
            io.pgas.collections.internal.sweep.SweepService,
            io.pgas.collections.internal.names.CatalogService;
}
