package io.pgas.collections.sim;

import io.pgas.collections.Codec;
import io.pgas.collections.internal.chain.Elements;
import io.pgas.collections.internal.names.Placement;
import io.pgas.collections.internal.queue.Fifo;
import io.pgas.collections.internal.queue.QueueHandle;
import io.pgas.collections.internal.queue.QueueKind;
import io.pgas.collections.internal.queue.QueueOperations;
import io.pgas.collections.internal.shard.Shard;
import io.pgas.internal.memory.EventCounts;
import io.pgas.internal.route.Cluster;
import java.util.List;

/** Offers, polls, waits and iterates on one queue, which may be bounded. */
final class QueueUse implements Workload {
    private final World world;

    private record Handles(QueueHandle queue, Shard<Fifo> shard) {}

    private final Named<Handles> queue;
    private final Tokens tokens;

    QueueUse(World world, Cluster observer) {
        this.world = world;
        Placement home = Placement.on(world.dice.nextInt(observer.size()));
        int capacity = world.dice.nextBoolean() ? Fifo.UNBOUNDED : 3;
        queue = new Named<>(
                world,
                observer,
                QueueKind.INSTANCE,
                List.of(Codec.LONG),
                home,
                capacity,
                (_, structure) -> new Handles(
                        new QueueHandle(structure), structure.shard(QueueOperations.TABLE, home.firstRank())));
        tokens = new Tokens(world, "queue");
    }

    @Override
    public void operate(Node node) {
        Handles handles = queue.in(node);
        QueueHandle fifo = handles.queue;
        switch (world.dice.nextInt(8)) {
            case 0, 1, 2 -> tokens.insert(token -> offer(fifo, token));
            case 3, 4, 5 -> tokens.take(_ -> true, () -> Tokens.decode(fifo.poll()));
            case 6 -> awaitChange(node, fifo, handles.shard);
            default -> tokens.search(_ -> true, () -> contents(fifo));
        }
    }

    @Override
    public void audit(Cluster observer) {
        QueueHandle fifo = queue.in(observer).queue;
        List<Long> contents = contents(fifo);
        tokens.audit(contents);
        tokens.auditFirstInFirstOut(contents);
        Violation.unless(fifo.size() == contents.size(), "queue: its size is not that of %s", contents);
    }

    private boolean offer(QueueHandle fifo, long token) {
        boolean accepted = fifo.offer(Tokens.encode(token));
        world.reachedIf(!accepted, Rare.QUEUE_FULL);
        return accepted;
    }

    /** Waits as the real thing does: for a subscription to an element, or on an event count as a wait for a word would. */
    private void awaitChange(Node node, QueueHandle handle, Shard<Fifo> shard) {
        Node home = world.machines.get(handle.home()).node;
        if (shard.isMapped()) {
            return;
        }
        if (world.dice.nextBoolean() || home == null || !home.isAlive()) {
            node.block(wake -> shard.subscribe(
                    QueueOperations.HAS_ELEMENT,
                    _ -> {
                        wake.run();
                        return true;
                    },
                    wake));
            return;
        }
        int ticket = home.heap().events().arm(0);
        world.timeline.after(world.dice.scaled(1, EventCounts.RECHECK_NANOS), () -> {
            if (home.isAlive()) {
                home.heap().events().advance(0);
                home.wake();
            }
        });
        node.remote(handle.home()).awaitEvent(0, ticket, Long.MAX_VALUE);
    }

    private static List<Long> contents(QueueHandle fifo) {
        return new Elements<>(fifo, Codec.LONG).copy();
    }
}
