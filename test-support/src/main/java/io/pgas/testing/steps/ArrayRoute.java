package io.pgas.testing.steps;

import io.pgas.RouteKind;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.route.Completion;
import io.pgas.internal.route.Handler;
import io.pgas.internal.route.HandlerProvider;
import io.pgas.internal.route.Reply;
import io.pgas.internal.route.Route;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** A route on which every call is served at once, in the caller's thread. */
final class ArrayRoute implements Route {
    private static final List<HandlerProvider> PROVIDERS = ServiceLoader.load(HandlerProvider.class).stream()
            .map(ServiceLoader.Provider::get)
            .toList();

    private final Participant caller;
    private final Heap view;
    private final boolean mapped;
    private final Map<Integer, Handler> services = new ConcurrentHashMap<>();
    private final AtomicLong requestsSent = new AtomicLong();

    ArrayRoute(Participant caller, Heap view, boolean mapped) {
        this.caller = caller;
        this.view = view;
        this.mapped = mapped;
    }

    @Override
    public RouteKind kind() {
        return !mapped ? RouteKind.AERON : view.rank() == caller.rank() ? RouteKind.OWN : RouteKind.MAPPED;
    }

    @Override
    public @Nullable Heap heap() {
        return mapped ? view : null;
    }

    @Override
    public ByteBuffer call(int service, ByteBuffer request) {
        if (!mapped) {
            caller.step();
            requestsSent.incrementAndGet();
        }
        ByteBuffer reply = copy(services.computeIfAbsent(service, this::create).serve(copy(request)));
        if (!mapped) {
            caller.step();
        }
        return reply;
    }

    @Override
    public void post(int service, ByteBuffer request, Completion completion) {
        completion.onSending();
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
    public void awaitEvent(int event, int ticket, long nanos) {
        caller.step();
    }

    @Override
    public long requestsSent() {
        return requestsSent.get();
    }

    private Handler create(int id) {
        Heap served = mapped ? view : caller.world().join(view.rank()).heap(view.rank());
        return PROVIDERS.stream()
                .filter(provider -> provider.id() == id)
                .findFirst()
                .orElseThrow()
                .create(served);
    }

    private static ByteBuffer copy(ByteBuffer message) {
        return ByteBuffer.allocate(message.remaining())
                .order(ByteOrder.LITTLE_ENDIAN)
                .put(message.duplicate())
                .flip();
    }
}
