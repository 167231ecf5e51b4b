package io.pgas.collections.sim;

import io.pgas.collections.Codec;
import io.pgas.collections.internal.names.Kind;
import io.pgas.collections.internal.names.Placement;
import io.pgas.collections.internal.names.SeededNames;
import io.pgas.collections.internal.names.Structure;
import io.pgas.internal.route.Cluster;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;

/**
 * A structure that each process opens for itself, by name and over the faulty network. It starts out known to its registrar alone.
 *
 * @param <H> a process's handle on it
 */
final class Named<H> {
    private final String name;
    private final Kind kind;
    private final List<Codec<?>> codecs;
    private final Placement placement;
    private final long parameter;
    private final BiFunction<Cluster, Structure, H> handleFor;
    private final Map<Cluster, H> handles = new HashMap<>();

    Named(
            World world,
            Cluster observer,
            Kind kind,
            List<Codec<?>> codecs,
            Placement placement,
            long parameter,
            BiFunction<Cluster, Structure, H> handleFor) {
        this.name = kind + " " + world.dice.nextLong();
        this.kind = kind;
        this.codecs = codecs;
        this.placement = placement;
        this.parameter = parameter;
        this.handleFor = handleFor;
        SeededNames.create(observer, name, kind, codecs, placement, parameter, world.dice.nextLong());
    }

    H in(Cluster process) {
        H handle = handles.get(process);
        if (handle == null) {
            handle = handleFor.apply(process, Structure.open(process, name, kind, codecs, placement, parameter));
            handles.put(process, handle);
        }
        return handle;
    }
}
