import org.jspecify.annotations.NullMarked;

/** Global pointers, segments, remote atomics and collectives. */
@NullMarked
@SuppressWarnings("module") // The qualified exports name modules that are built later.
module io.pgas {
    requires java.logging;
    requires java.management;
    requires static transitive org.jspecify;

    exports io.pgas;
    exports io.pgas.internal.function to
            io.pgas.collections;
    exports io.pgas.internal.heap to
            io.pgas.cli,
            io.pgas.collections,
            io.pgas.replication;
    exports io.pgas.internal.linux to
            io.pgas.aeron,
            io.pgas.cli,
            io.pgas.replication;
    exports io.pgas.internal.memory to
            io.pgas.collections,
            io.pgas.replication;
    exports io.pgas.internal.ordered to
            io.pgas.cli,
            io.pgas.collections,
            io.pgas.replication;
    exports io.pgas.internal.pool to
            io.pgas.cli,
            io.pgas.collections,
            io.pgas.replication;
    exports io.pgas.internal.route to
            io.pgas.cli,
            io.pgas.collections,
            io.pgas.replication;
    exports io.pgas.internal.transport to
            io.pgas.aeron;
    exports io.pgas.internal.wire to
            io.pgas.collections,
            io.pgas.replication;
    exports io.pgas.internal.config to
            io.pgas.cli;
    exports io.pgas.internal.host to
            io.pgas.cli,
            io.pgas.collections,
            io.pgas.replication;
    exports io.pgas.internal.runtime to
            io.pgas.cli,
            io.pgas.collections;
    exports io.pgas.internal.secure to
            io.pgas.cli;

    uses io.pgas.internal.heap.Format1Structures;
    uses io.pgas.internal.heap.HeapCheck;
    uses io.pgas.internal.pool.Relocators;
    uses io.pgas.internal.pool.Upkeep.Provider;
    uses io.pgas.internal.ordered.Replication.Provider;
    uses io.pgas.internal.route.Recovery;
    uses io.pgas.internal.route.HandlerProvider;
    uses io.pgas.internal.transport.TransportProvider;
}
