package io.pgas.collections.internal.names;

import io.pgas.internal.heap.Heap;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.pool.Pools;
import io.pgas.internal.route.Route;
import io.pgas.internal.route.Service;
import io.pgas.internal.route.ServiceProvider;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * What a heap holds, from any route.
 *
 * <pre>
 * request   nothing
 * reply     reserved bytes:8 | limit:8, then for each structure: its reserved bytes:8 | descriptor
 * </pre>
 */
public final class InventoryService implements ServiceProvider {
    private static final int ID = 20;

    /** A heap's memory, and the parts of structures in it. */
    public record Inventory(long reservedBytes, long limitBytes, List<Part> parts) {}

    /** What one structure has in one heap. */
    public record Part(Descriptor descriptor, long reservedBytes) {}

    /** For {@link java.util.ServiceLoader}. */
    public InventoryService() {}

    public static Inventory call(Route route) {
        ByteBuffer reply = route.call(ID, Wire.allocate(0));
        long reserved = Wire.getLong(reply);
        long limit = Wire.getLong(reply);
        List<Part> parts = new ArrayList<>();
        while (reply.hasRemaining()) {
            long bytes = Wire.getLong(reply);
            parts.add(new Part(Descriptor.read(reply), bytes));
        }
        return new Inventory(reserved, limit, parts);
    }

    @Override
    public int id() {
        return ID;
    }

    @Override
    public Service create(Heap heap) {
        return _ -> take(heap);
    }

    private static ByteBuffer take(Heap heap) {
        Pools pools = Pools.of(heap);
        List<Registration> registrations = new Catalog(pools).list();
        int partBytes = registrations.stream()
                .mapToInt(registration -> Long.BYTES + registration.descriptor().toBytes().length)
                .sum();
        ByteBuffer reply = Wire.allocate(2 * Long.BYTES + partBytes)
                .putLong(heap.reservedBytes())
                .putLong(heap.limit());
        for (Registration registration : registrations) {
            Descriptor descriptor = registration.descriptor();
            Pool pool = pools.open(registration.token(), descriptor.kind().poolKind());
            reply.putLong(pool.usage().reservedBytes()).put(descriptor.toBytes());
        }
        return reply.flip();
    }
}
