package io.pgas.collections.internal.names;

import io.pgas.collections.internal.names.Registration.Stage;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.pool.Pools;
import io.pgas.internal.route.Route;
import io.pgas.internal.route.Service;
import io.pgas.internal.route.ServiceProvider;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A rank's {@link Catalog}, from any route.
 *
 * <pre>
 * request   action:1 | stage:1 | the token of the copy to confirm, or 0:8 | descriptor
 * reply     nothing, or token:8 | stage:1 | descriptor
 * </pre>
 */
public final class CatalogService implements ServiceProvider {
    private static final int ID = 16;

    /** The order is part of the wire format. */
    enum Action {
        FIND,
        REGISTER,
        ADVANCE,
        DROP,
        CONFIRM
    }

    /** For {@link java.util.ServiceLoader}. */
    public CatalogService() {}

    static @Nullable Registration call(Route route, Action action, Descriptor descriptor, Stage stage, long copy) {
        byte[] bytes = descriptor.toBytes();
        ByteBuffer request = Wire.putConstant(Wire.allocate(2 + Long.BYTES + bytes.length), action);
        Wire.putConstant(request, stage).putLong(copy).put(bytes);
        ByteBuffer reply = route.call(ID, request.flip());
        if (!reply.hasRemaining()) {
            return null;
        }
        long token = Wire.getLong(reply);
        Stage found = Wire.getConstant(reply, Stage.values());
        return new Registration(Descriptor.read(reply), token, found);
    }

    @Override
    public int id() {
        return ID;
    }

    @Override
    public Service create(Heap heap) {
        Catalog catalog = new Catalog(Pools.of(heap));
        return request -> reply(serve(catalog, request));
    }

    private static @Nullable Registration serve(Catalog catalog, ByteBuffer request) {
        Action action = Wire.getConstant(request, Action.values());
        Stage stage = Wire.getConstant(request, Stage.values());
        long copy = Wire.getLong(request);
        Descriptor descriptor = Descriptor.read(request);
        return switch (action) {
            case FIND -> catalog.find(descriptor.name());
            case REGISTER -> catalog.register(descriptor, stage);
            case ADVANCE -> {
                catalog.advance(descriptor.name(), descriptor.id(), stage);
                yield null;
            }
            case DROP -> {
                catalog.drop(descriptor.name(), descriptor.id());
                yield null;
            }
            case CONFIRM -> {
                catalog.confirm(descriptor.name(), copy);
                yield null;
            }
        };
    }

    private static ByteBuffer reply(@Nullable Registration registration) {
        if (registration == null) {
            return Wire.allocate(0);
        }
        byte[] bytes = registration.descriptor().toBytes();
        ByteBuffer reply = Wire.allocate(Long.BYTES + 1 + bytes.length).putLong(registration.token());
        return Wire.putConstant(reply, registration.stage()).put(bytes).flip();
    }
}
