package io.pgas.collections.internal.names;

import io.pgas.collections.Codec;
import io.pgas.collections.internal.names.Registration.Stage;
import io.pgas.internal.route.Cluster;
import java.util.List;

/** Registers a name with an id of the test's choice. A random one would seed the hash differently in every run. */
public final class SeededNames {
    private SeededNames() {}

    public static void create(
            Cluster cluster,
            String name,
            Kind kind,
            List<Codec<?>> codecs,
            Placement placement,
            long parameter,
            long id) {
        List<String> codecIds = codecs.stream().map(Codec::id).toList();
        Descriptor descriptor =
                Descriptor.of(name, kind, parameter, placement, codecIds).withId(id);
        CatalogOperations.shard(cluster, Placement.registrarOf(name, cluster.size()))
                .run(CatalogOperations.REGISTER, new Registration(descriptor, 0, Stage.LIVE));
    }
}
