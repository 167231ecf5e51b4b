package io.pgas.collections.sim;

import io.pgas.internal.memory.Bells;
import io.pgas.internal.protocol.Host;
import io.pgas.internal.route.Service;
import io.pgas.internal.route.Subscriber;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;

/** What a rank is to its endpoint: the production services, with every request and reply shown to the ledger. */
final class SimulatedHost implements Host {
    private record Watch(int bell, int ticket, Runnable notice) {}

    private final World world;
    private final Node node;
    private final DirectRoute own;
    private final List<Watch> watches = new ArrayList<>();

    SimulatedHost(World world, Node node, DirectRoute own) {
        this.world = world;
        this.node = node;
        this.own = own;
    }

    void checkBells() {
        watches.removeIf(watch -> {
            boolean rung = node.heap().bells().hasRung(watch.bell, watch.ticket);
            if (rung) {
                node.post(watch.notice);
            }
            return rung;
        });
    }

    @Override
    public IntFunction<Service> services() {
        return id -> new Service() {
            @Override
            public ByteBuffer serve(ByteBuffer request) {
                return SimulatedHost.this.serve(id, request);
            }

            // The real notifier has a thread, so this stands in for it, and wakes each subscriber at some time.
            @Override
            public void subscribe(ByteBuffer request, Subscriber subscriber) {
                world.timeline.after(world.dice.scaled(1, Bells.RECHECK_NANOS), () -> subscriber.wake(false));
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
    public void whenRung(int bell, int ticket, Runnable notice) {
        watches.add(new Watch(bell, ticket, notice));
    }

    @Override
    public void betweenSteps(Runnable task) {
        node.post(task);
    }

    @Override
    public void onRung(int rank, int bell) {
        world.reached(Rare.BELL_RUNG);
        node.remote(rank).onRung();
    }
}
