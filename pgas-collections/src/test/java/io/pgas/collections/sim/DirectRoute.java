package io.pgas.collections.sim;

import io.pgas.RouteKind;
import io.pgas.internal.heap.FormattedHeap;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.route.Completion;
import io.pgas.internal.route.Reply;
import io.pgas.internal.route.Route;
import io.pgas.internal.runtime.Handlers;
import java.nio.ByteBuffer;

/** The route to a heap that is mapped. An operation on it takes no simulated time, and a wait returns at once. */
final class DirectRoute implements Route {
    private final FormattedHeap heap;
    private final Handlers handlers;

    DirectRoute(FormattedHeap heap) {
        this.heap = heap;
        this.handlers = new Handlers(heap);
    }

    @Override
    public RouteKind kind() {
        return RouteKind.OWN;
    }

    @Override
    public Heap heap() {
        return heap;
    }

    @Override
    public ByteBuffer call(int service, ByteBuffer request) {
        return handlers.apply(service).serve(request);
    }

    @Override
    public void post(int service, ByteBuffer request, Completion completion) {
        completion.succeeded(call(service, request));
    }

    @Override
    public ByteBuffer await(Reply reply) {
        return reply.get();
    }

    @Override
    public void drain() {}

    @Override
    public void awaitEvent(int event, int ticket, long nanos) {}

    @Override
    public long requestsSent() {
        return 0;
    }
}
