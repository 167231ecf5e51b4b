package io.pgas.collections.internal.queue;

import io.pgas.PgasException;
import io.pgas.collections.internal.chain.Batches;
import io.pgas.collections.internal.names.Structure;
import io.pgas.collections.internal.queue.Fifo.Condition;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.route.Cluster;
import io.pgas.internal.route.Route;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One process's way to a queue: it picks the route, and makes waits and bulk operations out of single trips. */
public final class QueueHandle {
    /** How often a mapped waiter looks again before it arms a bell, which costs the next writer a system call. */
    private static final int SPINS = 64;

    private record Binding(Route route, @Nullable Heap heap, Fifo fifo) {}

    private final Cluster cluster;
    private final Structure structure;
    private final int home;
    private final int capacity;

    /** A racy cache of an immutable object. */
    private @Nullable Binding binding;

    public QueueHandle(Cluster cluster, Structure structure) {
        this.cluster = cluster;
        this.structure = structure;
        this.home = structure.descriptor().placement().firstRank();
        this.capacity = (int) structure.descriptor().parameter();
    }

    public int home() {
        return home;
    }

    public int capacity() {
        return capacity;
    }

    /** Returns the queue by the route that leads to it now. */
    public Fifo fifo() {
        return bind().fifo();
    }

    /** Appends, waiting for room for at most {@code nanos}. */
    public boolean offer(byte[] element, long nanos) throws InterruptedException {
        return await(Condition.ROOM, nanos, () -> fifo().offer(element) ? element : null) != null;
    }

    /** Removes the first element, waiting for one for at most {@code nanos}. */
    public byte @Nullable [] poll(long nanos) throws InterruptedException {
        return await(Condition.ELEMENT, nanos, () -> fifo().poll());
    }

    /** Appends in batches until the queue is full, and returns how many went in. */
    public int offerAll(List<byte[]> elements) {
        return offerAll(elements, this::fifo);
    }

    /** Appends elements that were removed but could not be delivered, even if producers have since taken their room. */
    void putBack(List<byte[]> elements) {
        offerAll(elements, () -> fifoOn(cluster.route(home), Fifo.UNBOUNDED));
    }

    private static int offerAll(List<byte[]> elements, Supplier<Fifo> fifo) {
        int start = 0;
        while (start < elements.size()) {
            int end = start;
            for (long bytes = 0; end < elements.size() && !Batches.isFull(end - start, bytes); end++) {
                bytes += elements.get(end).length;
            }
            int added;
            try {
                added = fifo.get().offerAll(elements.subList(start, end));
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

    /** Waiting takes nothing from the queue, so a waiter that dies or is interrupted swallows neither an element nor room. */
    private byte @Nullable [] await(Condition condition, long nanos, Supplier<byte @Nullable []> attempt)
            throws InterruptedException {
        long start = 0;
        for (long failures = 0; ; failures++) {
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
            byte[] result = attempt.get();
            if (result != null) {
                return result;
            }
            long now = System.nanoTime();
            if (failures == 0) {
                start = now;
            }
            if (now - start >= nanos) {
                return null;
            }
            Binding way = bind();
            if (way.heap() != null && failures < SPINS) {
                Thread.onSpinWait();
                continue;
            }
            int ticket = way.fifo().arm(condition);
            if (ticket != Fifo.READY) {
                way.route().awaitBell(way.fifo().bell(condition), ticket, nanos - (now - start));
            }
        }
    }

    @SuppressWarnings("ReferenceEquality") // A rank that has come back has a new route or heap.
    private Binding bind() {
        Route route = cluster.route(home);
        Heap heap = route.heap();
        Binding known = binding;
        if (known == null || known.route() != route || known.heap() != heap) {
            known = new Binding(route, heap, fifoOn(route, capacity));
            binding = known;
        }
        return known;
    }

    private Fifo fifoOn(Route route, int bound) {
        Heap heap = route.heap();
        return heap == null
                ? new ShippedFifo(route, structure.token(home), bound)
                : new LinkedFifo(structure.pool(home, heap), heap.bells(), bound);
    }
}
