import org.jspecify.annotations.NullMarked;

/** The {@code pgas} command. It exports nothing. */
@NullMarked
module io.pgas.cli {
    requires io.pgas;
    requires io.pgas.collections;
    requires jdk.httpserver;
    requires org.apache.commons.cli;
    requires static jdk.compiler;
    requires static org.jspecify;

    provides io.pgas.internal.ordered.Replication.Provider with
            io.pgas.cli.internal.service.BundledReplication;
}
