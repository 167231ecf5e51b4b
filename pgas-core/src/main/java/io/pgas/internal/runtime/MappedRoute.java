package io.pgas.internal.runtime;

import io.pgas.RouteKind;
import io.pgas.internal.heap.FormattedHeap;
import io.pgas.internal.memory.EventWatcher;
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
    private final Handlers handlers;
    private final EventWatcher watcher;

    MappedRoute(RouteKind kind, FormattedHeap heap, Executor watcherThreads) {
        this.kind = kind;
        this.heap = heap;
        this.handlers = new Handlers(heap);
        this.watcher = new EventWatcher(heap.events(), watcherThreads);
    }

    EventWatcher watcher() {
        return watcher;
    }

    /** Returns what serves the requests that come over the network. */
    Handlers handlers() {
        return handlers;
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
    public ByteBuffer call(int handler, ByteBuffer request) {
        return handlers.apply(handler)
                .serve(request.slice().order(ByteOrder.LITTLE_ENDIAN))
                .order(ByteOrder.LITTLE_ENDIAN);
    }

    @Override
    public void post(int handler, ByteBuffer request, Completion completion) {
        ByteBuffer reply;
        try {
            reply = call(handler, request);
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
    public void awaitEvent(int event, int ticket, long nanos) throws InterruptedException {
        watcher.await(event, ticket, nanos);
    }
}
