package io.pgas.collections.internal.queue;

import io.pgas.RankUnavailableException;
import io.pgas.RankUnavailableException.Outcome;
import io.pgas.collections.Codec;
import io.pgas.collections.UndeliveredElementsException;
import io.pgas.collections.internal.chain.Batches;
import io.pgas.internal.route.PartialWork;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Set;
import java.util.Vector;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.SynchronousQueue;

/**
 * One move of a queue's elements into a collection.
 *
 * <p>An element leaves the queue before the target sees it, or two consumers could get it. One that the target then
 * refuses is given back, but others may have overtaken it meanwhile. To keep that rare, a trip takes no more than the target is known to accept.
 */
public final class Drain<E> {
    /** Collections that accept any element. A subclass may not. */
    private static final Set<Class<?>> UNBOUNDED = Set.of(
            ArrayList.class,
            LinkedList.class,
            Vector.class,
            ArrayDeque.class,
            HashSet.class,
            LinkedHashSet.class,
            CopyOnWriteArrayList.class,
            ConcurrentLinkedQueue.class,
            ConcurrentLinkedDeque.class);

    private final QueueHandle queue;
    private final Codec<E> codec;
    private final Collection<? super E> target;
    private int moved;

    public Drain(QueueHandle queue, Codec<E> codec, Collection<? super E> target) {
        this.queue = queue;
        this.codec = codec;
        this.target = target;
    }

    /**
     * Decodes an element that has left its queue. If that fails, the bytes go to the caller with the exception: back in the queue
     * they would stop every consumer, for ever.
     */
    public static <E> E decode(Codec<E> codec, byte[] element) {
        try {
            return codec.decode(element);
        } catch (RuntimeException | Error undecodable) {
            undecodable.addSuppressed(new UndeliveredElementsException(List.of(element), null));
            throw undecodable;
        }
    }

    /** Moves at most {@code limit} elements, and returns how many. */
    public int run(int limit) {
        int wanted = limit;
        try {
            while (moved < wanted) {
                int asked = Math.min(wanted - moved, room());
                if (asked == 0) {
                    refuseUnlessEmpty();
                    break;
                }
                List<byte[]> batch = queue.drain(asked);
                boolean first = moved == 0;
                deliver(batch);
                long bytes = batch.stream().mapToLong(element -> element.length).sum();
                if (batch.size() < asked && !Batches.isFull(batch.size(), bytes)) {
                    break;
                }
                if (first && moved < wanted) {
                    // Fixes an end, which fast producers could otherwise put off for ever.
                    wanted = (int) Math.min(wanted, moved + queue.size());
                }
            }
        } catch (RankUnavailableException lost) {
            throw moved == 0 ? lost : PartialWork.failure(lost, "was lost after " + moved + " elements had been moved");
        }
        return moved;
    }

    private int room() {
        // A SynchronousQueue never has room, yet accepts an element that a consumer waits for.
        if (target instanceof BlockingQueue<?> bounded && !(target instanceof SynchronousQueue)) {
            return bounded.remainingCapacity();
        }
        return UNBOUNDED.contains(target.getClass()) ? Integer.MAX_VALUE : 1;
    }

    private void refuseUnlessEmpty() {
        if (queue.size() > 0) {
            throw new IllegalStateException("the target is full after " + moved
                    + " elements; the others are still in the queue. Pass its remaining capacity as the limit");
        }
    }

    private void deliver(List<byte[]> batch) {
        int next = 0;
        try {
            while (next < batch.size()) {
                E element = decode(codec, batch.get(next++));
                try {
                    target.add(element);
                } catch (RuntimeException | Error refusal) {
                    // A target of our own that may have got the element has not refused it.
                    next -= refusal instanceof RankUnavailableException lost && lost.outcome() == Outcome.UNKNOWN
                            ? 0
                            : 1;
                    throw refusal;
                }
                moved++;
            }
        } catch (RuntimeException | Error refusal) {
            try {
                while (next < batch.size()) {
                    next += queue.giveBack(batch.subList(next, batch.size()));
                }
            } catch (RuntimeException failure) {
                refusal.addSuppressed(new UndeliveredElementsException(batch.subList(next, batch.size()), failure));
            }
            throw refusal;
        }
    }
}
