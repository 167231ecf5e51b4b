package io.pgas.collections.internal.queue;

import io.pgas.PgasException;
import io.pgas.collections.internal.chain.Batches;
import io.pgas.collections.internal.chain.Chain;
import io.pgas.collections.internal.chain.Scan;
import io.pgas.collections.internal.names.Structure;
import io.pgas.collections.internal.shard.Form.None;
import io.pgas.collections.internal.shard.Shard;
import io.pgas.collections.internal.shard.Waiters;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A queue of encoded elements, from any process. It makes waits and bulk operations out of the single trips of {@link Fifo}. */
public final class QueueHandle implements Chain {
    private final int home;
    private final int capacity;
    private final Shard<Fifo> shard;
    private final Waiters<Fifo> takers;
    private final Waiters<Fifo> putters;

    public QueueHandle(Structure structure) {
        this.home = structure.descriptor().placement().firstRank();
        this.capacity = (int) structure.descriptor().parameter();
        this.shard = structure.shard(QueueOperations.TABLE, home);
        this.takers = new Waiters<>(List.of(shard), QueueOperations.HAS_ELEMENT);
        this.putters = new Waiters<>(List.of(shard), QueueOperations.HAS_ROOM);
    }

    public int home() {
        return home;
    }

    public int capacity() {
        return capacity;
    }

    public boolean offer(byte[] element) {
        // Calling the algorithm by name lets the compiler treat each operation apart.
        Fifo mapped = shard.mapped();
        return mapped != null ? mapped.offer(element) : shard.get(QueueOperations.OFFER, element);
    }

    /** Appends, waiting for room for at most {@code nanos}. */
    public boolean offer(byte[] element, long nanos) throws InterruptedException {
        return putters.await(
                        nanos,
                        deadline -> Boolean.TRUE.equals(shard.run(QueueOperations.OFFER, element, deadline))
                                ? element
                                : null)
                != null;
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
                added = shard.get(QueueOperations.OFFER_ALL, elements.subList(start, end));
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

    public int giveBack(List<byte[]> batch) {
        return shard.get(QueueOperations.GIVE_BACK, batch);
    }

    public byte @Nullable [] poll() {
        Fifo mapped = shard.mapped();
        return mapped != null ? mapped.poll() : shard.run(QueueOperations.POLL, None.NONE);
    }

    /** Removes the first element, waiting for one for at most {@code nanos}. */
    public byte @Nullable [] poll(long nanos) throws InterruptedException {
        return takers.await(nanos, deadline -> shard.run(QueueOperations.POLL, None.NONE, deadline));
    }

    List<byte[]> drain(int limit) {
        return shard.get(QueueOperations.DRAIN, limit);
    }

    public byte @Nullable [] peek() {
        return shard.run(QueueOperations.PEEK, None.NONE);
    }

    public long size() {
        return shard.run(QueueOperations.SIZE);
    }

    @Override
    public void step(Scan scan) {
        scan.absorb(shard.get(QueueOperations.STEP, scan));
    }
}
