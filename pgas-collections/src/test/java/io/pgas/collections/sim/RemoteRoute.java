package io.pgas.collections.sim;

import static io.pgas.collections.sim.Timeline.MICROSECOND;
import static io.pgas.collections.sim.Timeline.MILLISECOND;

import io.pgas.RouteKind;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.memory.EventCounts;
import io.pgas.internal.protocol.Call;
import io.pgas.internal.protocol.Messages;
import io.pgas.internal.route.Completion;
import io.pgas.internal.route.Reply;
import io.pgas.internal.route.Route;
import io.pgas.internal.route.Subscriber;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** The route from a process to another rank, through its endpoint. It blocks simulated threads where the real one parks. */
final class RemoteRoute implements Route {
    private static final int PIECE_START_BYTES = 1024;

    final Ledger ledger;

    private final World world;
    private final Node node;
    private final int rank;
    private final List<Runnable> awaitingReplies = new ArrayList<>();
    private final List<Runnable> awaitingEvents = new ArrayList<>();
    private long requests;

    RemoteRoute(World world, Node node, int rank) {
        this.world = world;
        this.node = node;
        this.rank = rank;
        this.ledger = new Ledger(world, node, rank);
    }

    @Override
    public RouteKind kind() {
        return RouteKind.AERON;
    }

    @Override
    public Heap heap() {
        return null;
    }

    @Override
    public ByteBuffer call(int service, ByteBuffer request) {
        Reply reply = new Reply();
        post(service, request, reply);
        return await(reply);
    }

    @Override
    public void post(int service, ByteBuffer request, Completion completion) {
        if (world.dice.chance(0.1)) {
            // A thread can lose its core between any two requests.
            node.sleep(world.dice.scaled(10 * MICROSECOND, world.plan.storm() / 8));
        }
        requests++;
        TracedCall traced = world.calls.trace(ledger, service, request, completion, () -> wakeAll(awaitingReplies));
        Call call = callFor(service, traced);
        if (world.sabotage == Sabotage.REQUESTS_SWAPPED && world.dice.chance(0.1)) {
            node.post(() -> node.endpoint.submit(call));
            return;
        }
        node.endpoint.submit(call);
        if (world.sabotage == Sabotage.RESEND_WITHOUT_DEDUPLICATION) {
            world.timeline.after(5 * MILLISECOND, () -> node.post(() -> resendIfOpen(service, traced)));
        }
    }

    @Override
    public ByteBuffer await(Reply reply) {
        while (!reply.isDone()) {
            node.block(awaitingReplies::add);
        }
        return reply.get();
    }

    @Override
    public void drain() {
        Reply passed = new Reply();
        TracedCall marker = world.calls.traceMarker(ledger, passed, () -> wakeAll(awaitingReplies));
        node.endpoint.submit(Call.marker(rank, marker));
        while (!passed.isDone()) {
            node.block(awaitingReplies::add);
        }
    }

    @Override
    public void awaitEvent(int event, int ticket, long nanos) {
        node.endpoint.submit(new Call(rank, Messages.WATCH, Messages.watch(event, ticket), new Reply()));
        node.block(wake -> {
            awaitingEvents.add(wake);
            world.timeline.after(Math.min(nanos, EventCounts.RECHECK_NANOS), wake);
        });
    }

    @Override
    public long requestsSent() {
        return requests;
    }

    @Override
    public void subscribe(int service, ByteBuffer request, Subscriber subscriber, Runnable onFailure) {
        node.endpoint.submit(
                new Call(rank, Messages.SUBSCRIBE, Messages.subscription(service, request), new Completion() {
                    private boolean ended;

                    @Override
                    public void succeeded(ByteBuffer reply) {
                        world.reached(Rare.SUBSCRIBER_WOKEN);
                        end();
                        subscriber.wake(false);
                    }

                    @Override
                    public void failed(RuntimeException failure) {
                        end();
                        onFailure.run();
                    }

                    private void end() {
                        Violation.unless(!ended, "once: a subscription ended twice");
                        ended = true;
                    }
                }));
    }

    void onAdvanced() {
        wakeAll(awaitingEvents);
    }

    /** Some long requests go as the pieces of a put do, with most of their bytes in memory of their own. */
    private Call callFor(int service, TracedCall traced) {
        ByteBuffer request = traced.request();
        if (request.remaining() <= PIECE_START_BYTES || (rank + node.rank()) % 2 == 0) {
            return new Call(rank, service, request, traced);
        }
        MemorySegment rest = MemorySegment.ofBuffer(request).asSlice(PIECE_START_BYTES);
        return new Call(rank, service, request.slice(request.position(), PIECE_START_BYTES), rest, traced);
    }

    private void resendIfOpen(int service, TracedCall traced) {
        if (!traced.hasEnded()) {
            node.endpoint.submit(new Call(rank, service, traced.request(), new Reply()));
        }
    }

    private static void wakeAll(List<Runnable> sleepers) {
        sleepers.forEach(Runnable::run);
        sleepers.clear();
    }
}
