package io.pgas.internal.runtime;

import io.pgas.PgasException;
import io.pgas.internal.collective.Inboxes;
import io.pgas.internal.heap.FormattedHeap;
import io.pgas.internal.reclaim.HazardService;
import io.pgas.internal.rma.MemoryService;
import io.pgas.internal.route.ExpiryService;
import io.pgas.internal.route.Service;
import io.pgas.internal.route.ServiceIds;
import io.pgas.internal.route.ServiceProvider;
import io.pgas.internal.window.LockService;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** The services on one heap, each made when a request first names it. */
public final class Services implements IntFunction<Service> {
    private final FormattedHeap heap;
    private final Map<Integer, Function<FormattedHeap, Service>> core = Map.of(
            ServiceIds.MEMORY, MemoryService::new,
            ServiceIds.INBOXES, Inboxes::new,
            ServiceIds.LOCKS, LockService::new,
            ServiceIds.EXPIRY, _ -> new ExpiryService(this),
            ServiceIds.HAZARDS, HazardService::new);
    private final AtomicReferenceArray<@Nullable Service> byId = new AtomicReferenceArray<>(ServiceIds.COUNT);

    public Services(FormattedHeap heap) {
        this.heap = heap;
    }

    @Override
    public Service apply(int id) {
        Service service = byId.get(id);
        if (service == null) {
            Function<FormattedHeap, Service> maker = core.get(id);
            service = maker == null ? load(id) : maker.apply(heap);
            byId.set(id, service);
        }
        return service;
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
