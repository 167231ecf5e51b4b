package io.pgas.collections.internal.queue;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.collections.internal.chain.Batches;
import io.pgas.collections.internal.chain.Scan;
import io.pgas.collections.internal.shard.WaitingProcesses;
import io.pgas.collections.internal.shard.Watch;
import io.pgas.internal.memory.Bells;
import io.pgas.internal.pool.Guard;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.pool.ReachedBlocks;
import io.pgas.internal.pool.Tracer;
import io.pgas.internal.route.ReplyLimit;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A queue's operations, run by whoever has its heap mapped. The queue is two {@link LinkedFifo}s in a row: the elements that were
 * taken and given back, and then those that were offered. The first is hardly ever used, and until then costs one read.
 */
public final class DirectFifo implements Fifo, Tracer {
    private final Pool pool;
    private final int capacity;
    private final WaitingProcesses takers;
    private final WaitingProcesses putters;
    private final LinkedFifo returned;
    private final LinkedFifo offered;

    /** Touches no memory. Every user of one pool passes the same capacity. */
    public DirectFifo(Pool pool, Bells bells, int capacity) {
        this.pool = pool;
        this.capacity = capacity;
        this.takers = new WaitingProcesses(pool.memory(), bells, pool.root() + QueueRoot.TAKERS);
        this.putters = new WaitingProcesses(pool.memory(), bells, pool.root() + QueueRoot.PUTTERS);
        this.returned =
                new LinkedFifo(pool.memory(), pool.root() + QueueRoot.RETURNED, QueueRoot.RETURNED_ORDERS, putters);
        this.offered = new LinkedFifo(pool.memory(), pool.root(), 0, putters);
    }

    @Override
    public boolean offer(byte[] element) {
        try (Guard guard = pool.enter()) {
            return append(guard, offered, element, room(guard));
        }
    }

    @Override
    public int offerAll(List<byte[]> batch) {
        try (Guard guard = pool.enter()) {
            return appendAll(batch, element -> append(guard, offered, element, room(guard)));
        }
    }

    @Override
    public int giveBack(List<byte[]> batch) {
        try (Guard guard = pool.enter()) {
            return appendAll(batch, element -> append(guard, returned, element, UNBOUNDED));
        }
    }

    @Override
    public byte @Nullable [] poll() {
        try (Guard guard = pool.enter()) {
            return removeFirst(guard);
        }
    }

    @Override
    public List<byte[]> drain(int limit) {
        if (limit > 1 && ReplyLimit.applies()) {
            // Reading the batch first meets the limit while nothing has been removed.
            step(Scan.fetch(Scan.Place.START, 0, Math.min(limit, Batches.MAX_ELEMENTS)));
        }
        List<byte[]> batch = new ArrayList<>();
        try (Guard guard = pool.enter()) {
            long bytes = 0;
            while (batch.size() < limit && !Batches.isFull(batch.size(), bytes)) {
                byte[] element = removeFirst(guard);
                if (element == null) {
                    break;
                }
                batch.add(element);
                bytes += element.length;
            }
        } catch (ReplyLimit.Exceeded | OutOfMemoryError noRoom) {
            // What has been removed must reach the caller.
            if (batch.isEmpty()) {
                throw noRoom;
            }
        }
        return batch;
    }

    @Override
    public byte @Nullable [] peek() {
        try (Guard guard = pool.enter()) {
            byte[] first = returned.wasEverUsed() ? returned.peek(guard) : null;
            return first != null ? first : offered.peek(guard);
        }
    }

    @Override
    public long size() {
        try (Guard guard = pool.enter()) {
            while (true) {
                long front = returnedSize(guard);
                long rest = offered.size(guard);
                if (returnedSize(guard) == front) {
                    return front + rest;
                }
            }
        }
    }

    @Override
    public Watch.Direct watch(Condition condition) {
        return switch (condition) {
            case ELEMENT -> new Watch.Direct(pool, takers, () -> hasElement() ? 0 : Long.MAX_VALUE);
            case ROOM ->
                new Watch.Direct(pool, putters, () -> capacity == UNBOUNDED || size() < capacity ? 0 : Long.MAX_VALUE);
        };
    }

    @Override
    public void step(Scan scan) {
        try (Guard guard = pool.enter()) {
            boolean pastReturned = !returned.wasEverUsed() || offered.holdsAnchorOf(scan) || returned.step(guard, scan);
            if (pastReturned && offered.step(guard, scan)) {
                scan.end();
            }
        }
    }

    @Override
    public void trace(Guard guard, LongConsumer reached) {
        offered.trace(guard, reached);
        if (returned.wasEverUsed()) {
            returned.trace(guard, reached);
        }
    }

    @Override
    public void check(Guard guard, ReachedBlocks reached) {
        offered.check(guard, reached);
        returned.check(guard, reached);
    }

    private boolean hasElement() {
        try (Guard guard = pool.enter()) {
            return (returned.wasEverUsed() && returned.hasElement(guard)) || offered.hasElement(guard);
        }
    }

    private boolean append(Guard guard, LinkedFifo chain, byte[] element, long room) {
        boolean appended = chain.append(guard, element, room);
        if (appended) {
            takers.signal();
        }
        return appended;
    }

    private static int appendAll(List<byte[]> batch, Predicate<byte[]> append) {
        int appended = 0;
        try {
            while (appended < batch.size() && append.test(batch.get(appended))) {
                appended++;
            }
        } catch (OutOfGlobalMemoryException full) {
            if (appended == 0) {
                throw full;
            }
        }
        return appended;
    }

    private byte @Nullable [] removeFirst(Guard guard) {
        byte[] first = returned.wasEverUsed() ? returned.removeFirst(guard) : null;
        return first != null ? first : offered.removeFirst(guard);
    }

    /** Returns how many offered elements the queue may hold. */
    private long room(Guard guard) {
        return capacity == UNBOUNDED ? UNBOUNDED : capacity - returnedSize(guard);
    }

    private long returnedSize(Guard guard) {
        return returned.wasEverUsed() ? returned.size(guard) : 0;
    }
}
