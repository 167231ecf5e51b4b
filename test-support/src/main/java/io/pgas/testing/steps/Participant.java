package io.pgas.testing.steps;

import io.pgas.internal.heap.Heap;
import io.pgas.internal.pool.Pools;
import io.pgas.internal.route.Cluster;
import io.pgas.internal.route.Route;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One process in an {@link ArrayWorld}. Each of its memory accesses is a step, as are the sending of a request and the
 * arrival of its reply. Steps are counted only once a trap is set, for which the participant must have one thread.
 */
public final class Participant implements Cluster {
    /** Thrown by every step of a killed participant, so that even its {@code finally} blocks change nothing. */
    public static final class Killed extends Error {
        private static final long serialVersionUID = 1;

        Killed() {
            super("killed", null, false, false);
        }
    }

    private final ArrayWorld world;
    private final long mapper;
    private final int rank;
    private final List<ArrayView> views;
    private final List<ArrayRoute> routes;

    private volatile boolean alive = true;
    private @Nullable Runnable trap;
    private long stepsToTrap;

    Participant(ArrayWorld world, long mapper, int rank, IntPredicate maps) {
        this.world = world;
        this.mapper = mapper;
        this.rank = rank;
        this.views = IntStream.range(0, world.size())
                .mapToObj(owner -> new ArrayView(owner, world.heap(owner), this, world.geometry()))
                .toList();
        this.routes = views.stream()
                .map(view -> new ArrayRoute(this, view, view.rank() == rank || maps.test(view.rank())))
                .toList();
    }

    /** Returns this participant's view of a heap, whether or not its route admits to it. */
    public Heap heap(int owner) {
        return views.get(owner);
    }

    public Pools pools(int owner) {
        return Pools.of(heap(owner));
    }

    /** Lets {@code steps} more steps pass and runs {@code action} before the next, once. Replaces any earlier trap. */
    public void after(long steps, Runnable action) {
        stepsToTrap = steps;
        trap = action;
    }

    /** Runs {@code action} before every step. Replaces any earlier trap. The action may let another thread take steps. */
    public void beforeEachStep(Runnable action) {
        after(0, () -> {
            beforeEachStep(action);
            action.run();
        });
    }

    public void kill() {
        alive = false;
    }

    public boolean isAlive() {
        return alive;
    }

    @Override
    public int rank() {
        return rank;
    }

    @Override
    public int size() {
        return views.size();
    }

    @Override
    public Route route(int owner) {
        return routes.get(owner);
    }

    @Override
    public Executor callbacks() {
        return Runnable::run;
    }

    ArrayWorld world() {
        return world;
    }

    long mapperId() {
        return mapper;
    }

    /** Reads exactly one shared field itself, which is where a model checker switches threads. */
    void step() {
        Runnable action = trap;
        if (action != null && stepsToTrap-- == 0) {
            trap = null;
            action.run();
        }
        if (!isAlive()) {
            throw new Killed();
        }
    }
}
