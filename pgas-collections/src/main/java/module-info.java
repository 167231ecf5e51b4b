import org.jspecify.annotations.NullMarked;

/** Lock-free distributed map, queues, list, counter and lock, and the codecs of their contents. */
@NullMarked
@SuppressWarnings("module") // The qualified exports name a module that is built later.
module io.pgas.collections {
    requires transitive io.pgas;
    requires static transitive org.jspecify;
    requires static chronicle.bytes;
    requires static chronicle.core;

    exports io.pgas.collections;
    exports io.pgas.collections.chronicle;
    exports io.pgas.collections.internal.backup to
            io.pgas.cli;
    exports io.pgas.collections.internal.names to
            io.pgas.cli;
    exports io.pgas.collections.internal.sweep to
            io.pgas.cli;

    uses io.pgas.internal.route.HandlerProvider;

    provides io.pgas.internal.heap.Format1Structures with
            io.pgas.collections.internal.format1.OldCatalog;
    provides io.pgas.internal.heap.HeapCheck with
            io.pgas.collections.internal.sweep.CollectionsCheck;
    provides io.pgas.internal.pool.Relocators with
            io.pgas.collections.internal.names.KindRelocators;
    provides io.pgas.internal.pool.Upkeep.Provider with
            io.pgas.collections.internal.names.KindUpkeep.Provider;
    provides io.pgas.internal.route.Recovery with
            io.pgas.collections.internal.sweep.SweepAfterDeaths;
    provides io.pgas.internal.route.HandlerProvider with
            io.pgas.collections.internal.names.CatalogOperations,
            io.pgas.collections.internal.map.MapKind,
            io.pgas.collections.internal.queue.QueueKind,
            io.pgas.collections.internal.list.ListKind,
            io.pgas.collections.internal.work.WorkKind,
            io.pgas.collections.internal.counter.CounterKind,
            io.pgas.collections.internal.lock.LockKind,
            io.pgas.collections.internal.topic.TopicKind,
            io.pgas.collections.internal.sweep.Sweeper.Provider;
}
