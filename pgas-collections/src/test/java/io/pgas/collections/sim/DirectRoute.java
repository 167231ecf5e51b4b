package io.pgas.collections.sim;

import io.pgas.RouteKind;
import io.pgas.internal.heap.FormattedHeap;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.route.Completion;
import io.pgas.internal.route.Reply;
import io.pgas.internal.route.Route;
import io.pgas.internal.runtime.Services;
import java.nio.ByteBuffer;

/** The route to a heap that is mapped. An operation on it takes no simulated time, and a wait returns at once. */
final class DirectRoute implements Route {
    private final FormattedHeap heap;
    private final Services services;

    DirectRoute(FormattedHeap heap) {
        this.heap = heap;
        this.services = new Services(heap);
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
        return services.apply(service).serve(request);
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
    public void awaitBell(int bell, int ticket, long nanos) {}

    @Override
    public long requestsSent() {
        return 0;
    }
}
