package io.pgas.collections.sim;

import io.pgas.internal.memory.EventCounts;
import io.pgas.internal.protocol.Host;
import io.pgas.internal.route.Handler;
import io.pgas.internal.route.Subscriber;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;

/** What a rank is to its endpoint: the production services, with every request and reply shown to the ledger. */
final class SimulatedHost implements Host {
    private record Watch(int event, int ticket, Runnable notice) {}

    private final World world;
    private final Node node;
    private final DirectRoute own;
    private final List<Watch> watches = new ArrayList<>();

    SimulatedHost(World world, Node node, DirectRoute own) {
        this.world = world;
        this.node = node;
        this.own = own;
    }

    void checkEvents() {
        watches.removeIf(watch -> {
            boolean advanced = node.heap().events().hasAdvanced(watch.event, watch.ticket);
            if (advanced) {
                node.post(watch.notice);
            }
            return advanced;
        });
    }

    @Override
    public IntFunction<Handler> handlers() {
        return id -> new Handler() {
            @Override
            public ByteBuffer serve(ByteBuffer request) {
                return SimulatedHost.this.serve(id, request);
            }

            // The real notifier has a thread, so this stands in for it, and wakes each subscriber at some time.
            @Override
            public void subscribe(ByteBuffer request, Subscriber subscriber) {
                world.timeline.after(world.dice.scaled(1, EventCounts.RECHECK_NANOS), () -> subscriber.wake(false));
            }
        };
    }

    private ByteBuffer serve(int service, ByteBuffer request) {
        // A request in a stream's queue lies behind its header.
        world.reachedIf(request.position() == 0, Rare.SERVED_IN_ITS_FRAME);
        TracedCall call = world.calls.identify(request);
        call.onServing(node, service, request);
        try {
            if (world.sabotage == Sabotage.SERVED_TWICE && world.dice.chance(0.2)) {
                own.call(service, request.duplicate().order(request.order()));
            }
            ByteBuffer reply = own.call(service, request);
            call.onServed(reply);
            return reply;
        } catch (RuntimeException refusal) {
            call.onRefused(refusal);
            throw refusal;
        }
    }

    @Override
    public void whenAdvanced(int event, int ticket, Runnable notice) {
        watches.add(new Watch(event, ticket, notice));
    }

    @Override
    public void betweenSteps(Runnable task) {
        node.post(task);
    }

    @Override
    public void onAdvanced(int rank, int event) {
        world.reached(Rare.EVENT_ADVANCED);
        node.remote(rank).onAdvanced();
    }
}
