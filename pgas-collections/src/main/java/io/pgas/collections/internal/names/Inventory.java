package io.pgas.collections.internal.names;

import io.pgas.PgasException;
import io.pgas.collections.internal.names.Registration.Stage;
import io.pgas.collections.internal.shard.Form;
import io.pgas.collections.internal.shard.Form.None;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.pool.Pools;
import io.pgas.internal.route.Cluster;
import io.pgas.internal.wire.Wire;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A heap's memory, and the parts of structures in it. */
public record Inventory(long reservedBytes, long limitBytes, List<Part> parts) {
    private static final Form<Counts> COUNTS = new Form<>(
            (out, it) -> out.putLong(it.entries())
                    .putLong(it.hits())
                    .putLong(it.misses())
                    .putLong(it.evictions())
                    .putLong(it.expirations()),
            in -> new Counts(Wire.getLong(in), Wire.getLong(in), Wire.getLong(in), Wire.getLong(in), Wire.getLong(in)));

    private static final Form<List<Part>> PARTS = new Form<Part>(
                    (out, part) -> out.put(Descriptor.FORM, part.descriptor)
                            .putConstant(part.stage)
                            .putLong(part.reservedBytes)
                            .put(COUNTS, part.counts),
                    in -> new Part(
                            Descriptor.FORM.read(in),
                            Wire.getConstant(in, Stage.values()),
                            Wire.getLong(in),
                            COUNTS.read(in)))
            .list(Integer.MAX_VALUE);

    static final Form<Inventory> FORM = new Form<>(
            (out, it) -> out.putLong(it.reservedBytes).putLong(it.limitBytes).put(PARTS, it.parts),
            in -> new Inventory(Wire.getLong(in), Wire.getLong(in), PARTS.read(in)));

    /** What one structure has in one heap. */
    public record Part(Descriptor descriptor, Stage stage, long reservedBytes, Counts counts) {}

    public static Inventory of(Cluster cluster, int rank) {
        return CatalogOperations.shard(cluster, rank).get(CatalogOperations.INVENTORY, None.NONE);
    }

    /** Returns a handle for each name that any rank knows, in the order of the names, by which to {@link Structure#lookUp} it. */
    public static Collection<Structure> names(Cluster cluster) {
        Map<String, Structure> names = new TreeMap<>();
        for (int rank = 0; rank < cluster.size(); rank++) {
            long from = 0;
            do {
                Catalog.Listing listing = CatalogOperations.shard(cluster, rank).get(CatalogOperations.LIST, from);
                for (Registration part : listing.registrations()) {
                    names.computeIfAbsent(part.descriptor().name(), _ -> Structure.listed(cluster, part.descriptor()));
                }
                from = listing.next();
            } while (from != 0);
        }
        return names.values();
    }

    /** Returns what a name stands for, whatever its kind, or null. Creates nothing. */
    public static @Nullable Registration lookUp(Cluster cluster, String name) {
        Descriptor anyKind =
                Descriptor.of(name, Kind.all().getFirst(), 0, Placement.everywhere(cluster.size()), List.of());
        return Structure.listed(cluster, anyKind).lookUp();
    }

    static Inventory take(Heap heap) {
        Pools pools = Pools.of(heap);
        List<Part> parts = new ArrayList<>();
        List<Registration> registrations = new Catalog(pools).list();
        Map<Long, Pool.Usage> usages = pools.usages();
        for (Registration registration : registrations) {
            Descriptor descriptor = registration.descriptor();
            Pool.Usage usage = usages.get(registration.token());
            parts.add(new Part(
                    descriptor,
                    registration.stage(),
                    usage == null ? 0 : usage.reservedBytes(),
                    countsOf(registration, heap)));
        }
        return new Inventory(heap.reservedBytes(), heap.capacity(), parts);
    }

    private static Counts countsOf(Registration part, Heap heap) {
        Descriptor descriptor = part.descriptor();
        if (!descriptor.isReadable()
                || part.stage() == Stage.DYING
                // A registrar outside the placement has a pool that holds only the name.
                || !descriptor.placement().includes(heap.rank())) {
            return Counts.NONE;
        }
        try {
            Kind kind = descriptor.kind();
            return kind.counts(Pools.of(heap).open(part.token(), kind.poolKind()), heap, descriptor);
        } catch (IllegalStateException | PgasException destroyedOrDamaged) {
            // One such part must not hide the others from an operator or a sweep.
            System.getLogger("io.pgas").log(Level.DEBUG, "cannot count " + descriptor, destroyedOrDamaged);
            return Counts.NONE;
        }
    }
}
