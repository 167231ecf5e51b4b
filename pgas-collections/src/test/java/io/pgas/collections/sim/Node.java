package io.pgas.collections.sim;

import static io.pgas.collections.sim.Timeline.MICROSECOND;

import io.pgas.internal.cluster.RankRecord;
import io.pgas.internal.heap.FormattedHeap;
import io.pgas.internal.heap.HeapFile;
import io.pgas.internal.heap.SegmentAllocator;
import io.pgas.internal.protocol.Endpoint;
import io.pgas.internal.route.Cluster;
import io.pgas.internal.route.Deadline;
import io.pgas.internal.route.Route;
import io.pgas.testing.Fiber;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** One process, from its start to its death: a production endpoint and membership, stepped as the progress thread would, and its threads. */
final class Node implements Cluster {
    final Machine machine;
    final Socket socket;
    final Endpoint endpoint;
    final NodeMembership membership;
    final long startedAt;

    /** Null in a client. */
    final SegmentAllocator segments;

    private final World world;
    private final RankRecord record;
    private final HeapFile file;
    private final DirectRoute own;
    private final SimulatedHost host;
    private final List<RemoteRoute> routes = new ArrayList<>();
    private final Queue<Runnable> tasks = new ArrayDeque<>();

    /** Any value is a legal reading of the clock, so some runs see it wrap. */
    private final long clockOffset;

    private Fiber running;
    private int threads;
    private long nextStep = Long.MAX_VALUE;
    private long pausedUntil;
    private long pausedNanos;
    private boolean alive = true;
    private long diedAt;

    Node(World world, Machine machine, RankRecord record, HeapFile file, SegmentAllocator segments) {
        this.world = world;
        this.machine = machine;
        this.record = record;
        this.file = file;
        this.segments = segments;
        own = file == null ? null : new DirectRoute(file.heap());
        socket = new Socket(world, this);
        host = new SimulatedHost(world, this, own);
        clockOffset = world.dice.nextBoolean() ? 0 : Long.MAX_VALUE - world.dice.nextLong(world.plan.storm());
        Duration timeout = Duration.ofNanos(world.plan.timeout());
        startedAt = world.timeline.now();
        membership = new NodeMembership(world, this, record, file == null ? null : file.heap(), this::clock);
        endpoint = new Endpoint(
                record,
                world.seeds,
                timeout,
                socket,
                host,
                membership.membership,
                world.dice,
                clock(),
                world.plan.javaHeapBytes());
        for (int rank = 0; rank < size(); rank++) {
            routes.add(new RemoteRoute(world, this, rank));
        }
        membership.start(record);
    }

    @Override
    public int rank() {
        return machine.rank;
    }

    @Override
    public int size() {
        return world.plan.ranks();
    }

    @Override
    public Route route(int rank) {
        return rank == rank() ? own : routes.get(rank);
    }

    /** A scoped value would leak from one simulated thread to the next. */
    @Override
    public <T> T within(Deadline deadline, Supplier<T> steps) {
        return steps.get();
    }

    @Override
    public Executor callbacks() {
        return this::post;
    }

    RemoteRoute remote(int rank) {
        return routes.get(rank);
    }

    String address() {
        return record.address();
    }

    long incarnation() {
        return record.incarnation();
    }

    long diedAt() {
        return diedAt;
    }

    FormattedHeap heap() {
        return file.heap();
    }

    boolean isAlive() {
        return alive;
    }

    boolean isBusy() {
        return alive && (threads > 0 || isInCall());
    }

    boolean isInCall() {
        return routes.stream().anyMatch(route -> route.ledger.hasOpenCalls());
    }

    /** Returns the time, less that for which this process has been paused. */
    long awake() {
        return world.timeline.now() - pausedNanos;
    }

    void startThread(Runnable body) {
        threads++;
        Fiber fiber = new Fiber(() -> {
            body.run();
            threads--;
        });
        post(() -> run(fiber));
    }

    /** Blocks the calling thread. {@code arrange} is given what wakes it, which may be run more than once. */
    void block(Consumer<Runnable> arrange) {
        Fiber fiber = running;
        boolean[] woken = {false};
        arrange.accept(() -> {
            if (!woken[0]) {
                woken[0] = true;
                post(() -> run(fiber));
            }
        });
        Fiber.suspend();
    }

    void sleep(long nanos) {
        block(wake -> world.timeline.after(nanos, wake));
    }

    /** Has something run between two steps of the endpoint. */
    void post(Runnable task) {
        tasks.add(task);
        wake();
    }

    void onHeard(Node sender) {
        if (sender.rank() >= 0) {
            routes.get(sender.rank()).ledger.onHeard();
        }
    }

    void wake() {
        stepIn(world.dice.nextLong(MICROSECOND, 50 * MICROSECOND));
    }

    void pause(long nanos) {
        long now = world.timeline.now();
        if (now >= pausedUntil) {
            pausedUntil = now + nanos;
            pausedNanos += nanos;
            if (world.sabotage == Sabotage.LOCK_DROPPED_IN_A_PAUSE && world.plan.service()) {
                membership.dropLock();
            }
        }
    }

    /** Leaves the threads where they are, for ever. */
    void die() {
        alive = false;
        diedAt = world.timeline.now();
        membership.die();
        if (file != null) {
            file.close();
        }
    }

    @Override
    public String toString() {
        return (rank() < 0 ? "client" : "rank " + rank() + "#" + record.incarnation()) + " at " + address();
    }

    private void stepIn(long nanos) {
        long moment = world.timeline.now() + nanos;
        if (alive && moment < nextStep) {
            nextStep = moment;
            world.timeline.after(nanos, () -> {
                if (alive && nextStep == moment) {
                    nextStep = Long.MAX_VALUE;
                    step();
                }
            });
        }
    }

    private void step() {
        if (world.timeline.now() < pausedUntil) {
            stepIn(pausedUntil - world.timeline.now());
            return;
        }
        routes.forEach(route -> route.ledger.checkDeadline());
        endpoint.advance(clock());
        for (int left = tasks.size(); left > 0; left--) {
            tasks.remove().run();
        }
        int work = endpoint.step();
        host.checkEvents();
        Violation.unless(endpoint.malformedFrames() == 0, "intact: %s took an honest frame for malformed", this);
        Violation.unless(endpoint.linkCount() <= world.addresses(), "bounded: %s has too many links", this);
        if (work > 0 || socket.hasArrivals()) {
            wake();
        } else {
            stepIn(Math.max(MICROSECOND, endpoint.nanosUntilDue()));
        }
    }

    private void run(Fiber fiber) {
        running = fiber;
        fiber.resume();
    }

    private long clock() {
        return clockOffset + world.timeline.now() / (world.sabotage == Sabotage.SLOW_CLOCK ? 2 : 1);
    }
}
