package io.pgas.replication.sim;

import io.pgas.internal.ordered.Messenger;
import io.pgas.internal.route.Completion;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** One start of a simulated process. Once it is dead, nothing that it does reaches anybody. */
abstract class Node implements Messenger {
    final World world;

    /** A holder's rank, or a number beyond them. */
    final int address;

    boolean alive = true;
    long stoppedNanos;

    private final List<Runnable> delayed = new ArrayList<>();
    private boolean stopped;

    Node(World world, int address) {
        this.world = world;
        this.address = address;
    }

    /** Runs after each thing that the process does. */
    void afterEvent() {}

    /** Does something now, or when the process goes on. */
    final void run(Runnable event) {
        if (alive && stopped) {
            delayed.add(event);
        } else if (alive) {
            event.run();
            if (alive) {
                afterEvent();
            }
        }
    }

    final void repeat(long period, Runnable event) {
        world.after(
                period,
                () -> run(() -> {
                    event.run();
                    repeat(period, event);
                }));
    }

    final void stopFor(long nanos) {
        if (!stopped) {
            stopped = true;
            world.after(nanos, () -> {
                stopped = false;
                stoppedNanos += nanos;
                List<Runnable> events = List.copyOf(delayed);
                delayed.clear();
                events.forEach(this::run);
            });
        }
    }

    @Override
    public final void send(int rank, ByteBuffer request, Completion completion) {
        if (alive) {
            world.network.call(this, rank, request, completion);
        }
    }
}
