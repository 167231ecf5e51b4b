package io.pgas.internal.runtime;

import io.pgas.PgasException;
import io.pgas.internal.collective.Inboxes;
import io.pgas.internal.heap.FormattedHeap;
import io.pgas.internal.reclaim.HazardService;
import io.pgas.internal.rma.MemoryService;
import io.pgas.internal.route.ExpiryService;
import io.pgas.internal.route.Service;
import io.pgas.internal.route.ServiceProvider;
import io.pgas.internal.route.Subscriber;
import io.pgas.internal.window.LockService;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.ServiceLoader;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The services on one heap, each made when a request first names it. */
public final class Services {
    private static final int COUNT = 128;

    private final FormattedHeap heap;
    private final AtomicReferenceArray<@Nullable Service> byId = new AtomicReferenceArray<>(COUNT);

    public Services(FormattedHeap heap) {
        this.heap = heap;
    }

    public ByteBuffer serve(int id, ByteBuffer request) {
        return service(id).serve(request);
    }

    ByteBuffer serve(int id, ByteBuffer request, ByteBuffer room) {
        return service(id).serve(request, room);
    }

    void foresee(int id, int count, Supplier<ByteBuffer> requests) {
        service(id).foresee(count, requests);
    }

    void subscribe(int id, ByteBuffer request, @Nullable Subscriber subscriber) {
        service(id).subscribe(request, subscriber);
    }

    private Service service(int id) {
        Service service = byId.get(Objects.checkIndex(id, COUNT));
        if (service == null) {
            service = create(id);
            byId.set(id, service);
        }
        return service;
    }

    private Service create(int id) {
        return switch (id) {
            case Inboxes.SERVICE -> new Inboxes(heap);
            case MemoryService.ID -> new MemoryService(heap);
            case LockService.ID -> new LockService(heap);
            case ExpiryService.ID -> new ExpiryService(this::service);
            case HazardService.ID -> new HazardService(heap);
            default -> load(id);
        };
    }

    private Service load(int id) {
        for (ServiceProvider provider : ServiceLoader.load(ServiceProvider.class, Services.class.getClassLoader())) {
            if (provider.id() == id) {
                return provider.create(heap);
            }
        }
        throw new PgasException("rank " + heap.rank() + " has no code for service " + id
                + "; put the same release of pgas-collections on every rank's class path");
    }
}
