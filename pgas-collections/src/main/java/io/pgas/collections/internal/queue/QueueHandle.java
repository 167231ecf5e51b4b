package io.pgas.collections.internal.queue;

import io.pgas.PgasException;
import io.pgas.collections.internal.chain.Batches;
import io.pgas.collections.internal.names.Structure;
import io.pgas.collections.internal.queue.Fifo.Condition;
import io.pgas.collections.internal.shard.Shard;
import io.pgas.collections.internal.shard.Waiters;
import io.pgas.internal.route.Cluster;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One process's way to a queue: it makes waits and bulk operations out of single trips. */
public final class QueueHandle {
    private final int home;
    private final int capacity;
    private final Shard<Fifo> shard;
    private final Waiters<Fifo> takers;
    private final Waiters<Fifo> putters;

    public QueueHandle(Cluster cluster, Structure structure) {
        this.home = structure.descriptor().placement().firstRank();
        this.capacity = (int) structure.descriptor().parameter();
        this.shard = new Shard<>(
                cluster,
                home,
                heap -> new DirectFifo(structure.pool(home, heap), heap.bells(), capacity),
                route -> new ShippedFifo(route, structure.token(home), capacity));
        this.takers = new Waiters<>(List.of(shard), fifo -> fifo.watch(Condition.ELEMENT));
        this.putters = new Waiters<>(List.of(shard), fifo -> fifo.watch(Condition.ROOM));
    }

    public int home() {
        return home;
    }

    public int capacity() {
        return capacity;
    }

    /** Returns the queue by the route that leads to it now. */
    public Fifo fifo() {
        return shard.get();
    }

    /** Appends, waiting for room for at most {@code nanos}. */
    public boolean offer(byte[] element, long nanos) throws InterruptedException {
        return putters.await(nanos, deadline -> shard.get(deadline).offer(element, deadline) ? element : null) != null;
    }

    /** Removes the first element, waiting for one for at most {@code nanos}. */
    public byte @Nullable [] poll(long nanos) throws InterruptedException {
        return takers.await(nanos, deadline -> shard.get(deadline).poll(deadline));
    }

    /** Appends in batches until the queue is full, and returns how many went in. */
    public int offerAll(List<byte[]> elements) {
        int start = 0;
        while (start < elements.size()) {
            int end = start;
            for (long bytes = 0; end < elements.size() && !Batches.isFull(end - start, bytes); end++) {
                bytes += elements.get(end).length;
            }
            int added;
            try {
                added = fifo().offerAll(elements.subList(start, end));
            } catch (PgasException failure) {
                throw Batches.failureAfter(start, elements.size(), failure);
            }
            // A batch that is cut short does not say why. The next does: it adds nothing, or throws for a full heap.
            if (added == 0) {
                break;
            }
            start += added;
        }
        return start;
    }
}
