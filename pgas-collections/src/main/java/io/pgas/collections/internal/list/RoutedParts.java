package io.pgas.collections.internal.list;

import io.pgas.collections.internal.names.Structure;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.memory.Damage;
import io.pgas.internal.route.Cluster;
import io.pgas.internal.route.Route;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Gives each rank's share of a list by the route that leads there now. */
public final class RoutedParts implements IntFunction<ListPart> {
    private record Mapped(Heap heap, MappedPart part) {}

    private final Cluster cluster;
    private final Structure structure;

    /** A racy cache of immutable objects. */
    private final @Nullable Mapped[] mapped;

    public RoutedParts(Cluster cluster, Structure structure) {
        this.cluster = cluster;
        this.structure = structure;
        this.mapped = new Mapped[cluster.size()];
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // A rank that has come back may have a new heap.
    public ListPart apply(int rank) {
        Damage.require(rank < mapped.length, "a list's link leads to no rank");
        Route route = cluster.route(rank);
        Heap heap = route.heap();
        if (heap == null) {
            return new ShippedPart(route, structure.token(rank));
        }
        Mapped known = mapped[rank];
        if (known == null || known.heap() != heap) {
            known = new Mapped(heap, new MappedPart(structure.pool(rank, heap), rank));
            mapped[rank] = known;
        }
        return known.part();
    }
}
