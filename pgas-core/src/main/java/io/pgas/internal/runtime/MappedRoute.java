package io.pgas.internal.runtime;

import io.pgas.RouteKind;
import io.pgas.internal.heap.FormattedHeap;
import io.pgas.internal.memory.BellWatcher;
import io.pgas.internal.route.Completion;
import io.pgas.internal.route.Reply;
import io.pgas.internal.route.Route;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.concurrent.Executor;

/** The route to a heap in this address space, the own or a peer's: the caller does everything itself, at once. */
final class MappedRoute implements Route {
    private final RouteKind kind;
    private final FormattedHeap heap;
    private final Services services;
    private final BellWatcher watcher;

    MappedRoute(RouteKind kind, FormattedHeap heap, Executor watcherThreads) {
        this.kind = kind;
        this.heap = heap;
        this.services = new Services(heap);
        this.watcher = new BellWatcher(heap.bells(), watcherThreads);
    }

    BellWatcher watcher() {
        return watcher;
    }

    /** Returns what serves the requests that come over the network. */
    Services services() {
        return services;
    }

    @Override
    public RouteKind kind() {
        return kind;
    }

    @Override
    public FormattedHeap heap() {
        return heap;
    }

    @Override
    public ByteBuffer call(int service, ByteBuffer request) {
        return services.apply(service)
                .serve(request.slice().order(ByteOrder.LITTLE_ENDIAN))
                .order(ByteOrder.LITTLE_ENDIAN);
    }

    @Override
    public void post(int service, ByteBuffer request, Completion completion) {
        ByteBuffer reply;
        try {
            reply = call(service, request);
        } catch (RuntimeException failure) {
            completion.failed(failure);
            return;
        }
        completion.succeeded(reply);
    }

    @Override
    public ByteBuffer await(Reply reply) {
        return reply.get();
    }

    @Override
    public void drain() {}

    @Override
    public void awaitBell(int bell, int ticket, long nanos) throws InterruptedException {
        watcher.await(bell, ticket, nanos);
    }
}
