package io.pgas.collections.internal.queue;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.collections.internal.chain.Batches;
import io.pgas.collections.internal.chain.Chain;
import io.pgas.collections.internal.chain.Scan;
import io.pgas.collections.internal.shard.WaitingProcesses;
import io.pgas.collections.internal.shard.Watch;
import io.pgas.internal.memory.EventCounts;
import io.pgas.internal.pool.Evacuation;
import io.pgas.internal.pool.Guard;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.pool.ReachedBlocks;
import io.pgas.internal.pool.Relocator;
import io.pgas.internal.pool.Tracer;
import io.pgas.internal.route.ReplyLimit;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A queue's operations, run by whoever has its heap mapped. The queue is two {@link LinkedFifo}s in a row: the elements that were
 * taken and given back, and then those that were offered. The first is hardly ever used, and until then costs one read.
 *
 * <p><b>Correctness.</b> The size, "empty" and "full" are read from the second chain between two equal readings of the first one's
 * version, so the first did not change meanwhile. A poll or an offer that succeeds on the second chain needs no such check: an element
 * that is given back meanwhile may be overtaken, as it could while it was away, and may exceed the capacity.
 */
public final class Fifo implements Chain, Tracer, Relocator {
    /** The capacity of a queue that has none. */
    public static final int UNBOUNDED = Integer.MAX_VALUE;

    private final Pool pool;
    private final int capacity;
    private final WaitingProcesses takers;
    private final WaitingProcesses putters;
    private final LinkedFifo returned;
    private final LinkedFifo offered;

    /** Touches no memory. Every user of one pool passes the same capacity. */
    public Fifo(Pool pool, EventCounts events, int capacity) {
        this.pool = pool;
        this.capacity = capacity;
        this.takers = new WaitingProcesses(pool.memory(), events, pool.root() + QueueRoot.TAKERS);
        this.putters = new WaitingProcesses(pool.memory(), events, pool.root() + QueueRoot.PUTTERS);
        this.returned =
                new LinkedFifo(pool.memory(), pool.root() + QueueRoot.RETURNED, QueueRoot.RETURNED_ORDERS, putters);
        this.offered = new LinkedFifo(pool.memory(), pool.root(), 0, putters);
    }

    /** Appends, unless the queue is full. */
    public boolean offer(byte[] element) {
        try (Guard guard = pool.enter()) {
            return offer(guard, element);
        }
    }

    /** Appends one batch until the queue or the heap is full. Returns how many went in, and throws for a full heap only if none did. */
    public int offerAll(List<byte[]> batch) {
        try (Guard guard = pool.enter()) {
            return appendAll(batch, element -> offer(guard, element));
        }
    }

    /** Puts elements that were removed but not delivered before all that were offered, even beyond the capacity. Returns and throws as {@link #offerAll} does. */
    public int giveBack(List<byte[]> batch) {
        try (Guard guard = pool.enter()) {
            return appendAll(batch, element -> append(guard, returned, element, UNBOUNDED));
        }
    }

    public byte @Nullable [] poll() {
        try (Guard guard = pool.enter()) {
            return first(guard, LinkedFifo::removeFirst);
        }
    }

    /** Polls until it has {@code limit} elements or a full batch, or the queue is empty. */
    public List<byte[]> drain(int limit) {
        if (limit > 1 && ReplyLimit.applies()) {
            // Reading the batch first meets the limit while nothing has been removed.
            step(Scan.fetch(Scan.Place.START, 0, Math.min(limit, Batches.MAX_ELEMENTS)));
        }
        List<byte[]> batch = new ArrayList<>();
        try (Guard guard = pool.enter()) {
            long bytes = 0;
            while (batch.size() < limit && !Batches.isFull(batch.size(), bytes)) {
                byte[] element = first(guard, LinkedFifo::removeFirst);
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

    public byte @Nullable [] peek() {
        try (Guard guard = pool.enter()) {
            return first(guard, LinkedFifo::peek);
        }
    }

    public long size() {
        try (Guard guard = pool.enter()) {
            while (true) {
                long version = returned.version(guard);
                long size = (version == 0 ? 0 : returned.size(guard)) + offered.size(guard);
                if (returned.version(guard) == version) {
                    return size;
                }
            }
        }
    }

    Watch watchForElement() {
        return new Watch(pool, takers, () -> hasElement() ? 0 : Long.MAX_VALUE);
    }

    Watch watchForRoom() {
        return new Watch(pool, putters, () -> capacity == UNBOUNDED || size() < capacity ? 0 : Long.MAX_VALUE);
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

    @Override
    public void shrink(Guard guard, Evacuation evacuation) {
        offered.shrink(guard, evacuation);
        returned.shrink(guard, evacuation);
    }

    @Override
    public void relocate(Guard guard, Evacuation evacuation) {
        offered.relocate(guard, evacuation);
        returned.relocate(guard, evacuation);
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

    private boolean offer(Guard guard, byte[] element) {
        while (true) {
            long version = capacity == UNBOUNDED ? 0 : returned.version(guard);
            if (append(guard, offered, element, version == 0 ? capacity : capacity - returned.size(guard))) {
                return true;
            }
            if (returned.version(guard) == version) {
                return false;
            }
        }
    }

    /** Peeks at or removes the first element. */
    private byte @Nullable [] first(Guard guard, BiFunction<LinkedFifo, Guard, byte @Nullable []> access) {
        while (true) {
            long version = returned.version(guard);
            byte[] first = version == 0 ? null : access.apply(returned, guard);
            first = first != null ? first : access.apply(offered, guard);
            if (first != null || returned.version(guard) == version) {
                return first;
            }
        }
    }
}
