package io.pgas.internal.runtime;

import io.pgas.PgasException;
import io.pgas.internal.collective.Inboxes;
import io.pgas.internal.heap.FormattedHeap;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.reclaim.HazardHandler;
import io.pgas.internal.rma.IndexedTransfer;
import io.pgas.internal.rma.MemoryHandler;
import io.pgas.internal.route.ExpiryHandler;
import io.pgas.internal.route.Handler;
import io.pgas.internal.route.HandlerIds;
import io.pgas.internal.route.HandlerProvider;
import io.pgas.internal.window.LockHandler;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** The handlers on one heap, each made when a request first names it. */
public final class Handlers implements IntFunction<Handler> {
    private final Heap heap;
    private final Map<Integer, Function<FormattedHeap, Handler>> core = Map.of(
            HandlerIds.MEMORY, MemoryHandler::new,
            HandlerIds.INDEXED, IndexedTransfer::handler,
            HandlerIds.INBOXES, Inboxes::new,
            HandlerIds.LOCKS, LockHandler::new,
            HandlerIds.HAZARDS, HazardHandler::new);
    private final AtomicReferenceArray<@Nullable Handler> byId = new AtomicReferenceArray<>(HandlerIds.COUNT);

    public Handlers(Heap heap) {
        this.heap = heap;
    }

    @Override
    public Handler apply(int id) {
        Handler handler = byId.get(id);
        if (handler == null) {
            handler = create(id);
            byId.set(id, handler);
        }
        return handler;
    }

    private Handler create(int id) {
        if (id == HandlerIds.EXPIRY) {
            return new ExpiryHandler(this);
        }
        Function<FormattedHeap, Handler> maker = core.get(id);
        // A replicated shard's heap has pools and nothing else.
        if (maker != null && heap instanceof FormattedHeap whole) {
            return maker.apply(whole);
        }
        for (HandlerProvider provider : ServiceLoader.load(HandlerProvider.class, Handlers.class.getClassLoader())) {
            if (provider.id() == id) {
                return provider.create(heap);
            }
        }
        throw new PgasException("rank " + heap.rank() + " has no code for service " + id
                + "; put the same release of pgas-collections on every rank's class path");
    }
}
